package organization

import "github.com/weir/weir/internal/domain/topology"

// Outline is a view without its reads and triggers: all that a patch needs, in a form that a server can send to the command that has the code.
type Outline struct {
	Org        topology.Organization
	Workspaces []*topology.Workspace
	// Notes says which facts may be out of date.
	Notes []string
}

// Outline keeps each workspace's settings and grants, and whose sharing its code owns.
func (v *View) Outline(notes []string) Outline {
	outline := Outline{Org: v.Org, Notes: notes}
	for _, w := range v.Workspaces() {
		outline.Workspaces = append(outline.Workspaces, &topology.Workspace{Settings: w.Settings, Revision: w.Revision, Grants: w.Grants, GrantsKnown: w.GrantsKnown})
	}
	for _, producer := range v.Workspaces() {
		for _, o := range v.Owners(producer) {
			owner := outline.Workspaces[v.Index(o.Workspace)]
			owner.Owns = append(owner.Owns, topology.Ownership{ProducerID: producer.ID, Address: o.Address, GlobalOnly: o.GlobalOnly})
		}
	}
	return outline
}

// Graph indexes the outline.
func (o Outline) Graph() *topology.Graph { return topology.NewGraph(o.Org, o.Workspaces) }
