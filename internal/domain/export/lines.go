package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// Lines is the edit, in the manner of a diff, that gives a producer's block the effect of checked steps on it.
// Weir's server has no code, so consumers are ids, with their names as comments.
func Lines(g *topology.Graph, producer *topology.Workspace, steps []plan.Step) string {
	effect := plan.EffectOf(steps)
	mode, listed := effect.Sharing, effect.Granted
	var b strings.Builder
	if mode != "" {
		fmt.Fprintf(&b, "+ global_remote_state = %t\n", mode == topology.SharingGlobal)
		if mode == topology.SharingProject || producer.Sharing == topology.SharingProject {
			fmt.Fprintf(&b, "+ project_remote_state = %t\n", mode == topology.SharingProject)
		}
	}
	switch {
	case mode.Broad() && len(producer.Grants) > 0:
		b.WriteString("- remote_state_consumer_ids = [...]\n")
	case effect.Whole:
		maps.DeleteFunc(listed, func(_ string, granted bool) bool { return !granted })
		b.WriteString("+ remote_state_consumer_ids = [\n" + itemLines(g, listed) + "+ ]\n")
	case len(listed) > 0:
		b.WriteString("  remote_state_consumer_ids = [\n    # The other consumers stay.\n" + itemLines(g, listed) + "  ]\n")
	}
	return b.String()
}

func itemLines(g *topology.Graph, listed map[string]bool) string {
	name := func(id string) string {
		if w, ok := g.Find(id); ok {
			return prose.Compact(w.Name)
		}
		return "deleted or no longer visible"
	}
	var b strings.Builder
	for _, id := range slices.SortedFunc(maps.Keys(listed), func(a, b string) int { return strings.Compare(name(a)+a, name(b)+b) }) {
		fmt.Fprintf(&b, "%c   %s, # %s\n", map[bool]rune{true: '+', false: '-'}[listed[id]], hclwrite.TokensForValue(cty.StringVal(id)).Bytes(), name(id))
	}
	return b.String()
}
