package tfcode

import (
	"cmp"

	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfstate"
)

func readKind(b *Block) scan.Kind {
	switch {
	case b.Type == "data" && b.Labels[0] == string(topology.RemoteState):
		return scan.RemoteState
	case (b.Type == "data" || b.Type == "ephemeral") && b.Labels[0] == string(topology.TFEOutputs):
		return scan.TFEOutputs
	}
	return ""
}

// target works out which workspace a data source reads.
type target struct {
	*Instance
	read scan.Read
	// token is the token that the code supplies, or nil.
	token *thunk
	// reason is the first thing that could not be worked out.
	reason string
}

// resolve returns nil for a data source that reads something other than a workspace.
func (in *Instance) resolve() *target {
	t := &target{Instance: in, read: scan.Read{
		Kind: readKind(in.Block), Address: clip(in.Address), File: clip(in.Block.TypeRange.Filename), Line: in.Block.TypeRange.Start.Line,
	}}
	if t.read.Kind == scan.TFEOutputs {
		t.tfeOutputs()
	} else if backend := t.text("backend", in.argument("backend")); backend == "remote" || backend == "cloud" {
		t.remoteState(backend)
	} else if backend == "atlas" {
		t.reason = "The atlas backend is not evaluated. Use the remote backend, or scan the state with --state."
	} else if t.reason == "" {
		return nil
	}
	switch read := t.read; {
	case t.reason != "":
	case read.Workspace == "":
		t.reason = "The data source does not name a workspace."
	case read.Organization == "":
		t.reason = "The organization is not named by the data source, its provider or the workspace's environment variables."
	case !scan.IsName(read.Workspace) || !scan.IsName(read.Organization):
		t.reason = "The workspace or the organization is not a valid name."
	case read.Host != nil && !scan.IsHost(*read.Host):
		t.reason = "The hostname is not a valid host name."
	}
	return t
}

// text returns a setting, which is empty if it is null.
func (t *target) text(what string, v *value) string {
	s, ok := v.text()
	if !ok && !v.isNull() && t.reason == "" {
		t.reason = "The " + what + " cannot be worked out: " + unusable(v, t.Block.TypeRange).why + "."
	}
	return s
}

func (t *target) setHost(host string) {
	// Terraform Enterprise gives runs this name for itself.
	host = topology.CanonicalHost(host)
	if host != "" && host != "localterraform.com" {
		t.read.Host = &host
	}
}

// field returns an object's attribute, or null.
func (r *run) field(v *value, name string) *value {
	if v.isNull() {
		return v
	}
	return r.lookup(v, textValue(name), []*thunk{ready(plainValue(cty.NullVal(cty.DynamicPseudoType), ""))}, r.at.Block.TypeRange)
}

func (t *target) remoteState(backend string) {
	r, config := t.Module.run, t.argument("config")
	workspaces := r.field(config, "workspaces")
	if workspaces.isSequence() {
		workspaces = r.index(workspaces, plainValue(cty.Zero, ""), t.Block.TypeRange)
	}
	t.read.Workspace = t.text("workspace", r.field(workspaces, "name"))
	if t.read.Workspace == "" {
		prefix := t.text("workspace", r.field(workspaces, "prefix"))
		t.read.Workspace = tfstate.SelectedWorkspace(backend, prefix, t.text("workspace", t.argument("workspace")))
	}
	t.read.Organization = t.text("organization", r.field(config, "organization"))
	host := t.text("hostname", r.field(config, "hostname"))
	if backend == "cloud" && t.read.Organization == "" {
		t.read.Organization = t.text("organization", r.environment("TF_CLOUD_ORGANIZATION"))
	}
	if backend == "remote" {
		host = cmp.Or(host, topology.DefaultHost)
	} else { // With no hostname at all, cloud takes the run's own.
		host = t.hostOr(host, "TF_CLOUD_HOSTNAME")
	}
	t.setHost(host)
	for i, key := range config.keys {
		if key == "token" {
			t.token = config.items[i]
			return
		}
	}
	t.token = ready(r.field(config, "token"))
}

func (t *target) tfeOutputs() {
	t.read.Workspace = t.text("workspace", t.argument("workspace"))
	t.read.Organization = t.text("organization", t.argument("organization"))
	name := "tfe"
	if a := t.Block.Body.Attributes["provider"]; a != nil {
		name = providerName(a.Expr)
	}
	provider, known := t.Module.provider(name)
	if !known {
		t.reason = cmp.Or(t.reason, "The provider is one of several instances, which a scan does not tell apart.")
		return
	}
	var host string
	if provider != nil {
		if t.read.Organization == "" {
			t.read.Organization = t.text("organization", provider.argument("organization"))
		}
		host = t.text("hostname", provider.argument("hostname"))
		if a := provider.Block.Body.Attributes["token"]; a != nil {
			t.token = &thunk{expr: a.Expr, env: provider.env}
		}
	}
	if t.read.Organization == "" && t.reason == "" {
		t.read.Organization = t.text("organization", t.Module.run.environment("TFE_ORGANIZATION"))
	}
	t.setHost(t.hostOr(host, "TFE_HOSTNAME"))
}

// hostOr gives the host in an environment variable where the code names none. If the variables cannot be read,
// the read counts as it is written.
func (t *target) hostOr(written, variable string) string {
	if r := t.Module.run; written == "" && r.isSet(variable) {
		return t.text("hostname", r.environment(variable))
	}
	return written
}

// hasDefault reports whether the read's defaults stand in for a missing output.
func (t *target) hasDefault(output string) bool {
	defaults := t.argument("defaults")
	return defaults.isMapping() && t.Module.run.index(defaults, textValue(output), t.Block.TypeRange).kind != failed
}
