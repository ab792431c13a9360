package snapshot

import "github.com/weir/weir/internal/domain/selector"

// ToSelect needs what selectors rest on beyond the workspace list, which for most is nothing.
func ToSelect(queries ...string) Need {
	var facts Facts
	for _, query := range queries {
		parsed, _ := selector.Parse(query) // Whoever selects reports the mistake.
		switch {
		case parsed.Uses("upstream", "downstream", "around", "impact"):
			facts |= Edges
		case parsed.Uses("readers"):
			// A read that sharing denies does not count.
			facts |= Reads | Grants
		case parsed.Uses("managed", "secrets"):
			facts |= Reads
		}
	}
	return All(facts)
}
