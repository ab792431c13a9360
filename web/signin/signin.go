package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"
)

func (s *server) signInRoutes(r chi.Router) {
	r.Get("/signin", s.anyone(s.showSignIn))
	r.Post("/signin", s.anyone(s.signInWithToken))
	r.Get("/signin/link", s.anyone(s.signInWithLink))
	r.Get("/signin/oidc", s.anyone(s.beginOIDC))
	r.Get("/signin/callback", s.anyone(s.finishOIDC))
	r.Post("/signout", s.anyone(s.signOut))
}

// signInView is the sign-in page.
type signInView struct {
	OIDC      bool
	Return    string
	SignedOut bool
	Err       error
}

func (s *server) showSignIn(p *page) error {
	if p.who.SignedIn() {
		return p.redirect(p.returnTo("/"))
	}
	return s.renderSignIn(p, nil)
}

func (s *server) renderSignIn(p *page, err error) error {
	if failed(err) {
		return err
	}
	v := signInView{OIDC: s.Auth.OIDCEnabled(), Return: p.returnTo(""), SignedOut: p.value("out") != "", Err: err}
	return p.renderStatus(statusOf(err), signInPage(p.frame, v))
}

func (s *server) signInWithToken(p *page) error {
	// A token in the address would end up in logs and in the browser's history, so only the body counts.
	if err := s.Auth.SignInWithToken(p.w, p.r, p.r.PostFormValue("token")); err != nil {
		return s.renderSignIn(p, err)
	}
	return p.redirect(p.returnTo("/"))
}

func (s *server) signInWithLink(p *page) error {
	// Whoever opens a used link again is mostly the person who used it.
	if err := s.Auth.SignInWithLink(p.w, p.r, p.value("code")); err != nil && !p.who.SignedIn() {
		return s.renderSignIn(p, err)
	}
	return p.redirect("/")
}

func (s *server) beginOIDC(p *page) error {
	provider, err := s.Auth.BeginOIDC(p.w, p.r, p.value("return"))
	if err != nil {
		return s.renderSignIn(p, err)
	}
	return p.redirect(provider)
}

func (s *server) finishOIDC(p *page) error {
	target, err := s.Auth.FinishOIDC(p.w, p.r)
	if err != nil {
		return s.renderSignIn(p, err)
	}
	return p.redirect(target)
}

func (s *server) signOut(p *page) error {
	if err := s.Auth.SignOut(p.w, p.r); err != nil {
		return err
	}
	return p.redirect(link("/signin", "out", "1"))
}

// showNoRole tells a person with no binding whom to ask, and what to tell them.
func (s *server) showNoRole(p *page) error {
	contacts, err := s.Auth.Contacts(p.ctx)
	if err != nil {
		return err
	}
	return p.renderStatus(http.StatusForbidden, noRolePage(p.frame, p.who.Identity, contacts))
}
