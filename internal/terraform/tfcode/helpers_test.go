package tfcode_test

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

var readShorthand = regexp.MustCompile(`(?m)^read (\w+) (.*)$`)

// checkout makes files from a txtar archive, whose opening text is app/main.tf. A file that holds "-> target" is a
// symbolic link, and a line "read NAME EXPRESSION" a tfe_outputs of that workspace, without moving the lines below.
func checkout(archive string) fstest.MapFS {
	parsed := txtar.Parse([]byte(readShorthand.ReplaceAllString(archive, `data "tfe_outputs" "$1" { workspace = $2 }`)))
	files := fstest.MapFS{"app/provider.tf": {Data: []byte(`provider "tfe" { organization = "acme" }`)}}
	for _, f := range append([]txtar.File{{Name: "app/main.tf", Data: parsed.Comment}}, parsed.Files...) {
		files[f.Name] = &fstest.MapFile{Data: f.Data}
		if target, ok := strings.CutPrefix(string(f.Data), "-> "); ok {
			files[f.Name] = &fstest.MapFile{Data: []byte(strings.TrimSpace(target)), Mode: fs.ModeSymlink}
		}
	}
	return files
}

func scanFiles(t *testing.T, files fs.FS, o tfcode.Options) scan.Scan {
	t.Helper()
	o.Dir, o.Workspace = "app", "app-prod"
	s := tfcode.NewLoader(files).Open(t.Context(), o).Scan()
	if err := s.Validate(); err != nil {
		t.Fatalf("%v\n%+v", err, s)
	}
	return s
}

func variables(list ...scan.Variable) func() ([]scan.Variable, error) {
	return func() ([]scan.Variable, error) { return list, nil }
}

// summary has a line for each read, as "net id:3 zone:4? *", and one for each place that is unresolved.
func summary(s scan.Scan) string {
	var lines []string
	for _, r := range s.Reads {
		line := r.Workspace
		for _, u := range r.Uses {
			if line += fmt.Sprintf(" %s:%d", u.Output, u.Line); u.Optional {
				line += "?"
			}
		}
		if r.AllOutputs {
			line += " *"
		}
		if r.AsksForAccess {
			line += " asks"
		}
		lines = append(lines, line)
	}
	for _, u := range s.Unresolved {
		lines = append(lines, fmt.Sprintf("! %s:%d", u.File, u.Line))
	}
	return strings.Join(lines, "; ")
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

type example struct {
	code, want string
	// reason is a part of why the first unresolved place is so.
	reason  string
	options tfcode.Options
}

func check(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := scanFiles(t, checkout(e.code), e.options)
			if got := summary(s); got != e.want || s.Complete == strings.Contains(e.want, "!") {
				t.Fatalf("got  %.300s\nwant %s\n%.300v", got, e.want, fmt.Sprint(s.Unresolved))
			}
			if e.reason != "" && !strings.Contains(s.Unresolved[0].Reason, e.reason) {
				t.Errorf("the reason is %q, and lacks %q", s.Unresolved[0].Reason, e.reason)
			}
			if strings.Contains(fmt.Sprintf("%+v", s), "hunter2") {
				t.Errorf("a value is in the scan: %+v", s)
			}
		})
	}
}
