package tfedit

import "regexp"

// knownModule is what Weir knows of a public module, for when it is not installed. Each takes global_remote_state
// and remote_state_consumer_ids, which removes every consumer if it is left out.
type knownModule struct {
	source                   *regexp.Regexp
	idOutput                 string
	flagDefault, listDefault string
	// resets says that its tfe_workspace_settings leaves out auto_apply and assessments_enabled, which its tfe_workspace states.
	resets bool
}

var knownModules = []knownModule{
	// Forks of this one keep its name.
	{regexp.MustCompile(`(?i)/workspacer/tfe$|-tfe-workspacer\b`), "workspace_id", "false", "null", true},
	{regexp.MustCompile(`(?i)\bflowingis/(workspace/tfe$|terraform-tfe-workspace\b)`), "id", "false", "[]", true},
	{regexp.MustCompile(`(?i)\bdhoppeIT/(workspace/tfe$|terraform-tfe-workspace\b)`), "id", "false", "[]", false},
	{regexp.MustCompile(`(?i)\bschubergphilis/(mcaf-workspace/(tfe|aws)$|terraform-(tfe|aws)-mcaf-workspace(\.git|\?|$))`), "workspace_id", "null", "null", true},
}

func known(source string) *knownModule {
	for i := range knownModules {
		if knownModules[i].source.MatchString(source) {
			return &knownModules[i]
		}
	}
	return nil
}

// workspaceModule matches the source of a module whose name says that it makes workspaces.
var workspaceModule = regexp.MustCompile(`(?i)workspaces?/tfe$|\b(tfe|tfc|terraform-cloud)[-_]workspaces?(\.git|\?|//|$)`)
