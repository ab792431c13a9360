package signin

import "github.com/weir/weir/web/ui"

// signInView is the sign-in page.
type signInView struct {
	OIDC      bool
	Return    string
	SignedOut bool
	Err       error
}

func (s *server) showSignIn(p *ui.Page) error {
	if p.Who.SignedIn() {
		return p.Redirect(p.ReturnTo("/"))
	}
	return s.renderSignIn(p, nil)
}

func (s *server) renderSignIn(p *ui.Page, err error) error {
	return s.renderRetry(p, p.ReturnTo(""), err)
}

// renderRetry shows the sign-in page, which will lead to target.
func (s *server) renderRetry(p *ui.Page, target string, err error) error {
	if ui.Failed(err) {
		return err
	}
	v := signInView{OIDC: s.Auth.OIDCEnabled(), Return: target, SignedOut: p.Value("out") != "", Err: err}
	return p.RenderStatus(ui.StatusOf(err), signInPage(p.Frame, v))
}

func (s *server) signInWithToken(p *ui.Page) error {
	// A token in the address would end up in logs and in the browser's history, so only the body counts.
	if err := s.Auth.SignInWithToken(p.W, p.R, p.R.PostFormValue("token")); err != nil {
		return s.renderSignIn(p, err)
	}
	return p.Redirect(p.ReturnTo("/"))
}

func (s *server) signInWithLink(p *ui.Page) error {
	// Whoever opens a used link again is mostly the person who used it.
	if err := s.Auth.SignInWithLink(p.W, p.R, p.Value("code")); err != nil && !p.Who.SignedIn() {
		return s.renderSignIn(p, err)
	}
	return p.Redirect("/")
}

func (s *server) beginOIDC(p *ui.Page) error {
	provider, err := s.Auth.BeginOIDC(p.W, p.R, p.Value("return"))
	if err != nil {
		return s.renderSignIn(p, err)
	}
	return p.Redirect(provider)
}

func (s *server) finishOIDC(p *ui.Page) error {
	target, err := s.Auth.FinishOIDC(p.W, p.R)
	if err != nil {
		return s.renderRetry(p, target, err)
	}
	return p.Redirect(target)
}

func (s *server) signOut(p *ui.Page) error {
	if err := s.Auth.SignOut(p.W, p.R); err != nil {
		return err
	}
	return p.Redirect(ui.Link("/signin", "out", "1"))
}
