package tfcode

import (
	"strings"

	"github.com/weir/weir/internal/domain/scan"
)

// ownToken reports whether the read is made with a token other than the run's, and whether that can be told.
func (t *target) ownToken() (own, known bool) {
	r := t.Module.run
	if t.token != nil {
		token := r.force(t.token)
		if s, isText := token.text(); s != "" || !isText && !token.isNull() {
			return true, true
		}
	}
	if t.read.Kind == scan.TFEOutputs && r.isSet("TFE_TOKEN") || t.read.Host != nil && r.hasHostToken(*t.read.Host) {
		return true, true
	}
	// Another configuration file may hold credentials, and a local run has those of whoever makes it.
	return false, !r.isSet("TF_CLI_CONFIG_FILE") && r.inputs.fetchWhy == "" && !r.isLocal()
}

// isSet reports whether one of the workspace's environment variables has a value, although that may be hidden.
func (r *run) isSet(name string) bool {
	g := r.fromEnvironment(name)
	return g.text != "" || g.why != ""
}

// hasHostToken looks for TF_TOKEN_ and the host's name, in which Terraform takes _ for a dot and __ for a dash.
func (r *run) hasHostToken(host string) bool {
	name := "TF_TOKEN_" + strings.NewReplacer(".", "_", "-", "__").Replace(host)
	if r.isSet(name) {
		return true
	}
	for key := range r.inputs.environment {
		spelled, isToken := strings.CutPrefix(key, "TF_TOKEN_")
		if isToken && strings.EqualFold(strings.NewReplacer("__", "-", "_", ".").Replace(spelled), host) && r.isSet(key) {
			return true
		}
	}
	return false
}
