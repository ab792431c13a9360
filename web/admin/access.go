package admin

import (
	"strconv"
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/history"
	"github.com/weir/weir/web/ui"
)

// tokensView is the list of tokens and the form for a new one.
type tokensView struct {
	Tokens []rights.Token
	Paging ui.PageOfList
	Form   auth.TokenRequest
	// Secret is that of the token Created, and is shown this once.
	Secret, Created string
	// Own is the id of the token with which the person is signed in, if they are.
	Own     string
	Revoked bool
	cautions
	Err error
}

func (s *server) showTokens(p *ui.Page) error {
	return s.renderTokens(p, tokensView{Revoked: p.Take("done") != ""})
}

func (s *server) renderTokens(p *ui.Page, v tokensView) error {
	if ui.Failed(v.Err) {
		return v.Err
	}
	tokens, err := s.Auth.Tokens(p.Ctx, p.Who)
	if err != nil {
		return err
	}
	v.Tokens, v.Paging = ui.Paginate(p.URL, "page", ui.PageSize, tokens)
	var roles []rights.Role
	for _, t := range v.Tokens {
		roles = append(roles, t.Roles...)
	}
	if v.cautions, err = s.cautionsOn(p, roles); err != nil {
		return err
	}
	if p.Who.Kind == rights.KindToken {
		v.Own = p.Who.ID
	}
	if v.Form.Roles == nil {
		v.Form = auth.TokenRequest{Roles: []rights.Role{firstRole(p)}, ExpiresInDays: auth.DefaultTokenDays}
	}
	return p.RenderStatus(ui.StatusOf(v.Err), tokensPage(p.Frame, v))
}

func (s *server) editTokens(p *ui.Page) error {
	v := tokensView{Form: auth.TokenRequest{Name: p.Value("name"), Roles: formRoles(p)}}
	v.Form.ExpiresInDays, _ = strconv.Atoi(p.Value("days"))
	switch do := p.Value("do"); {
	case do == "revoke":
		v.Err = s.Auth.RevokeToken(p.Ctx, p.Who, p.Value("id"))
		if v.Err == nil {
			return p.Redirect(ui.Link("/access", "done", "1"))
		}
	case do == "more":
		v.Form.Roles = append(v.Form.Roles, firstRole(p))
	case do != "create":
		v.Err = ui.UnknownButton()
	case v.Form.ExpiresInDays < 1:
		v.Err = problem.New(problem.Invalid, "invalid_token_request", "A token expires in 1 to %d days.", auth.MaxTokenDays)
	default:
		var token rights.Token
		token, v.Secret, v.Err = s.Auth.CreateToken(p.Ctx, p.Who, v.Form)
		if v.Err == nil {
			v.Created, v.Form = token.Name, auth.TokenRequest{}
		}
	}
	return s.renderTokens(p, v)
}

// firstRole is what a form starts with: the least that there is to give.
func firstRole(p *ui.Page) rights.Role {
	if len(p.Orgs) == 0 {
		return rights.Role{Name: rights.Viewer, Org: rights.AllOrgs}
	}
	return rights.Role{Name: rights.Viewer, Org: p.Orgs[0]}
}

// formRoles reads a form's rows of role, organization and scope. A row set to no role is left out.
func formRoles(p *ui.Page) []rights.Role {
	var roles []rights.Role
	names, orgs, scopes := p.Values("role"), p.Values("org"), p.Values("scope")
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
	Paging   ui.PageOfList
	OIDC     bool
	// Kind is "group" or "email", and says which of the two Subject is.
	Kind, Subject string
	Role          rights.Role
	Ends          string
	// Done is "create" or "remove" just after either.
	Done string
	Err  error
	cautions
}

func (s *server) showBindings(p *ui.Page) error {
	return s.renderBindings(p, bindingsView{Role: firstRole(p), Done: p.Take("done")})
}

func (s *server) renderBindings(p *ui.Page, v bindingsView) error {
	if ui.Failed(v.Err) {
		return v.Err
	}
	bindings, err := s.Auth.Bindings(p.Ctx, p.Who)
	if err != nil {
		return err
	}
	v.Bindings, v.Paging = ui.Paginate(p.URL, "page", ui.PageSize, bindings)
	var roles []rights.Role
	for _, b := range v.Bindings {
		roles = append(roles, b.Role)
	}
	if v.cautions, err = s.cautionsOn(p, roles); err != nil {
		return err
	}
	v.OIDC = s.Auth.OIDCEnabled()
	return p.RenderStatus(ui.StatusOf(v.Err), bindingsPage(p.Frame, v))
}

func (s *server) editBindings(p *ui.Page) error {
	v := bindingsView{Kind: p.Value("kind"), Subject: p.Value("subject"), Ends: p.Value("expires_at"), Role: firstRole(p)}
	switch roles := formRoles(p); {
	case p.Value("do") == "remove":
		v.Err = s.Auth.RemoveBinding(p.Ctx, p.Who, p.Value("id"))
	case p.Value("do") == "create" && len(roles) == 1:
		v.Role = roles[0]
		request := auth.BindingRequest{Group: v.Subject, Role: v.Role}
		if v.Kind == "email" {
			request = auth.BindingRequest{Email: v.Subject, Role: v.Role}
		}
		request.ExpiresAt, v.Err = past.ParseEnd(v.Ends)
		if v.Err == nil {
			_, v.Err = s.Auth.CreateBinding(p.Ctx, p.Who, request)
		}
	default:
		v.Err = ui.UnknownButton()
	}
	if v.Err != nil {
		return s.renderBindings(p, v)
	}
	return p.Redirect(ui.Link("/access/bindings", "done", p.Value("do")))
}

func (s *server) showAccessEvents(p *ui.Page) error {
	events, err := s.History.AdminEvents(p.Ctx, p.Who, history.EventFilter{}, ledger.Page{Limit: ui.PageSize, Cursor: p.Value("cursor")})
	if err != nil {
		return err
	}
	return p.Render(accessEventsPage(p.Frame, events))
}
