package ui

import (
	"cmp"

	"github.com/weir/weir/internal/domain/finding"
)

// findingTitles words the kinds whose identifiers would tell a newcomer little.
var findingTitles = map[finding.Kind]string{
	finding.ReadWithoutGrant: "Read is not allowed",
	finding.Forbidden:        "Forbidden by a rule",
	finding.DanglingRead:     "Reads a missing workspace",
	finding.Reverted:         "Reverted outside Weir",
	finding.GrantExpired:     "Grant past its end date",
	finding.StaleConsumer:    "Has not run since an output changed",
	finding.Cycle:            "Dependency cycle",
	finding.BroadSharing:     "Shared broadly",
	finding.GrantWithoutRead: "Grant with no known read",
	finding.ReadWithoutUse:   "Read whose outputs are not used",
}

// FindingTitle heads a finding of this kind.
func FindingTitle(kind finding.Kind) string { return cmp.Or(findingTitles[kind], Sentence(kind)) }
