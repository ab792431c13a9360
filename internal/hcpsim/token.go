package hcpsim

import (
	"cmp"
	"net/http"
	"slices"
)

// OwnerToken is the secret of a user who owns every organization.
const OwnerToken = "simowner000000.atlasv1.simulated-owner-token"

// All stands for every workspace, present and future, in the lists of a Token.
const All = "*"

// TokenKind says whom a token acts for.
type TokenKind int

// The kinds of token.
const (
	UserToken TokenKind = iota
	TeamToken
	// OrganizationToken administers every workspace of its organization but cannot manage notifications.
	OrganizationToken
)

// Token describes a token to be made.
type Token struct {
	Kind TokenKind
	// User is the user or team, whose tokens share one rate limit. By default each token has its own; the owner is "owner".
	User string
	// Organization is the only one that the token belongs to. By default it belongs to all.
	Organization string
	// Read, ReadState and Admin list workspaces, or All. Each implies those before it.
	Read, ReadState, Admin []string
}

type level int

const (
	noAccess level = iota
	readLevel
	stateLevel
	adminLevel
)

type token struct {
	// id, kind and user never change, so they may be read without the lock.
	id, user string
	kind     TokenKind
	org      *organization // nil for all
	run      *workspace    // set on the token of that workspace's runs
	result   *taskResult   // set on the token of a run task
	base     level
	levels   map[*workspace]level
	hidden   map[*workspace]bool
	revoked  bool
}

func newOwner() *token {
	return &token{id: "at-SimulatedOwner00", user: "owner", base: adminLevel, hidden: map[*workspace]bool{}}
}

// AddToken makes a token and returns its secret.
func (s *Server) AddToken(spec Token) string {
	defer s.write()()
	t := &token{kind: spec.Kind, user: spec.User, levels: map[*workspace]level{}}
	if spec.Organization != "" || spec.Kind == OrganizationToken {
		t.org = s.mustOrg(spec.Organization)
	}
	if spec.Kind == OrganizationToken {
		t.base = adminLevel
	}
	for granted, refs := range map[level][]string{readLevel: spec.Read, stateLevel: spec.ReadState, adminLevel: spec.Admin} {
		for _, ref := range refs {
			if ref == All {
				t.base = max(t.base, granted)
				continue
			}
			w := s.must(ref)
			t.levels[w] = max(t.levels[w], granted)
		}
	}
	return s.issue(t)
}

// RunToken returns a token such as the workspace's runs hold: sharing decides whose state it can read.
func (s *Server) RunToken(workspace string) string {
	defer s.write()()
	w := s.must(workspace)
	return s.issue(&token{kind: TeamToken, org: w.org, run: w, base: readLevel})
}

func (s *Server) issue(t *token) string {
	t.id, t.hidden = s.newID("at"), map[*workspace]bool{}
	t.user = cmp.Or(t.user, "api-"+t.id[3:])
	secret := t.id[3:] + ".atlasv1.simulated-token"
	s.tokens[secret] = t
	return secret
}

// Hide takes from a token, even the owner's, all access to those workspaces. It then no longer counts as seeing all.
func (s *Server) Hide(secret string, workspaces ...string) {
	defer s.write()()
	for _, ref := range workspaces {
		s.mustToken(secret).hidden[s.must(ref)] = true
	}
}

// Show undoes Hide.
func (s *Server) Show(secret string, workspaces ...string) {
	defer s.write()()
	for _, ref := range workspaces {
		delete(s.mustToken(secret).hidden, s.must(ref))
	}
}

// RevokeToken makes the server answer 401 to that token until restore is called.
func (s *Server) RevokeToken(secret string) (restore func()) {
	set := func(revoked bool) {
		defer s.write()()
		s.mustToken(secret).revoked = revoked
	}
	set(true)
	return func() { set(false) }
}

func (s *Server) mustToken(secret string) *token {
	t := s.tokens[secret]
	if t == nil {
		panic("hcpsim: no such token")
	}
	return t
}

func (t *token) belongsTo(o *organization) bool { return t.org == nil || t.org == o }

func (t *token) level(w *workspace) level {
	if !t.belongsTo(w.org) || t.hidden[w] {
		return noAccess
	}
	return max(t.base, t.levels[w])
}

func (t *token) reads(w *workspace) bool { return t.level(w) >= readLevel }

func (t *token) administers(w *workspace) bool { return t.level(w) == adminLevel }

func (t *token) managesAll() bool { return t.base == adminLevel }

func (t *token) readsAll(o *organization) bool {
	for w := range t.hidden {
		if w.org == o {
			return false
		}
	}
	return t.base >= readLevel
}

func (t *token) seesProject(p *project) bool {
	return t.belongsTo(p.org) && (t.base >= readLevel || slices.ContainsFunc(p.org.sorted(byID), func(w *workspace) bool {
		return w.project == p && t.reads(w)
	}))
}

// stateRefusal is nil if the caller may read the workspace's state versions.
func (c *call) stateRefusal(w *workspace) *reply {
	switch {
	case c.readsState(w):
		return nil
	case c.token.run != nil && c.token.reads(w):
		return refusal(http.StatusForbidden, "This Terraform run is not authorized to read the state of the workspace '"+w.name+
			"'.\nTo allow this access, '"+w.name+"' must configure this workspace ('"+c.token.run.name+
			"') as an authorized remote state consumer.")
	}
	return new(notFound())
}

func (c *call) readsState(w *workspace) bool {
	switch t := c.token; {
	case t.run != nil:
		return t.reads(w) && w.admits(t.run, c.opts)
	case t.kind == OrganizationToken && c.opts.OrgTokenCannotReadState:
		return false
	}
	return c.token.level(w) >= stateLevel
}

func (c *call) account() reply {
	t := c.token
	id := "user-" + digest(t.user)
	actsFor := one("users", id)
	switch t.kind {
	case TeamToken:
		actsFor = one("teams", "team-"+digest(t.user))
	case OrganizationToken:
		actsFor = one("organizations", t.org.name)
	}
	return show(resource{
		ID: id, Type: "users", Links: self("/users/" + id), Relationships: object{"authenticated-resource": actsFor},
		Attributes: object{
			"username": t.user, "email": t.user + "@example.test", "is-service-account": t.kind != UserToken,
			"auth-method": "tfc", "avatar-url": nil,
			"permissions": object{"can-change-email": t.kind == UserToken, "can-change-username": t.kind == UserToken},
		},
	})
}
