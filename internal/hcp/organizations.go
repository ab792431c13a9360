package hcp

import (
	"cmp"
	"context"

	"github.com/weir/weir/internal/domain/topology"
)

// Organization is an organization as the token sees it.
type Organization struct {
	// Name is spelled as upstream does.
	Name string
	// SeesAll says that the token may use Explorer, from which it follows that it can read every workspace.
	SeesAll bool
	// Owns says that the token may change the organization's settings, as only an owner's or the organization's own may.
	Owns       bool
	ExternalID string
}

type organizationObject struct {
	identifier
	Attributes struct {
		Name        string
		ExternalID  string `json:"external-id"`
		Permissions struct {
			CanUpdate       bool `json:"can-update"`
			CanViewExplorer bool `json:"can-view-explorer"`
		}
	}
}

func (o organizationObject) valid() bool { return o.is("organizations") }

func (o organizationObject) name() string { return storable(cmp.Or(o.Attributes.Name, o.ID)) }

type projectObject struct {
	identifier
	Attributes struct{ Name string }
}

func (p projectObject) valid() bool { return p.is("projects") }

// Organizations lists the names of those that the token sees.
func (c *Client) Organizations(ctx context.Context) ([]string, error) {
	objects, _, err := getAll[organizationObject](ctx, c, newCall("list organizations", "organizations"))
	var names []string
	for _, o := range objects {
		names = append(names, o.name())
	}
	return names, err
}

// Organization reads one organization.
func (c *Client) Organization(ctx context.Context, name string) (Organization, error) {
	doc, err := getOne[organizationObject](ctx, c, newCall("read organization "+name, "organizations", name))
	if err != nil {
		return Organization{}, err
	}
	a := doc.Data.Attributes
	return Organization{Name: doc.Data.name(), SeesAll: a.Permissions.CanViewExplorer, Owns: a.Permissions.CanUpdate, ExternalID: a.ExternalID}, nil
}

// Projects lists an organization's projects. A server that has none gives an error that IsNotFound.
func (c *Client) Projects(ctx context.Context, org string) ([]topology.Project, error) {
	objects, _, err := getAll[projectObject](ctx, c, newCall("list the projects of "+org, "organizations", org, "projects"))
	var projects []topology.Project
	for _, p := range objects {
		projects = append(projects, topology.Project{ID: p.ID, Name: storable(p.Attributes.Name)})
	}
	return projects, err
}
