package prose_test

import (
	"io"
	"strings"
	"testing"

	"github.com/weir/weir/internal/prose"
)

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{"": "", "a": "a", "\ufeff": "", "\ufeffä\r\n": "ä\r\n", "\xff\xfe\xe4\x00": "ä", "\xfe\xff\x00\xe4": "ä", "a\xff": "a\xff"} {
		streamed, err := io.ReadAll(prose.Decoder(strings.NewReader(saved)))
		if got := prose.Decode([]byte(saved)); got != want || string(streamed) != want || err != nil {
			t.Errorf("%q became %q, and as a stream %q, %v", saved, got, streamed, err)
		}
	}
}
