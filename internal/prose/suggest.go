package prose

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the known word closest to given, if one is close enough to be a slip.
func Nearest(given string, known ...string) (string, bool) {
	given = strings.ToLower(given)
	best, least := "", max(2, len(given)/3)+1
	for _, word := range known {
		if len(given) > len(word)+least {
			continue
		}
		if d := levenshtein.Distance(given, strings.ToLower(word), nil); d < least && d < len(given) {
			best, least = word, d
		}
	}
	return best, best != ""
}

// Question is ` Did you mean "word"?`, to append to a sentence, or "" when no known word is close.
func Question(given string, known ...string) string {
	if word, ok := Nearest(given, known...); ok {
		return fmt.Sprintf(" Did you mean %q?", word)
	}
	return ""
}
