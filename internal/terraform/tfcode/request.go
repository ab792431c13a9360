package tfcode

import (
	"slices"
	"strings"
)

func isGrant(b *Block) bool { return b.Type == "resource" && b.Labels[0] == "weir_grant" }

// markRequests finds the reads for which a weir_grant in the code asks, or may ask, for access.
func (r *run) markRequests(targets []*target) {
	asked, forAny := map[string]bool{}, false
	for _, grant := range r.grants {
		r.at = grant
		if consumer, known := grant.workspaceIn("consumer"); known && !strings.EqualFold(consumer, r.Workspace) {
			continue
		}
		producer, known := grant.workspaceIn("producer")
		asked[strings.ToLower(producer)], forAny = true, forAny || !known
	}
	for _, t := range targets {
		t.read.AsksForAccess = forAny || asked[strings.ToLower(t.read.Workspace)]
	}
}

// workspaceIn is the name that an argument gives. An id does not say which workspace is meant.
func (in *Instance) workspaceIn(argument string) (name string, known bool) {
	name, known = in.argument(argument).text()
	return name, known && !strings.HasPrefix(name, "ws-")
}

// keptAsWritten reports whether a resource's provider gives an argument back unchanged, as an attribute.
func keptAsWritten(b *Block, name string) bool {
	if isGrant(b) {
		return slices.Contains([]string{"producer", "consumer"}, name)
	}
	return strings.HasPrefix(b.Labels[0], "tfe_") && (name == "name" || name == "organization")
}
