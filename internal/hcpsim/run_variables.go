package hcpsim

import (
	"maps"
	"net/http"
	"slices"
)

// showRun serves a run that is in progress, or a workspace's current one.
func (c *call) showRun() reply {
	id := c.r.PathValue("run")
	for _, r := range c.downloads {
		if r.id == id && c.token.reads(r.workspace) {
			return runReply(id, r.Variables)
		}
	}
	for _, w := range c.workspaces {
		if w.run.id == id && c.token.reads(w) {
			return runReply(id, w.run.variables)
		}
	}
	return notFound()
}

func runReply(id string, variables map[string]string) reply {
	return jsonReply(http.StatusOK, object{"data": object{"id": id, "type": "runs", "attributes": object{"variables": runVariables(variables)}}})
}

// runVariables is a run's attribute of that name.
func runVariables(variables map[string]string) []object {
	listed := []object{}
	for _, key := range slices.Sorted(maps.Keys(variables)) {
		listed = append(listed, object{"key": key, "value": variables[key]})
	}
	return listed
}
