package drawing_test

import (
	"encoding/csv"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
	"github.com/weir/weir/web/graph/drawing"
)

func exported(t *testing.T, g *topology.Graph, d *drawing.Drawing, format string) string {
	t.Helper()
	file, err := d.Export(g, nil).File("acme", format)
	if err != nil {
		t.Fatal(err)
	}
	return string(file.Content)
}

func TestADiagramHasEachBoxAndLineOfTheDrawing(t *testing.T) {
	g := everyMeaning()
	views := map[string]*drawing.Drawing{
		"all":        drawing.Draw(g, g.Workspaces(), drawing.Options{}),
		"neighbours": drawing.Draw(g, tt.Pick(g, "app"), drawing.Options{Neighbours: true}),
		"alone":      drawing.Draw(g, tt.Pick(g, "app"), drawing.Options{}),
		"folded":     drawing.Draw(g, g.Workspaces(), drawing.Options{Fold: drawing.BySharing}),
	}
	for format, shape := range map[string]struct{ box, link, entity string }{
		"dot":     {`(?m)^  n\d+ \[label="([^"]*)"`, `n(?P<from>\d+) -> n(?P<to>\d+) \[label="(?P<label>[^"]*)"`, "#"},
		"mermaid": {`(?m)^  n\d+\["([^"]*)"`, `n(?P<from>\d+) [-.=]+>\|(?P<label>.*)\| n(?P<to>\d+)`, "&#"},
	} {
		for name, d := range views {
			t.Run(format+" of "+name, func(t *testing.T) {
				text := html.UnescapeString(strings.ReplaceAll(exported(t, g, d, format), "#", shape.entity))
				boxes := regexp.MustCompile(shape.box).FindAllStringSubmatch(text, -1)
				link := regexp.MustCompile(shape.link)
				links := link.FindAllStringSubmatch(text, -1)
				if len(boxes) != len(d.Nodes) || len(links) != len(d.Lines) {
					t.Fatalf("want %d boxes and %d lines:\n%s", len(d.Nodes), len(d.Lines), text)
				}
				for i, n := range d.Nodes {
					if label := boxes[i][1]; !strings.HasPrefix(label, n.Label) || !strings.Contains(label, strings.ReplaceAll(remarks(n), ";", ",")) ||
						n.Beyond != nil && !strings.Contains(label, n.Beyond.Summary) {
						t.Errorf("%+v became %q", n, label)
					}
				}
				for i, l := range d.Lines {
					from, _ := strconv.Atoi(links[i][link.SubexpIndex("from")])
					to, _ := strconv.Atoi(links[i][link.SubexpIndex("to")])
					want(t, []string{d.Nodes[from].ID, d.Nodes[to].ID, links[i][link.SubexpIndex("label")]}, l.From, l.To, l.Summary)
				}
				for _, note := range d.Notes {
					if !strings.Contains(text, note) {
						t.Errorf("%q is missing:\n%s", note, text)
					}
				}
			})
		}
	}
}

func TestTheSheetOfADrawingSaysWhatItsMarksDo(t *testing.T) {
	g := everyMeaning()
	rows, err := csv.NewReader(strings.NewReader(exported(t, g, drawing.Draw(g, g.Workspaces(), drawing.Options{}), "csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, row := range rows[1:] {
		got = append(got, row[0]+" "+row[1]+">"+row[2]+" "+row[len(row)-1])
	}
	slices.Sort(got)
	want(t, got, "global open>* ", "grant all>app read seen", "grant idle>app no read seen", "grant idle>blind reads unknown",
		"read all>app allowed", "read closed>app denied", "read dark>app grants unknown", "read gone>app no such workspace",
		"read net>app outside", "read open>app allowed", "trigger all>app ", "trigger starter>app ", "unknown >blind reads unknown")
}
