package plan

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// SameTag is one entry of same_tags: something on which a producer and a consumer must agree.
// It is either a tag key, whose values must be equal, or a set of tags, of which both must carry the same one.
type SameTag struct {
	Key string
	Set []string
}

// ParseSameTags reads entries as a person types them on one line: "region, staging|production".
func ParseSameTags(line string) []SameTag {
	var entries []SameTag
	for entry := range strings.SplitSeq(line, ",") {
		entry = strings.TrimSpace(entry)
		if strings.Contains(entry, "|") {
			set := strings.Split(entry, "|")
			for i := range set {
				set[i] = strings.TrimSpace(set[i])
			}
			entries = append(entries, SameTag{Set: set})
		} else if entry != "" {
			entries = append(entries, SameTag{Key: entry})
		}
	}
	return entries
}

// MarshalJSON writes a key as a string and a set as a list.
func (s SameTag) MarshalJSON() ([]byte, error) {
	if s.Set != nil {
		return json.Marshal(s.Set)
	}
	return json.Marshal(s.Key)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *SameTag) UnmarshalJSON(data []byte) error {
	*s = (SameTag{})
	if json.Unmarshal(data, &s.Key) == nil {
		return nil
	}
	return json.Unmarshal(data, &s.Set)
}

func (s SameTag) need() string {
	if s.Set == nil {
		return "a value for " + s.Key
	}
	return "exactly one of the tags [" + strings.Join(slices.Compact(slices.Sorted(slices.Values(s.Set))), ", ") + "]"
}

// Needs lists what a workspace must have in order to be paired, whatever the order of entries.
func Needs(entries []SameTag) []string {
	needs := make([]string, len(entries))
	for i, entry := range entries {
		needs[i] = entry.need()
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

func (s SameTag) blank() bool { return s.Key == "" && len(s.Set) == 0 || slices.Contains(s.Set, "") }

// Of returns what w has for this entry. A workspace with several tags of a set has nothing: it could belong to either side.
func (s SameTag) Of(w *topology.Workspace) (value string, ok bool) {
	if s.Set == nil {
		return w.Binding(s.Key)
	}
	for _, t := range w.Tags {
		if slices.Contains(s.Set, t.Key) {
			if ok && t.Key != value {
				return "", false
			}
			value, ok = t.Key, true
		}
	}
	return value, ok
}
