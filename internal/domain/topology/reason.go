package topology

import (
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/domain/problem"
)

// MaxReason is the length of the longest reason, in characters.
const MaxReason = 2000

// ParseReason trims the reason for a change or a dismissal, and refuses one that history cannot hold.
func ParseReason(reason string) (string, error) {
	reason = strings.TrimSpace(reason)
	switch n := utf8.RuneCountInString(reason); {
	case n > MaxReason:
		return "", problem.New(problem.Invalid, "invalid_reason", "The reason has %d characters. Shorten it to %d.", n, MaxReason)
	case !utf8.ValidString(reason) || strings.ContainsRune(reason, 0):
		return "", problem.New(problem.Invalid, "invalid_reason", "The reason is not plain text. Send it as UTF-8, with no null character.")
	}
	return reason, nil
}
