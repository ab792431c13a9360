package prose

import (
	"strings"
	"unicode"
)

// Clean turns each line break, control character and change of writing direction into a space, and invalid UTF-8 into U+FFFD.
// Joiners stay, as some scripts need them.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
}

// Compact is Clean that leaves single spaces between words, and none at the ends.
func Compact(text string) string { return strings.Join(strings.Fields(Clean(text)), " ") }
