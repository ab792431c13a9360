package web

import (
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/paging"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/catalog"
)

func (s *server) accessRoutes(r chi.Router) {
	r.Get("/access", s.signedIn(s.showTokens))
	r.Post("/access", s.signedIn(s.editTokens))
	r.Get("/access/bindings", s.signedIn(s.showBindings))
	r.Post("/access/bindings", s.signedIn(s.editBindings))
	r.Get("/access/events", s.signedIn(s.showAccessEvents))
}

// tokensView is the list of tokens and the form for a new one.
type tokensView struct {
	Tokens []rights.Token
	Paging pageOfList
	Form   auth.TokenRequest
	// Secret is that of the token Created, and is shown this once.
	Secret, Created string
	// Own is the id of the token with which the person is signed in, if they are.
	Own     string
	Revoked bool
	Err     error
}

func (s *server) showTokens(p *page) error {
	return s.renderTokens(p, tokensView{Revoked: p.take("done") != ""})
}

func (s *server) renderTokens(p *page, v tokensView) error {
	if failed(v.Err) {
		return v.Err
	}
	tokens, err := s.Auth.Tokens(p.ctx, p.who)
	if err != nil {
		return err
	}
	v.Tokens, v.Paging = paginate(p.URL, "page", pageSize, tokens)
	if p.who.Kind == rights.KindToken {
		v.Own = p.who.ID
	}
	if v.Form.Roles == nil {
		v.Form = auth.TokenRequest{Roles: []rights.Role{p.firstRole()}, ExpiresInDays: auth.DefaultTokenDays}
	}
	return p.renderStatus(statusOf(v.Err), tokensPage(p.frame, v))
}

func (s *server) editTokens(p *page) error {
	v := tokensView{Form: auth.TokenRequest{Name: p.value("name"), Roles: p.roles()}}
	v.Form.ExpiresInDays, _ = strconv.Atoi(p.value("days"))
	switch do := p.value("do"); {
	case do == "revoke":
		if v.Err = s.Auth.RevokeToken(p.ctx, p.who, p.value("id")); v.Err == nil {
			return p.redirect(link("/access", "done", "1"))
		}
	case do == "more":
		v.Form.Roles = append(v.Form.Roles, p.firstRole())
	case do != "create":
		v.Err = unknownButton()
	case v.Form.ExpiresInDays < 1:
		v.Err = problem.New(problem.Invalid, "invalid_token_request", "A token expires in 1 to %d days.", auth.MaxTokenDays)
	default:
		var token rights.Token
		if token, v.Secret, v.Err = s.Auth.CreateToken(p.ctx, p.who, v.Form); v.Err == nil {
			v.Created, v.Form = token.Name, auth.TokenRequest{}
		}
	}
	return s.renderTokens(p, v)
}

// firstRole is what a form starts with: the least that there is to give.
func (p *page) firstRole() rights.Role {
	if len(p.Orgs) == 0 {
		return rights.Role{Name: rights.Viewer, Org: rights.AllOrgs}
	}
	return rights.Role{Name: rights.Viewer, Org: p.Orgs[0]}
}

// roles reads a form's rows of role, organization and scope. A row set to no role is left out.
func (p *page) roles() []rights.Role {
	var roles []rights.Role
	names, orgs, scopes := p.values("role"), p.values("org"), p.values("scope")
	for i := range min(len(names), len(orgs), len(scopes)) {
		if names[i] != "" {
			roles = append(roles, rights.Role{Name: rights.RoleName(names[i]), Org: orgs[i], Scope: strings.TrimSpace(scopes[i])})
		}
	}
	return roles
}

// bindingsView is the list of role bindings and the form for a new one.
type bindingsView struct {
	Bindings []rights.Binding
	Paging   pageOfList
	OIDC     bool
	// Kind is "group" or "email", and says which of the two Subject is.
	Kind, Subject string
	Role          rights.Role
	// Done is "create" or "remove" just after either.
	Done string
	Err  error
}

func (s *server) showBindings(p *page) error {
	return s.renderBindings(p, bindingsView{Role: p.firstRole(), Done: p.take("done")})
}

func (s *server) renderBindings(p *page, v bindingsView) error {
	if failed(v.Err) {
		return v.Err
	}
	bindings, err := s.Auth.Bindings(p.ctx, p.who)
	if err != nil {
		return err
	}
	v.Bindings, v.Paging = paginate(p.URL, "page", pageSize, bindings)
	v.OIDC = s.Auth.OIDCEnabled()
	return p.renderStatus(statusOf(v.Err), bindingsPage(p.frame, v))
}

func (s *server) editBindings(p *page) error {
	v := bindingsView{Kind: p.value("kind"), Subject: p.value("subject"), Role: p.firstRole()}
	switch roles := p.roles(); {
	case p.value("do") == "remove":
		v.Err = s.Auth.RemoveBinding(p.ctx, p.who, p.value("id"))
	case p.value("do") == "create" && len(roles) == 1:
		v.Role = roles[0]
		request := auth.BindingRequest{Group: v.Subject, Role: v.Role}
		if v.Kind == "email" {
			request = auth.BindingRequest{Email: v.Subject, Role: v.Role}
		}
		_, v.Err = s.Auth.CreateBinding(p.ctx, p.who, request)
	default:
		v.Err = unknownButton()
	}
	if v.Err != nil {
		return s.renderBindings(p, v)
	}
	return p.redirect(link("/access/bindings", "done", p.value("do")))
}

func (s *server) showAccessEvents(p *page) error {
	events, err := s.Catalog.AdminEvents(p.ctx, p.who, catalog.EventFilter{}, paging.Page{Limit: pageSize, Cursor: p.value("cursor")})
	if err != nil {
		return err
	}
	return p.render(accessEventsPage(p.frame, events))
}
