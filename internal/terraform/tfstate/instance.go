package tfstate

import (
	"cmp"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/jsonscan"
)

const defaultWorkspace = "default"

// instance is the attributes of one resource instance that can name a workspace.
type instance struct {
	kind, address string
	data, global  bool

	backend, workspace, environment string
	organization, id, workspaceID   string
	config                          struct{ hostname, organization, name, prefix string }
	// atlas is the config of the backend of that name, whose name is "organization/workspace".
	atlas struct{ address, name string }
}

func (in *instance) cost() int {
	c := in.config
	return instanceCost + len(in.address) + len(in.backend) + len(in.workspace) + len(in.environment) +
		len(in.organization) + len(in.workspaceID) + len(c.hostname) + len(c.organization) + len(c.name) + len(c.prefix) +
		len(in.id) + len(in.atlas.address) + len(in.atlas.name)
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
	case "id":
		return &in.id
	case "config.address":
		return &in.atlas.address
	case "config.name":
		return &in.atlas.name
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
	for key := range p.Members() {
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
		*field = cmp.Or(p.Text(), *field)
	case path == "global_remote_state":
		in.global = p.True()
	case block && p.Peek() == '[':
		for range p.Elements() {
			p.attribute(in, path)
		}
	case block && p.Peek() == '{':
		for key := range p.Members() {
			if key == "value" { // The wrapper of a value whose type is dynamic.
				p.attribute(in, path)
			} else {
				p.attribute(in, path+"."+key)
			}
		}
	default:
		p.Skip()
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
		read.Host, read.Organization, read.Workspace = topology.CanonicalHost(in.config.hostname), in.config.organization, in.producer()
		// Without a hostname, cloud takes the run's TF_CLOUD_HOSTNAME, which state does not show.
		if read.Host == "" && in.backend == "remote" {
			read.Host = topology.DefaultHost
		}
	case in.backend == "atlas":
		// Its address, likewise, may come from the run's ATLAS_ADDRESS.
		host := strings.TrimPrefix(strings.TrimPrefix(in.atlas.address, "https://"), "http://")
		read.Host = topology.CanonicalHost(strings.TrimSuffix(host, "/"))
		read.Organization, read.Workspace, _ = strings.Cut(in.atlas.name, "/")
	case in.backend != "":
		return topology.Read{}, false
	}
	// A host with more in it than a name and port could hold a password.
	if read.Opaque() || strings.ContainsAny(read.Host, "@/?# ") || strings.Contains(read.Host+read.Organization+read.Workspace, jsonscan.CutMark) {
		return opaque, true
	}
	return read, true
}

func (in *instance) producer() string {
	selected := in.workspace
	if selected == "" || selected == defaultWorkspace {
		selected = in.environment // The attribute's name before Terraform 0.11.
	}
	return cmp.Or(in.config.name, SelectedWorkspace(in.backend, in.config.prefix, selected))
}

// SelectedWorkspace names the producer of a terraform_remote_state whose config has no workspaces.name, from its
// workspaces.prefix and its workspace argument. It is empty if they name none.
func SelectedWorkspace(backend, prefix, selected string) string {
	switch {
	case selected == "" || selected == defaultWorkspace:
		return ""
	case prefix != "":
		return prefix + strings.TrimPrefix(selected, prefix)
	case backend == "cloud": // It picks workspaces by tags, under their full names.
		return selected
	}
	return ""
}

func (in *instance) ownership() (topology.Ownership, bool) {
	own := topology.Ownership{Address: in.address}
	switch {
	case in.kind == typeSettings:
		own.ProducerID = in.workspaceID
	case in.kind == typeWorkspace && in.global:
		own.ProducerID, own.GlobalOnly = in.id, true
	}
	return own, !in.data && own.ProducerID != "" && !strings.HasSuffix(own.ProducerID, jsonscan.CutMark)
}
