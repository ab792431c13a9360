package selector

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// count holds for a number that compares with n as order says: -1 for less, 0 for equal, 1 for more.
type count struct{ order, n int }

func (p parser) addCount(t *term, f field) error {
	digits, c := f.String(), count{}
	if rest, ok := strings.CutPrefix(digits, ">"); ok {
		digits, c.order = rest, 1
	} else if rest, ok := strings.CutPrefix(digits, "<"); ok {
		digits, c.order = rest, -1
	}
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return errorAt(p.source, f.offset, "expected %s, found %q.", expected(t.key), f.String())
	}
	c.n = int(n)
	t.counts = append(t.counts, c)
	return nil
}

func (p parser) addFlag(t *term, f field) error {
	word := strings.ToLower(f.String())
	if word != "true" && word != "false" {
		return errorAt(p.source, f.offset, "expected %s, found %q.", expected(t.key), f.String())
	}
	if flag := word == "true"; !slices.Contains(t.flags, flag) {
		t.flags = append(t.flags, flag)
	}
	return nil
}

// testInGraph answers the terms that rest on more than the workspace itself.
func (t *term) testInGraph(w *topology.Workspace) Truth {
	if t.graph == nil || w.Gone {
		return Unknown
	}
	// The graph indexes only its own copy of a workspace, and w may be a newer one.
	w, ok := t.graph.Find(w.ID)
	if !ok {
		return Unknown
	}
	switch {
	case t.key == keyManaged:
		return truth(slices.Contains(t.flags, t.graph.Managed(w)))
	case t.key == keySecrets:
		return truth(slices.Contains(t.flags, t.graph.Secrets(w).Likely()))
	case t.graph.ReadersUnknown(w):
		return Unknown
	}
	readers := t.graph.Readership(w)
	return truth(slices.ContainsFunc(t.counts, func(c count) bool { return cmp.Compare(readers.Seen, c.n) == c.order }))
}
