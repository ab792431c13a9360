package export_test

import (
	"encoding/csv"
	"errors"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// awkward is text that means something in one format or another.
var awkward = []string{
	`=1+1`, `+1`, `-1`, `@SUM(A1)`, " =1", "\t=1", "\r=1", "＝1", "\u200b=1", `a,"b"`, "two\nlines", "two\r\nlines", "a\u2028b",
	`"]; x -> y [label="`, `back\`, `\N\G\l`, `<b>bold</b>`, `&amp;`, "`code`", `**strong**`, `_em_`, `#35;`, `%%{init: {}}%%`, `end`,
	`${var.x}`, `%{if true}x%{endif}`, `$${x}`, `*/ x = 1 /*`, "}\nx = 1\n#", "naïve 日本",
}

// onOneLine is what must be left of text in a label or a comment.
func onOneLine(text string) string {
	return strings.NewReplacer("\n", " ", "\r", " ", "\t", " ", "\u2028", " ").Replace(text)
}

// estate has each kind of edge and of node.
func estate() *topology.Graph {
	b := tt.New().Add("net", tt.Global).Add("dns", tt.ProjectShared).Add("dark", tt.GrantsUnknown).
		Grant("db", "app").Read("db", "app").Trigger("db", "app").Dangling("mysql", "app").Outside("partner", "db", "app")
	b.Workspace("db").Grants[0].Rule = "data"
	return b.Graph()
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestEdgesCSV(t *testing.T) {
	g := estate()
	same(t, written(t, func(w io.Writer) error { return export.EdgesCSV(w, g.Edges(), tt.Pick(g, "dns", "net")) }), `
kind,producer,consumer,producer_id,consumer_id,producer_project,consumer_project,producer_host,producer_organization,first_seen,addresses,state_serial,rule,expires_at
grant,db,app,ws-db,ws-app,default,default,,,2026-03-01T12:00:00Z,,,data,
read,db,app,ws-db,ws-app,default,default,,,2026-03-01T12:00:00Z,data.terraform_remote_state.db,1,,
read,db,app,,ws-app,,default,app.terraform.io,partner,2026-03-01T12:00:00Z,data.terraform_remote_state.db,1,,
read,mysql,app,,ws-app,,default,app.terraform.io,acme,2026-03-01T12:00:00Z,data.terraform_remote_state.mysql,1,,
trigger,db,app,ws-db,ws-app,default,default,,,2026-03-01T12:00:00Z,,,,
project,dns,*,ws-dns,,default,default,,,,,,,
global,net,*,ws-net,,default,,,,,,,,
`)
}

func TestEventsCSV(t *testing.T) {
	events := []topology.Event{
		{
			At: tt.Now(), Action: topology.GrantAdded, Source: topology.SourceWeir, Actor: "ci", Approver: "admin", ChangeID: "chg-1",
			Producer: &topology.Ref{ID: "ws-1", Name: "db"}, Consumer: &topology.Ref{ID: "ws-2", Name: "app"}, Reason: "new, and needed",
		},
		{At: tt.Past(), Action: topology.RulesSaved, Source: topology.SourceWeir, Before: "version 1", After: "version 2"},
	}
	same(t, written(t, func(w io.Writer) error { return export.EventsCSV(w, slices.Values(events)) }), `
at,action,source,actor,producer,consumer,producer_id,consumer_id,before,after,change_id,reason,approver,likely_source
2026-03-31T12:00:00Z,grant_added,weir,ci,db,app,ws-1,ws-2,,,chg-1,"new, and needed",admin,
2026-03-01T12:00:00Z,rules_saved,weir,,,,,,version 1,version 2,,,,
`)
}

func TestDiagrams(t *testing.T) {
	g := estate()
	same(t, written(t, func(w io.Writer) error { return export.DOT(w, g.Workspaces(), g.Edges()) }), `
digraph weir {
  rankdir=LR;
  node [shape=box, style=rounded];
  n0 [label="app"];
  n1 [label="dark (grants unknown)"];
  n2 [label="db"];
  n3 [label="dns (project sharing)"];
  n4 [label="net (global sharing)"];
  n5 [label="app.terraform.io/partner/db (outside)"];
  n6 [label="mysql (not found)"];
  n2 -> n0 [label="grant", style=dashed];
  n2 -> n0 [label="read", style=solid];
  n5 -> n0 [label="read", style=solid];
  n6 -> n0 [label="read", style=solid];
  n2 -> n0 [label="trigger", style=dotted];
}
`)
	same(t, written(t, func(w io.Writer) error { return export.Mermaid(w, tt.Pick(g, "app"), g.Out(tt.Get(g, "db"))) }), `
flowchart LR
  n0["app"]
  n1["db"]
  n1 -.->|grant| n0
  n1 -->|read| n0
  n1 ==>|trigger| n0
`)
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestAFailedWriteIsReported(t *testing.T) {
	g, w := estate(), brokenWriter{}
	for i, err := range []error{
		export.EdgesCSV(w, g.Edges(), nil), export.EventsCSV(w, slices.Values([]topology.Event{})), export.DOT(w, nil, g.Edges()), export.Mermaid(w, nil, g.Edges()),
	} {
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("format %d: %v", i, err)
		}
	}
}

func TestPromiseTextStaysTextInCSV(t *testing.T) {
	for _, text := range awkward {
		g := tt.New().Add("net", tt.RenamedTo(text), tt.InProject(text)).Grant("net", "app").Graph()
		event := topology.Event{Actor: text, Reason: text, After: text}
		for sheet, columns := range map[string][]int{
			written(t, func(w io.Writer) error { return export.EdgesCSV(w, g.Edges(), nil) }):                          {1, 5},
			written(t, func(w io.Writer) error { return export.EventsCSV(w, slices.Values([]topology.Event{event})) }): {3, 9, 11},
		} {
			rows, err := csv.NewReader(strings.NewReader(sheet)).ReadAll()
			if err != nil || len(rows) != 2 {
				t.Fatalf("%q: %d rows, %v", text, len(rows), err)
			}
			for _, column := range columns {
				cell := rows[1][column]
				visible := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' })
				if strings.IndexAny(visible, "=+-@＝") == 0 || strings.TrimPrefix(cell, "'") != strings.ReplaceAll(text, "\r\n", "\n") {
					t.Errorf("%q became the cell %q", text, cell)
				}
			}
		}
	}
}

// label returns the one label of a diagram of one workspace, which must have the given shape as a whole.
func label(t *testing.T, format func(io.Writer, []*topology.Workspace, []*topology.Edge) error, name string, shape *regexp.Regexp) string {
	t.Helper()
	g := tt.New().Add("net", tt.RenamedTo(name)).Graph()
	text := written(t, func(w io.Writer) error { return format(w, g.Workspaces(), nil) })
	match := shape.FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("%q left its label:\n%s", name, text)
	}
	return match[1]
}

func TestPromiseTextStaysTextInDOT(t *testing.T) {
	shape := regexp.MustCompile(`^digraph weir \{\n.*\n.*\n  n0 \[label="((?:[^"\\<>\n\r]|\\["\\])*)"\];\n\}\n$`)
	for _, name := range awkward {
		shown := html.UnescapeString(strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(label(t, export.DOT, name, shape)))
		if shown != onOneLine(name) {
			t.Errorf("%q is shown as %q", name, shown)
		}
	}
}

func TestPromiseTextStaysTextInMermaid(t *testing.T) {
	shape := regexp.MustCompile(`^flowchart LR\n  n0\["((?:[\pL\pN./-]|#\d+;)*)"\]\n$`)
	for _, name := range awkward {
		if shown := html.UnescapeString(strings.ReplaceAll(label(t, export.Mermaid, name, shape), "#", "&#")); shown != onOneLine(name) {
			t.Errorf("%q is shown as %q", name, shown)
		}
	}
}
