package client

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// ErrSeveralOrganizations means that the caller has to name an organization.
var ErrSeveralOrganizations = errors.New("this token sees several organizations")

// OnlyOrganization returns the name of the one organization that the token sees.
func (c *Client) OnlyOrganization(ctx context.Context) (string, error) {
	orgs, err := c.ListOrganizationsAll(ctx, nil)
	if err != nil {
		return "", err
	}
	var names []string
	for _, org := range orgs.Items {
		names = append(names, org.Name)
	}
	switch len(names) {
	case 0:
		return "", errors.New("this token sees no organization: check its roles, and that the server has begun to sync")
	case 1:
		return names[0], nil
	}
	return "", fmt.Errorf("%w (%.500s)", ErrSeveralOrganizations, strings.Join(names, ", "))
}

// ChangePage returns the address at which the dashboard shows a change.
func (c *Client) ChangePage(org, id string) string {
	return c.url + "/orgs/" + url.PathEscape(org) + "/changes/" + url.PathEscape(id)
}
