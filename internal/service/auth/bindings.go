package auth

import (
	"context"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
)

const (
	maxSubject = 512
	// seeder is the actor of what WEIR_BINDINGS does.
	seeder = rights.ActorSeeder
)

// BindingRequest asks to give a role to a group, or to the person with a verified email.
type BindingRequest struct {
	Group string `json:"group"`
	Email string `json:"email"`
	rights.Role
	// ExpiresAt is nil for a role that does not end.
	ExpiresAt *time.Time `json:"expires_at"`
}

func (b BindingRequest) validate() error {
	invalid := func(format string, args ...any) error {
		return problem.New(problem.Invalid, "invalid_binding", format, args...)
	}
	group, email := strings.TrimSpace(b.Group), strings.TrimSpace(b.Email)
	switch {
	case (group == "") == (email == ""):
		return invalid("Give either a group or an email address, but not both.")
	case len(group+email) > maxSubject || hasControl(group+email):
		return invalid("A group or email address must be one line of at most %d bytes.", maxSubject)
	case email != "" && !isEmail(email):
		return invalid("%q is not a valid email address. Give one whole address, or use a group.", email)
	}
	return b.Validate()
}

func isEmail(s string) bool {
	address, err := mail.ParseAddress(s)
	return err == nil && address.Address == s && !strings.HasPrefix(s, "*@")
}

// foldEmail lowers ASCII letters only: Unicode's rules would turn some other addresses into a bound one.
func foldEmail(email string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, email)
}

func (b BindingRequest) binding(createdBy string) rights.Binding {
	if b.ExpiresAt != nil {
		b.ExpiresAt = new(b.ExpiresAt.Truncate(time.Second))
	}
	return rights.Binding{
		ID: newID("bind-"), Group: strings.TrimSpace(b.Group), Email: foldEmail(strings.TrimSpace(b.Email)),
		Role: b.Role, CreatedBy: createdBy, ExpiresAt: b.ExpiresAt,
	}
}

// CreateBinding gives a role, at once also to those who are signed in. Giving it again with another end date replaces that.
func (s *Service) CreateBinding(ctx context.Context, who rights.Principal, req BindingRequest) (rights.Binding, error) {
	if err := who.RequireAdmin(rights.AllOrgs); err != nil {
		return rights.Binding{}, err
	}
	if err := req.validate(); err != nil {
		return rights.Binding{}, err
	}
	// Not in validate: a date in WEIR_BINDINGS passes in time, and must not stop the server from starting.
	if req.ExpiresAt != nil {
		if err := past.RequireAhead(*req.ExpiresAt, time.Now()); err != nil {
			return rights.Binding{}, err
		}
	}
	binding, created, err := s.store.CreateBinding(ctx, req.binding(who.Name))
	if err == nil && !created {
		return rights.Binding{}, problem.New(problem.Conflict, "binding_exists", "That binding already exists. To move its end, give another date. To remove its end, remove the binding and create it again.")
	}
	return binding, err
}

// Bindings lists the role bindings: emails by name, then groups.
func (s *Service) Bindings(ctx context.Context, who rights.Principal) ([]rights.Binding, error) {
	if err := who.RequireAdmin(rights.AllOrgs); err != nil {
		return nil, err
	}
	return s.store.Bindings(ctx)
}

// RemoveBinding takes a role away at once. A seeded binding stays removed across restarts.
func (s *Service) RemoveBinding(ctx context.Context, who rights.Principal, id string) error {
	if err := who.RequireAdmin(rights.AllOrgs); err != nil {
		return err
	}
	found, err := s.store.RemoveBinding(ctx, id, who.Name)
	if err == nil && !found {
		return problem.New(problem.NotFound, "binding_not_found", "There is no binding with that id. Someone may have removed it already.")
	}
	return err
}

// Contacts lists whom a signed-in person with no role should ask. It may be empty.
func (s *Service) Contacts(ctx context.Context) ([]string, error) {
	if s.cfg.AdminContact != "" {
		return []string{s.cfg.AdminContact}, nil
	}
	bindings, err := s.store.Bindings(ctx)
	var contacts []string
	for _, b := range bindings {
		if slices.Contains(adminOfAll(), b.Role) {
			contacts = append(contacts, b.Subject())
		}
	}
	return contacts, err
}

func (s *Service) seedBindings(ctx context.Context) error {
	requests, err := parseBindings(s.cfg.Bindings)
	if err != nil {
		return err
	}
	wanted := make([]rights.Binding, len(requests))
	for i, req := range requests {
		wanted[i] = req.binding(seeder)
	}
	removed, err := s.store.SeedBindings(ctx, wanted, seeder)
	for _, b := range removed {
		s.log.WarnContext(ctx, "WEIR_BINDINGS holds a binding that an admin removed; it stays removed until it is created again in Weir",
			"binding", b.String())
	}
	return err
}
