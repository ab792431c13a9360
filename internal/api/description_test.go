package api_test

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/weir/weir/internal/api"
	"github.com/weir/weir/internal/api/compat"
)

const (
	committed = "../../docs/openapi.json"
	// promised is what clients of /api/v1 were told. Nothing generates it, so overwriting the other file hides no break.
	promised = "testdata/promised.json"
)

var update = flag.Bool("update", false, "rewrite docs/openapi.json, unless that would break its clients")

func wantNoBreaks(t *testing.T, file string) {
	t.Helper()
	breaks, err := compat.Breaks(must(os.ReadFile(file)), must(api.Description()))
	if err != nil || len(breaks) > 0 {
		t.Fatalf("the API breaks clients of %s (%v):\n%s", file, err, strings.Join(breaks, "\n"))
	}
}

func TestDescriptionBreaksNoClient(t *testing.T) { wantNoBreaks(t, promised) }

func TestDescriptionIsCurrent(t *testing.T) {
	wantNoBreaks(t, committed)
	current := must(api.Description())
	if *update {
		must(0, os.WriteFile(committed, current, 0o644))
	}
	if !bytes.Equal(must(os.ReadFile(committed)), current) {
		t.Error("docs/openapi.json is out of date: run go test ./internal/api -run TestDescriptionIsCurrent -update")
	}
}

func TestDescriptionIsValidOpenAPI(t *testing.T) {
	if err := must(openapi3.NewLoader().LoadFromData(must(api.Description()))).Validate(t.Context()); err != nil {
		t.Error(err)
	}
}
