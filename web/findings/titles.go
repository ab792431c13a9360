package findings

import (
	"cmp"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/web/ui"
)

// kindTitles words the kinds whose identifiers would tell a newcomer little.
var kindTitles = map[finding.Kind]string{
	finding.ReadWithoutGrant: "Read is not allowed",
	finding.Forbidden:        "Forbidden by a rule",
	finding.DanglingRead:     "Reads a missing workspace",
	finding.Reverted:         "Reverted outside Weir",
	finding.GrantExpired:     "Grant past its end date",
	finding.Cycle:            "Dependency cycle",
	finding.BroadSharing:     "Shared broadly",
	finding.GrantWithoutRead: "Grant with no known read",
}

func kindTitle(kind finding.Kind) string { return cmp.Or(kindTitles[kind], ui.Sentence(kind)) }
