package hcpsim

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	defaultOrg     = "acme"
	defaultProject = "Default Project"
)

// The orders of a workspace list. With none asked for it is by id: stable, and unrelated to names.
const (
	byID           = ""
	byName         = "name"
	byLatestChange = "latest-change-at"
	byRunCreation  = "current-run.created-at"
)

type organization struct {
	name         string
	createdAt    time.Time
	projects     []*project
	workspaces   map[string]*workspace // by lower-case name
	variableSets []*variableSet
	tasks        []*task
	teams        map[string]*team // by name

	// orders caches sorted lists. It has a lock of its own because readers fill it.
	ordersMu sync.Mutex
	orders   map[string][]*workspace
}

type project struct {
	id, name      string
	org           *organization
	createdAt     time.Time
	tags          map[string]string
	notifications []*notification
}

type workspace struct {
	id, name             string
	org                  *organization
	project              *project
	createdAt, updatedAt time.Time
	description          string
	repository           string
	workingDirectory     string
	branch               string
	code                 *configuration
	codeRefused          bool
	variables            []variable
	noSpeculativePlans   bool
	autoApply            bool
	assessments          bool
	executionMode        string // empty when inherited
	sharing              Sharing
	consumers            []*workspace // by id; dormant under broad sharing
	flatTags             []string
	tags                 map[string]string
	inbound, outbound    []*trigger
	state                *stateVersion
	run                  *run   // the current one
	runs                 []*run // oldest first
	conduct              conduct
	attachments          []Attachment
	notifications        []*notification
}

// write takes the lock and returns what releases it.
func (s *Server) write() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) read() (unlock func()) {
	s.mu.RLock()
	return s.mu.RUnlock
}

// newID returns an id that looks random and is the same in every run.
func (s *Server) newID(prefix string) string {
	s.lastID++
	return prefix + "-" + digest(strconv.FormatUint(s.lastID, 10))
}

// digest returns the 16 characters that follow the prefix of an id.
func digest(parts ...string) string {
	const alphabet = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	for i, b := range sum {
		sum[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(sum[:16])
}

func (s *Server) findOrg(name string) *organization {
	for _, o := range s.orgs {
		if strings.EqualFold(o.name, name) {
			return o
		}
	}
	return nil
}

// ensureOrg returns the organization of that name, making it if need be. The empty name means the first one.
func (s *Server) ensureOrg(name string) *organization {
	if name == "" && len(s.orgs) > 0 {
		return s.orgs[0]
	}
	name = cmp.Or(name, defaultOrg)
	o := s.findOrg(name)
	if o == nil {
		o = &organization{name: name, createdAt: time.Now(), workspaces: map[string]*workspace{}, orders: map[string][]*workspace{}}
		s.orgs = append(s.orgs, o)
		s.setTeam(o, Team{Name: ownersTeam, Members: []string{"owner"}})
	}
	return o
}

func (s *Server) mustOrg(name string) *organization {
	if name == "" && len(s.orgs) > 0 {
		return s.orgs[0]
	}
	o := s.findOrg(name)
	if o == nil {
		panic(fmt.Sprintf("hcpsim: no organization %q", name))
	}
	return o
}

// split takes apart "organization/name" or "name".
func split(ref string) (org, name string) {
	if org, name, ok := strings.Cut(ref, "/"); ok {
		return org, name
	}
	return "", ref
}

func (s *Server) find(ref string) *workspace {
	if w := s.workspaces[ref]; w != nil {
		return w
	}
	org, name := split(ref)
	for _, o := range s.orgs {
		if w := o.workspaces[strings.ToLower(name)]; w != nil && (org == "" || strings.EqualFold(org, o.name)) {
			return w
		}
	}
	return nil
}

func (s *Server) must(ref string) *workspace {
	w := s.find(ref)
	if w == nil {
		panic(fmt.Sprintf("hcpsim: no workspace %q", ref))
	}
	return w
}

// mustNear is must for the other end of an edge: a bare name is looked up in w's organization first.
func (s *Server) mustNear(w *workspace, ref string) *workspace {
	if near := w.org.workspaces[strings.ToLower(ref)]; near != nil {
		return near
	}
	return s.must(ref)
}

func (s *Server) ensureProject(o *organization, name string) *project {
	name = cmp.Or(name, defaultProject)
	for _, p := range o.projects {
		if strings.EqualFold(p.name, name) {
			return p
		}
	}
	p := &project{id: s.newID("prj"), name: name, org: o, createdAt: time.Now(), tags: map[string]string{}}
	o.projects = append(o.projects, p)
	s.projects[p.id] = p
	return p
}

func (s *Server) newWorkspace(p *project, name string) *workspace {
	now := time.Now()
	w := &workspace{id: s.newID("ws"), org: p.org, project: p, createdAt: now, updatedAt: now, sharing: Explicit, run: &run{}}
	w.rename(name)
	s.workspaces[w.id] = w
	return w
}

func (o *organization) nameTaken(name string, except *workspace) bool {
	w := o.workspaces[strings.ToLower(name)]
	return w != nil && w != except
}

func (w *workspace) rename(name string) {
	if w.org.nameTaken(name, w) {
		panic(fmt.Sprintf("hcpsim: %s already has a workspace %q", w.org.name, name))
	}
	delete(w.org.workspaces, strings.ToLower(w.name))
	w.name = name
	w.org.workspaces[strings.ToLower(name)] = w
	clear(w.org.orders)
}

func (s *Server) removeWorkspace(w *workspace) {
	delete(s.workspaces, w.id)
	delete(w.org.workspaces, strings.ToLower(w.name))
	clear(w.org.orders)
	for _, producer := range w.org.workspaces {
		producer.revoke(w)
	}
	for _, t := range slices.Concat(w.inbound, w.outbound) {
		s.removeTrigger(t)
	}
	for _, n := range w.notifications {
		delete(s.notifications, n.ID)
	}
	for _, t := range s.tokens {
		delete(t.hidden, w)
	}
}

// sorted returns the workspaces in that order, reversed if it starts with "-". Callers must not change the slice.
func (o *organization) sorted(order string) []*workspace {
	o.ordersMu.Lock()
	defer o.ordersMu.Unlock()
	list, ok := o.orders[order]
	if !ok {
		key, reversed := strings.CutPrefix(order, "-")
		list = slices.SortedFunc(maps.Values(o.workspaces), comparison(key))
		if reversed {
			slices.Reverse(list)
		}
		o.orders[order] = list
	}
	return list
}

// forgetOrder drops a cached order whose key has changed for some workspace.
func (o *organization) forgetOrder(key string) {
	delete(o.orders, key)
	delete(o.orders, "-"+key)
}

func comparison(key string) func(a, b *workspace) int {
	switch key {
	case byName:
		return func(a, b *workspace) int { return strings.Compare(strings.ToLower(a.name), strings.ToLower(b.name)) }
	case byLatestChange:
		return func(a, b *workspace) int { return cmp.Or(a.latestChange().Compare(b.latestChange()), compareIDs(a, b)) }
	case byRunCreation:
		return func(a, b *workspace) int { return cmp.Or(a.run.createdAt.Compare(b.run.createdAt), compareIDs(a, b)) }
	}
	return compareIDs
}

func compareIDs(a, b *workspace) int { return strings.Compare(a.id, b.id) }

func (w *workspace) latestChange() time.Time {
	if w.state != nil {
		return w.state.createdAt
	}
	return w.createdAt
}

// edited notes a change of consumers or tags.
func (w *workspace) edited(opts *Options) {
	if opts.EditsMoveUpdatedAt {
		w.updatedAt = time.Now()
	}
}
