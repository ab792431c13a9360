package reconcile

import (
	"context"

	"github.com/weir/weir/internal/domain/rights"
)

// Trouble is why the saved rules do not act as they are written, and how to fix that. It is zero if they do.
type Trouble struct{ Title, Detail string }

// Trouble says whether the saved rules cannot be read, or the automatic ones have paused.
func (s *Service) Trouble(ctx context.Context, who rights.Principal, org string) (Trouble, error) {
	view, err := s.catalog.Open(ctx, who, org)
	switch {
	case err != nil:
		return Trouble{}, err
	case view.RulesError != nil:
		return Trouble{"Weir cannot read the saved rules.",
			"Until an admin saves a corrected file, the rules do nothing and Weir gives no new access. " + view.RulesError.Error()}, nil
	case !view.Rules.AnyAutomatic():
		return Trouble{}, nil
	}
	admin, err := s.author(ctx, view.Org.Name)
	if err != nil || admin.CanAdmin(org) {
		return Trouble{}, err
	}
	t := Trouble{Title: "Automatic rules are paused."}
	if admin.CanEditAny(org) {
		t.Title = "Automatic rules are paused for the producers that " + admin.Name + " cannot edit."
	}
	if admin.GroupsExpired {
		t.Detail = admin.Name + " saved them and has not signed in for too long, so Weir cannot tell whether they are still an admin. " +
			"To resume, they can sign in again, or another admin can save the rules."
	} else {
		t.Detail = admin.Name + " saved them and is no longer an admin. To resume, an admin must save the rules again."
	}
	t.Detail += " Meanwhile, new grants are proposed and wait for approval."
	return t, nil
}

// author returns whoever saved the rules, with the roles that they have now.
func (s *Service) author(ctx context.Context, org string) (rights.Principal, error) {
	saved, err := s.store.Rules(ctx, org)
	if err != nil {
		return rights.Principal{}, err
	}
	return s.people.Resolve(ctx, saved.Author)
}
