package prose_test

import (
	"testing"

	"github.com/weir/weir/internal/prose"
)

func TestTextStaysOnOneLine(t *testing.T) {
	for _, c := range []struct{ text, clean, compact string }{
		{"  réseau 東京 🙂", "  réseau 東京 🙂", "réseau 東京 🙂"},
		{"a\r\nb\tc\x00", "a  b c ", "a b c"},
		{"\x1b[2Ja\u0085b", " [2Ja b", "[2Ja b"},
		{"a\u2028b\u202ec\u200dd", "a b c\u200dd", "a b c\u200dd"},
		{"a\xffb", "a\uFFFDb", "a\uFFFDb"},
	} {
		if clean, compact := prose.Clean(c.text), prose.Compact(c.text); clean != c.clean || compact != c.compact {
			t.Errorf("%q: got %q and %q, want %q and %q", c.text, clean, compact, c.clean, c.compact)
		}
	}
}
