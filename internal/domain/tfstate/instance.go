package tfstate

import (
	"cmp"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

const defaultWorkspace = "default"

// instance is the attributes of one resource instance that can name a workspace.
type instance struct {
	kind, address string
	data          bool

	backend, workspace, environment string
	organization, workspaceID       string
	config                          struct{ hostname, organization, name, prefix string }
}

func (in *instance) cost() int {
	c := in.config
	return instanceCost + len(in.address) + len(in.backend) + len(in.workspace) + len(in.environment) +
		len(in.organization) + len(in.workspaceID) + len(c.hostname) + len(c.organization) + len(c.name) + len(c.prefix)
}

// field returns where the attribute at a dotted path is kept, or nil.
func (in *instance) field(path string) *string {
	switch path {
	case "backend":
		return &in.backend
	case "workspace":
		return &in.workspace
	case "environment":
		return &in.environment
	case "organization":
		return &in.organization
	case "workspace_id":
		return &in.workspaceID
	case "config.hostname":
		return &in.config.hostname
	case "config.organization":
		return &in.config.organization
	case "config.workspaces.name":
		return &in.config.name
	case "config.workspaces.prefix":
		return &in.config.prefix
	}
	return nil
}

// attributes reads both the nested form and the flat one, which has the same paths as dotted keys.
func (p *parser) attributes(in *instance) {
	for key := range p.members() {
		if strings.HasPrefix(key, "config.") {
			key = withoutIndexes(key)
		}
		p.attribute(in, key)
	}
}

func (p *parser) attribute(in *instance, path string) {
	block := path == "config" || path == "config.workspaces"
	switch field := in.field(path); {
	case field != nil:
		*field = cmp.Or(p.text(), *field)
	case block && p.peek() == '[':
		for range p.elements() {
			p.attribute(in, path)
		}
	case block && p.peek() == '{':
		for key := range p.members() {
			if key == "value" { // The wrapper of a value whose type is dynamic.
				p.attribute(in, path)
			} else {
				p.attribute(in, path+"."+key)
			}
		}
	default:
		p.skip()
	}
}

// withoutIndexes turns "config.345861710.workspaces.0.name" into "config.workspaces.name".
func withoutIndexes(key string) string {
	var names []string
	for segment := range strings.SplitSeq(key, ".") {
		if strings.Trim(segment, "~0123456789") != "" {
			names = append(names, segment)
		}
	}
	return strings.Join(names, ".")
}

// read reports the instance as a read unless it is known to be none. Where the producer cannot be told, the read is opaque.
func (in *instance) read() (topology.Read, bool) {
	opaque := topology.Read{Address: in.address, DataSource: topology.DataSource(in.kind)}
	read := opaque
	switch {
	case in.kind == typeOutputs:
		read.Organization, read.Workspace = in.organization, in.workspace
	case in.kind != typeRemoteState:
		return topology.Read{}, false
	case in.backend == "remote" || in.backend == "cloud":
		read.Host = topology.CanonicalHost(cmp.Or(in.config.hostname, topology.DefaultHost))
		read.Organization, read.Workspace = in.config.organization, in.producer()
	case in.backend != "":
		return topology.Read{}, false
	}
	// A host with more in it than a name and port could hold a password.
	if read.Opaque() || strings.ContainsAny(read.Host, "@/?# ") || strings.Contains(read.Host+read.Organization+read.Workspace, cutMark) {
		return opaque, true
	}
	return read, true
}

func (in *instance) producer() string {
	selected := in.workspace
	if selected == "" || selected == defaultWorkspace {
		selected = in.environment // The attribute's name before Terraform 0.11.
	}
	switch c := in.config; {
	case c.name != "":
		return c.name
	case selected == "" || selected == defaultWorkspace:
		return ""
	case c.prefix != "":
		return c.prefix + strings.TrimPrefix(selected, c.prefix)
	case in.backend == "cloud": // It picks workspaces by tags, under their full names.
		return selected
	}
	return ""
}

func (in *instance) ownership() (topology.Ownership, bool) {
	ok := in.kind == typeSettings && !in.data && in.workspaceID != "" && !strings.HasSuffix(in.workspaceID, cutMark)
	return topology.Ownership{ProducerID: in.workspaceID, Address: in.address}, ok
}
