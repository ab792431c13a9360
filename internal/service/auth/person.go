package auth

import (
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/platform/httpguard"
)

// person is who the provider says has signed in, and what it left unsaid.
type person struct {
	rights.Identity
	// groupsMissing says that the claim came nowhere, not even empty. groupsWithheld adds that the provider admits to having more.
	groupsMissing, groupsWithheld bool
	emailUnverified               bool
	userInfoErr                   error
}

// admit records a sign-in, or refuses one that would leave the person short of roles with no word of why.
func (s *Service) admit(ctx context.Context, p person) error {
	bindings, err := s.store.Bindings(ctx)
	if err != nil {
		return fmt.Errorf("list the bindings: %w", err)
	}
	roles, err := s.store.BoundRoles(ctx, p.Identity)
	if err != nil {
		return fmt.Errorf("look up the roles of %s: %w", p.Name, err)
	}
	groupsMatter := slices.ContainsFunc(bindings, func(b rights.Binding) bool { return b.Group != "" })
	emailMatters := len(roles) == 0 && slices.ContainsFunc(bindings, func(b rights.Binding) bool { return b.Email != "" })
	log := s.log.With("person", p.Name, "request_id", httpguard.RequestID(ctx))

	if p.emailUnverified && emailMatters {
		log.WarnContext(ctx, "the identity provider does not say that this person's email is verified, so no email binding applies; "+
			"have it send the claim email_verified or, on Entra ID, xms_edov")
	}
	switch {
	case p.groupsWithheld && groupsMatter && len(roles) == 0:
		return problem.New(problem.Forbidden, "groups_withheld",
			"Your identity provider did not send your groups, so Weir cannot tell which roles you have. Entra ID does this for people in more than 200 groups. "+
				"Ask its admin to send only the groups assigned to this application, or ask a Weir admin to give your email address a role.")
	case p.groupsWithheld && groupsMatter:
		log.WarnContext(ctx, "the identity provider left out this person's groups, so they have only the roles bound to their email")
	case p.userInfoErr != nil && (p.groupsMissing && groupsMatter || p.Email == "" && emailMatters):
		log.WarnContext(ctx, "the identity provider's userinfo endpoint failed", "error", p.userInfoErr)
		return problem.New(problem.Unavailable, "oidc_unavailable",
			"Weir could not get your groups or email from the identity provider's userinfo endpoint, so it has not signed you in. "+
				"Try again. If it keeps happening, ask an admin to look for the request id %s in the log.", httpguard.RequestID(ctx))
	}
	if err := s.store.NoteSignIn(ctx, p.Identity); err != nil {
		return fmt.Errorf("record the sign-in: %w", err)
	}
	return nil
}
