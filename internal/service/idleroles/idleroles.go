// Package idleroles explains roles that give no right.
package idleroles

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/catalog"
)

// Explain says, of each of these roles that gives no right today, why not. Such a role is mostly a typing mistake.
func Explain(ctx context.Context, c *catalog.Catalog, who rights.Principal, roles []rights.Role) (map[rights.Role]string, error) {
	orgs, err := c.Organizations(ctx, who)
	if err != nil {
		return nil, err
	}
	idle := map[rights.Role]string{}
	for _, role := range roles {
		if idle[role], err = whyIdle(ctx, c, who, orgs, role); err != nil {
			return nil, err
		}
	}
	return idle, nil
}

func whyIdle(ctx context.Context, c *catalog.Catalog, who rights.Principal, orgs []mirror.Organization, role rights.Role) (string, error) {
	scope, _ := selector.ParseScope(role.Scope) // A stored scope has been parsed before.
	var terms []string
	covered := false
	for _, org := range orgs {
		if role.Org != rights.AllOrgs && !strings.EqualFold(role.Org, org.Name) {
			continue
		}
		covered = true
		if role.Scope == "" || org.ListedAt == nil {
			return "", nil
		}
		v, err := c.Open(ctx, who, org.Name)
		if err != nil || slices.ContainsFunc(v.Workspaces(), scope.Match) {
			return "", err
		}
		for _, p := range v.Projects() {
			terms = append(terms, "project:"+selector.Quote(p.Name))
		}
	}
	switch {
	case covered:
		return "No workspace matches this scope, so the role can change nothing." + prose.Question(role.Scope, terms...), nil
	case role.Org == rights.AllOrgs:
		return "", nil
	}
	return fmt.Sprintf("Weir does not sync an organization named %q, so this role gives no access.", role.Org), nil
}
