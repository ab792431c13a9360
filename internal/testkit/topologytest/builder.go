// Package topologytest builds graphs for tests.
//
//	g := topologytest.New().
//		Add("net", topologytest.Global, topologytest.Tags("env=prod")).
//		Read("net", "app", "db").
//		Grant("db", "app").
//		Graph()
//
// Naming a workspace creates it: id "ws-<name>", explicit sharing, remote execution, the project
// "default", a state, and every fact known. Edges name the producer first.
package topologytest

import (
	"fmt"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

// Now is the present of a built graph. Its facts date from Past.
func Now() time.Time { return time.Date(2026, time.March, 31, 12, 0, 0, 0, time.UTC) }

// Past is thirty days before Now.
func Past() time.Time { return Now().AddDate(0, 0, -30) }

// ID is the id of the workspace that was created under this name.
func ID(name string) string { return "ws-" + name }

// Builder collects workspaces and their facts.
type Builder struct {
	// Org starts as "acme" on the default host: listed, fully visible, with state and triggers being read.
	Org topology.Organization

	workspaces []*topology.Workspace
	byName     map[string]*topology.Workspace
}

// New returns the builder of an empty organization.
func New() *Builder {
	return &Builder{
		Org: topology.Organization{
			Name: "acme", Host: topology.DefaultHost, Revision: 1,
			Listed: true, FullyVisible: true, ReadState: true, ReadTriggers: true,
		},
		byName: map[string]*topology.Workspace{},
	}
}

// Workspace returns the named workspace for editing, and creates it if need be.
func (b *Builder) Workspace(name string) *topology.Workspace {
	if w, ok := b.byName[name]; ok {
		return w
	}
	state := topology.StateVersion{ID: "sv-" + name, Serial: 1, CreatedAt: Past()}
	w := &topology.Workspace{
		Settings: topology.Settings{
			ID: ID(name), Name: name, Sharing: topology.SharingExplicit,
			BindingsKnown: true, ExecutionMode: "remote", State: state,
		},
		Revision: 1, GrantsKnown: true, TriggersKnown: true, ReadsKnown: true, Inspected: state,
	}
	InProject("default")(w)
	b.byName[name] = w
	b.workspaces = append(b.workspaces, w)
	return w
}

// Add applies options to a workspace, new or not.
func (b *Builder) Add(name string, options ...Option) *Builder {
	w := b.Workspace(name)
	for _, apply := range options {
		apply(w)
	}
	return b
}

// Grant puts consumers on the producer's list, as if from outside.
func (b *Builder) Grant(producer string, consumers ...string) *Builder {
	p := b.Workspace(producer)
	for _, c := range consumers {
		p.Grants = append(p.Grants, topology.Grant{ConsumerID: b.Workspace(c).ID, FirstSeen: Past()})
	}
	return b
}

// Read gives each consumer a data.terraform_remote_state.<producer>.
func (b *Builder) Read(producer string, consumers ...string) *Builder {
	return b.read(topology.RemoteState, b.Org.Host, producer, consumers)
}

// Outputs gives each consumer a data.tfe_outputs.<producer>.
func (b *Builder) Outputs(producer string, consumers ...string) *Builder {
	return b.read(topology.TFEOutputs, "", producer, consumers)
}

func (b *Builder) read(source topology.DataSource, host, producer string, consumers []string) *Builder {
	b.Add(producer)
	for _, c := range consumers {
		b.Add(c, reads(source, host, b.Org.Name, producer))
	}
	return b
}

// Dangling gives the consumer a read of a name, without creating a workspace of that name.
func (b *Builder) Dangling(name, consumer string) *Builder {
	return b.Add(consumer, reads(topology.RemoteState, b.Org.Host, b.Org.Name, name))
}

// Outside gives the consumer a read in another organization.
func (b *Builder) Outside(organization, name, consumer string) *Builder {
	return b.Add(consumer, reads(topology.RemoteState, b.Org.Host, organization, name))
}

// Trigger makes an apply in the producer queue a run in each consumer.
func (b *Builder) Trigger(producer string, consumers ...string) *Builder {
	p := b.Workspace(producer)
	for _, name := range consumers {
		c := b.Workspace(name)
		c.Triggers = append(c.Triggers, topology.Trigger{ProducerID: p.ID, FirstSeen: Past()})
	}
	return b
}

// Owns gives the owner a tfe_workspace_settings.<producer>.
func (b *Builder) Owns(owner, producer string) *Builder {
	w := b.Workspace(owner)
	w.Owns = append(w.Owns, topology.Ownership{
		ProducerID: b.Workspace(producer).ID, Address: "tfe_workspace_settings." + producer,
	})
	return b
}

// Graph builds the graph as it stands. Later edits to the builder do not reach it.
func (b *Builder) Graph() *topology.Graph {
	org := b.Org
	org.Projects = slices.Clone(org.Projects)
	workspaces := make([]*topology.Workspace, len(b.workspaces))
	for i, w := range b.workspaces {
		c := *w
		c.Tags, c.Grants, c.Reads = slices.Clone(w.Tags), slices.Clone(w.Grants), slices.Clone(w.Reads)
		c.Triggers, c.Owns, c.Incidents = slices.Clone(w.Triggers), slices.Clone(w.Owns), slices.Clone(w.Incidents)
		workspaces[i] = &c
		if w.Project.ID != "" && !slices.Contains(org.Projects, w.Project) {
			org.Projects = append(org.Projects, w.Project)
		}
	}
	return topology.NewGraph(org, workspaces)
}

// Get returns the named workspace of a graph, and panics if there is none.
func Get(g *topology.Graph, name string) *topology.Workspace {
	w, ok := g.Find(name)
	if !ok {
		panic(fmt.Sprintf("topologytest: no workspace %q", name))
	}
	return w
}

// Pick is Get for several names.
func Pick(g *topology.Graph, names ...string) []*topology.Workspace {
	var workspaces []*topology.Workspace
	for _, name := range names {
		workspaces = append(workspaces, Get(g, name))
	}
	return workspaces
}

// Names lists the names of workspaces in order. It is nil for none.
func Names(workspaces []*topology.Workspace) []string {
	var names []string
	for _, w := range workspaces {
		names = append(names, w.Name)
	}
	return names
}
