package tfcode

import (
	"regexp"
	"strings"
)

// Platform is what the server that makes a workspace's runs does to their values. The zero value is today's HCP Terraform.
type Platform struct {
	// Enterprise says that the server is Terraform Enterprise, whose manual says that it ignores terraform.tfvars.
	Enterprise bool
	// TerraformVersion is the workspace's setting: a version, a constraint, or empty.
	TerraformVersion string
}

func (r *run) isLocal() bool { return r.LocalExecution != nil && r.LocalExecution() }

func (r *run) platform() Platform {
	if r.Platform == nil {
		return Platform{}
	}
	return r.Platform()
}

// setByPlatform matches the variables that a run is given if its code declares them. The ATLAS_ ones are older names.
var setByPlatform = regexp.MustCompile(`^(?:TFC|TFE|ATLAS)_(?:RUN_ID|ADDRESS|(?:WORKSPACE|PROJECT|ORGANIZATION)_(?:NAME|SLUG|ID)|CONFIGURATION_\w+)$`)

// fromPlatform returns the value that the platform gives to a root variable, if it gives one.
func (r *run) fromPlatform(name string) (given, bool) {
	if !setByPlatform.MatchString(name) || strings.HasPrefix(name, "TFE_") && name != "TFE_RUN_ID" || r.isLocal() {
		return given{}, false
	}
	var text string
	switch name {
	case "TFC_WORKSPACE_NAME", "ATLAS_WORKSPACE_NAME":
		text = r.Workspace
	case "TFC_WORKSPACE_SLUG", "ATLAS_WORKSPACE_SLUG":
		if r.Organization != "" && r.Workspace != "" {
			text = r.Organization + "/" + r.Workspace
		}
	case "TFC_PROJECT_NAME":
		text = r.Project
	}
	if text == "" {
		return given{why: "which the platform sets for each run"}, true
	}
	return given{text: text}, true
}

// upToOneZero matches the settings that choose Terraform 1.0 or earlier.
var upToOneZero = regexp.MustCompile(`^\s*(?:=|~>)?\s*v?(?:0\.|1\.0\.)`)

// workspaceName is terraform.workspace. The remote backend gives local runs a name of its own.
func (r *run) workspaceName() *value {
	b := r.root.Backend()
	switch {
	case r.Workspace == "":
		return unknownValue("it depends on terraform.workspace, and the workspace is not known")
	case !r.isLocal() && upToOneZero.MatchString(r.platform().TerraformVersion):
		return textValue("default")
	case b == nil || b.Type != "remote" || !r.isLocal():
		return textValue(r.Workspace)
	case b.Prefix != "":
		return textValue(strings.TrimPrefix(r.Workspace, b.Prefix))
	case b.Name != "":
		return textValue("default")
	}
	return unknownValue("it depends on terraform.workspace, and the backend block does not say how workspaces are named")
}
