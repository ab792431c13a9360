package topology

import (
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/scan"
)

// asFound copies a new scan, with Weir's own marks on its reads in place of any that its sender set.
func asFound(s scan.Scan, current bool) scan.Scan {
	s.Provenance, s.Reads = scan.Provenance{}, slices.Clone(s.Reads)
	for i := range s.Reads {
		read := &s.Reads[i]
		read.NeverCurrent, read.FromState, read.OriginUnknown, read.Uses = !current, s.FromState, false, slices.Clone(read.Uses)
		for n := range read.Uses {
			read.Uses[n].NeverCurrent = !current
		}
	}
	return s
}

// producerKey is what a read names, however that is spelled.
type producerKey struct{ host, organization, workspace string }

func producerOf(read scan.Read) producerKey {
	key := producerKey{organization: strings.ToLower(read.Organization), workspace: strings.ToLower(read.Workspace)}
	if read.Host != nil {
		key.host = CanonicalHost(*read.Host)
	}
	return key
}

// mergeReads returns the reads of both. Where both have one, its position is that in lead.
func mergeReads(lead, others []scan.Read) []scan.Read {
	type key struct {
		producerKey
		address string
	}
	merged, index := slices.Clone(lead), make(map[key]int, len(lead))
	for i, read := range lead {
		index[key{producerOf(read), read.Address}] = i
	}
	for _, read := range others {
		if i, both := index[key{producerOf(read), read.Address}]; both {
			merged[i] = mergeRead(merged[i], read)
		} else {
			merged = append(merged, read)
		}
	}
	return merged
}

func mergeRead(lead, other scan.Read) scan.Read {
	if lead.FromState && !other.FromState {
		lead, other = other, lead // Only code shows a position and uses.
	}
	confirmed := lead.WasCurrent() || other.WasCurrent()
	lead.OriginUnknown = !confirmed && (lead.OriginUnknown || other.OriginUnknown)
	lead.NeverCurrent = lead.NeverCurrent && other.NeverCurrent
	if !other.FromState {
		lead.AllOutputs, lead.Uses = lead.AllOutputs || other.AllOutputs, mergeUses(lead.Uses, other.Uses)
	}
	return lead
}

// mergeUses adds only the uses of outputs that lead lacks: the others are most likely the same ones, on lines that have moved.
func mergeUses(lead, others []scan.Use) []scan.Use {
	inLead, wasCurrent := map[string]bool{}, map[string]bool{}
	for _, use := range lead {
		inLead[use.Output] = true
	}
	merged := slices.Clone(lead)
	for _, use := range others {
		wasCurrent[use.Output] = wasCurrent[use.Output] || !use.NeverCurrent
		if !inLead[use.Output] && len(merged) < scan.MaxItems {
			merged = append(merged, use)
		}
	}
	for i, use := range merged {
		merged[i].NeverCurrent = use.NeverCurrent && !wasCurrent[use.Output]
	}
	return merged
}

func mergeOutputs(lead, others []scan.Output) []scan.Output {
	return mergeBy(lead, others, func(o scan.Output) string { return o.Name })
}

func mergeOwns(lead, others []scan.Owned) []scan.Owned {
	return mergeBy(lead, others, func(o scan.Owned) string { return o.Workspace + " " + o.Address })
}

func mergeBy[T any](lead, others []T, key func(T) string) []T {
	merged, inLead := slices.Clone(lead), make(map[string]bool, len(lead))
	for _, item := range lead {
		inLead[key(item)] = true
	}
	for _, item := range others {
		if !inLead[key(item)] && len(merged) < scan.MaxItems {
			merged = append(merged, item)
		}
	}
	return merged
}

// producersOnlyIn names the producers that reads has and others lacks.
func producersOnlyIn(reads, others []scan.Read) []string {
	shared := make(map[producerKey]bool, len(others))
	for _, read := range others {
		shared[producerOf(read)] = true
	}
	var names []string
	for _, read := range reads {
		if !shared[producerOf(read)] {
			names = append(names, read.Workspace)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// firstSeen dates each read of s, so that one of a producer that the earlier scan read too is not new.
func (s *Scan) firstSeen(earlier *Scan, now time.Time) []time.Time {
	seen := map[producerKey]time.Time{}
	for _, read := range earlier.reads() {
		seen[producerOf(*read.Scanned)] = read.FirstSeen
	}
	dates := make([]time.Time, len(s.Reads))
	for i, read := range s.Reads {
		dates[i] = seen[producerOf(read)]
		if dates[i].IsZero() {
			dates[i] = now
		}
	}
	return dates
}
