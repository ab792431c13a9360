package jsonscan_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weir/weir/internal/terraform/jsonscan"
)

func TestADocumentIsJudgedWhileItIsSkipped(t *testing.T) {
	for document, want := range map[string]error{
		`{"a":[1,-2.5e3,"\u00e9",null]} `:   nil,
		`{"a":[1,`:                          jsonscan.ErrTruncated,
		`{"a":01}`:                          jsonscan.ErrUnexpected,
		`{} {}`:                             jsonscan.ErrUnexpected,
		`"` + strings.Repeat("x", 99) + `"`: jsonscan.ErrTooLarge,
	} {
		s := jsonscan.New(strings.NewReader(document), 100)
		s.Skip()
		if s.End(); !errors.Is(s.Err(), want) {
			t.Errorf("%s: got %v, want %v", document, s.Err(), want)
		}
	}
}

func TestTextIsBoundedAndPlain(t *testing.T) {
	for value, want := range map[string]string{
		`"a\nb"`: "a\uFFFDb", `12`: "12", `{"a":"b"}`: "",
		`"` + strings.Repeat("x", 600) + `"`: strings.Repeat("x", jsonscan.MaxText) + jsonscan.CutMark,
	} {
		if got := jsonscan.New(strings.NewReader(value+" "), 1000).Text(); got != want {
			t.Errorf("%.20s: got %q, want %q", value, got, want)
		}
	}
}
