package export

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/problem"
	"github.com/weir/weir/internal/topology"
)

// sharing is a producer's access as code states it: whole, so that whoever is left out loses theirs.
type sharing struct {
	producer *topology.Workspace
	mode     topology.Sharing
	// consumers holds ids, also of workspaces that the graph lacks. It is nil if the list is unknown.
	consumers map[string]bool
}

func currentSharing(producer *topology.Workspace) *sharing {
	s := &sharing{producer: producer, mode: producer.Sharing}
	if producer.GrantsKnown && !s.mode.Broad() {
		s.consumers = map[string]bool{}
		for _, grant := range producer.Grants {
			s.consumers[grant.ConsumerID] = true
		}
		delete(s.consumers, producer.ID)
	}
	return s
}

// inOrder lists by producer name the sharings, which are keyed by producer id.
func inOrder(g *topology.Graph, sharings map[string]*sharing) []*sharing {
	return slices.SortedFunc(maps.Values(sharings), func(a, b *sharing) int { return g.Index(a.producer) - g.Index(b.producer) })
}

// checkWhole refuses lists that are unknown, and wants acknowledgement of lists that may be partial.
func checkWhole(g *topology.Graph, sharings []*sharing, acknowledge []string) error {
	var producers, unknown []*topology.Workspace
	for _, s := range sharings {
		producers = append(producers, s.producer)
		if s.consumers == nil && !s.mode.Broad() {
			unknown = append(unknown, s.producer)
		}
	}
	if unknown != nil {
		return problem.New(problem.Conflict, "grants_unknown",
			"The consumer list of %s is unknown, and code that states a list removes everyone else. "+
				"Wait until the sync has read it, check that Weir's token may, or pick other workspaces.", plan.Names(unknown))
	}
	if producers == nil || g.Org.FullyVisible && g.Org.Listed {
		return nil
	}
	why := "Weir's token is not known to see every workspace"
	if !g.Org.Listed {
		why = "Weir has not finished listing the workspaces"
	}
	message := fmt.Sprintf("%s in %s, so the code for %s may lack consumers, and applying it would take their access away.",
		why, g.Org.Name, plan.Names(producers))
	return plan.Acknowledged([]plan.Warning{plan.NewWarning(plan.VisibilityUnknown, message, producers)}, acknowledge)
}

// source is HCL under construction. Text enters it only through quote and comment.
type source struct{ bytes.Buffer }

func (src *source) printf(format string, args ...any) { fmt.Fprintf(src, format, args...) }

func (src *source) comment(text string) { src.printf("# %s\n", oneLine(text)) }

func (src *source) formatted() []byte { return hclwrite.Format(src.Bytes()) }

func quote(text string) []byte { return hclwrite.TokensForValue(cty.StringVal(text)).Bytes() }

// sharingMap writes an attribute that maps producer names to their sharing.
func (src *source) sharingMap(g *topology.Graph, name string, sharings []*sharing) {
	if len(sharings) == 0 {
		src.printf("%s = {}\n", name)
		return
	}
	src.printf("%s = {\n", name)
	for _, s := range sharings {
		key := s.producer.Name
		// Two workspaces share a name for a moment after a rename, and a repeated key would drop one.
		if named, _ := g.Find(key); named != s.producer {
			key = s.producer.ID
		}
		for _, o := range g.Owners(s.producer) {
			src.comment("Owned today by " + o.Address + " in " + o.Workspace.Name + ".")
		}
		src.printf("%s = {\nworkspace_id = %s\nsharing = %s\n", quote(key), quote(s.producer.ID), quote(string(s.mode)))
		src.consumerIDs(g, s)
		src.printf("}\n")
	}
	src.printf("}\n")
}

func (src *source) consumerIDs(g *topology.Graph, s *sharing) {
	if len(s.consumers) == 0 {
		src.printf("consumer_ids = []\n")
		return
	}
	type consumer struct {
		position int
		id, name string
	}
	consumers := make([]consumer, 0, len(s.consumers))
	for id := range s.consumers {
		c := consumer{len(g.Workspaces()), id, "deleted, or not visible to Weir"}
		if w, ok := g.Find(id); ok {
			c.position, c.name = g.Index(w), w.Name
		}
		consumers = append(consumers, c)
	}
	slices.SortFunc(consumers, func(a, b consumer) int { return cmp.Or(a.position-b.position, cmp.Compare(a.id, b.id)) })
	src.printf("consumer_ids = [\n")
	for _, c := range consumers {
		src.printf("%s, ", quote(c.id))
		src.comment(c.name)
	}
	src.printf("]\n")
}
