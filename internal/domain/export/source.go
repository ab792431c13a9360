package export

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// source is HCL under construction. Text enters it only through quote and comment.
type source struct{ bytes.Buffer }

func (src *source) printf(format string, args ...any) { fmt.Fprintf(src, format, args...) }

func (src *source) comment(text string) { src.printf("# %s\n", prose.Clean(text)) }

func (src *source) notes(notes []string) {
	for _, note := range notes {
		src.comment("Note: " + note)
	}
}

// nest adds a part, indented.
func (src *source) nest(part []byte) {
	for line := range bytes.Lines(part) {
		src.printf("  %s", line)
	}
}

func quote(text string) []byte { return hclwrite.TokensForValue(cty.StringVal(text)).Bytes() }

// sharingMap writes an attribute that maps producer names to their sharing.
func (src *source) sharingMap(g *topology.Graph, name string, sharings []*sharing) {
	if len(sharings) == 0 {
		src.printf("%s = {}\n", name)
		return
	}
	src.printf("%s = {\n", name)
	for _, s := range sharings {
		src.nest(entry(g, s))
	}
	src.printf("}\n")
}

// entry is formatted by itself, as the formatter needs many times its input in memory.
func entry(g *topology.Graph, s *sharing) []byte {
	key := s.producer.Name
	// Two workspaces share a name for a moment after a rename, and a repeated key would drop one.
	if named, _ := g.Find(key); named != s.producer {
		key = s.producer.ID
	}
	var src source
	for _, o := range g.Owners(s.producer) {
		src.comment("Owned today by " + o.Address + " in " + o.Workspace.Name + ".")
	}
	src.printf("%s = {\nworkspace_id = %s\nsharing = %s\n", quote(key), quote(s.producer.ID), quote(string(s.mode)))
	src.consumerIDs(g, s)
	src.printf("}\n")
	return hclwrite.Format(src.Bytes())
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
