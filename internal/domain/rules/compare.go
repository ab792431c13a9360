package rules

import (
	"maps"
	"slices"

	"github.com/weir/weir/internal/domain/plan"
)

// Differences says which rules are new, changed or removed since an earlier file.
// Comments, layout and the order of blocks and list items make none.
func (f *File) Differences(earlier *File) []string {
	now, before := f.byTitle(), earlier.byTitle()
	var differences []string
	for title, r := range now {
		if old := before[title]; old == nil {
			differences = append(differences, title+" is new")
		} else if !r.equal(old) {
			differences = append(differences, title+" is changed")
		}
	}
	for title := range before {
		if now[title] == nil {
			differences = append(differences, title+" is removed")
		}
	}
	slices.Sort(differences)
	return differences
}

func (f *File) byTitle() map[string]*rule {
	rules := map[string]*rule{}
	if f != nil {
		for _, r := range slices.Concat(f.shares, f.forbids) {
			rules[r.String()] = r
		}
	}
	return rules
}

func (r *rule) equal(other *rule) bool {
	return r.auto == other.auto && r.onRequest == other.onRequest && r.exclusive == other.exclusive &&
		slices.Equal(plan.Needs(r.sameTags), plan.Needs(other.sameTags)) &&
		r.producers.equal(other.producers) && r.consumers.equal(other.consumers)
}

func (s side) equal(other side) bool {
	// Nil is no condition, and empty picks nothing.
	same := func(a, b map[string]bool) bool { return (a == nil) == (b == nil) && maps.Equal(a, b) }
	return same(s.names, other.names) && same(s.projects, other.projects) && sameSet(s.tags, other.tags) &&
		s.selector.String() == other.selector.String()
}

func sameSet[T comparable](a, b []T) bool {
	set := func(items []T) map[T]bool {
		members := make(map[T]bool, len(items))
		for _, item := range items {
			members[item] = true
		}
		return members
	}
	return maps.Equal(set(a), set(b))
}
