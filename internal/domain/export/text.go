// Package export writes graphs, history and plans in formats for other tools. Names, tags and reasons stay inert in each.
package export

import (
	"strings"
	"unicode"
)

// oneLine turns line breaks and other control characters into spaces, so that text cannot leave a comment or a label.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
}
