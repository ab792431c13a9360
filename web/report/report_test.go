package report_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/testkit/browser"
	tt "github.com/weir/weir/internal/testkit/topologytest"
	"github.com/weir/weir/web/report"
)

func write(t *testing.T, estate *tt.Builder) []byte {
	t.Helper()
	g := estate.Graph()
	view := &organization.View{Graph: g, People: people.New(g, people.Facts{})}
	var file bytes.Buffer
	if err := (report.Report{View: view, Findings: view.Findings(), MadeAt: tt.Now()}).Write(t.Context(), &file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// openOffline opens a report as its reader would, from a file and with no network.
func openOffline(t *testing.T, estate *tt.Builder) *browser.Browser {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, write(t, estate), 0o600); err != nil {
		t.Fatal(err)
	}
	b := browser.Start(t, "file://"+path)
	b.GoOffline()
	b.Go("")
	b.Wait("#graph[data-drawn]")
	return b
}

const hostile = `<img src=x onerror="throw 1"></template></script>`

func TestTheReportWorksOffline(t *testing.T) {
	t.Parallel()
	estate := tt.New().
		Add("net", tt.Global, tt.InProject(hostile), tt.Tags("note="+hostile), tt.Scanned("output vpc_id", "output spare")).
		Add("db", tt.Scanned("output url")).
		Add("app", tt.Scanned("net.vpc_id", "db.url")).
		Add("mystery", tt.ReadsUnknown)
	for i := range 70 {
		estate.Add(fmt.Sprintf("shop-%02d", i), tt.InProject([]string{"east", "west"}[i%2]))
	}
	b := openOffline(t, estate)
	b.See("h1", "acme: 74 workspaces, 2 reads")
	b.See("#summary", "Made on 31 March 2026")
	b.See("#findings", "app reads db")
	b.See("#gaps", "mystery")

	b.Press("/")
	b.Wait("[data-search]:focus")
	b.Fill("[data-search]", "net\r")
	b.See("#panel h2", "net")
	b.See("#trail strong", "net")
	b.See("#panel .tag", hostile)
	b.See("#panel li:has(a)", "vpc_id")
	b.See("#panel li", "no use seen")

	b.ClickText("#panel a", "app")
	b.See("#panel li:has(.badge.danger)", "main.tf:2")
	b.See("#legend", "denied")
	browser.Eval[bool](b, "history.back(), true")
	b.See("#panel h2", "net")

	b.ClickText("#trail a", "All workspaces")
	b.See("#trail", "Folded by project")
	browser.Eval[bool](b, `document.querySelector(".canvas")._cyreg.cy.nodes('.group[label="east"]').emit({type: "tap", originalEvent: {}}), true`)
	b.See("#trail strong", "east")

	b.Fill("[data-search]", "project:west shop-6")
	b.See("#panel h2", "5 workspaces match")
	b.Fill("[data-search]", "nothing")
	b.See("#panel h2", "0 workspaces match")

	b.Click("#workspaces [data-show-all]")
	b.ClickText("#workspaces a", "shop-69")
	b.See("#panel h2", "shop-69")

	if !regexp.MustCompile(`/Subtype /Image\s+/Width \d{3}`).Match(b.Print()) {
		t.Error("on paper the graph is missing")
	}
	b.Click("[data-theme-toggle]")
	browser.Eval[bool](b, `dispatchEvent(new Event("beforeprint"))`)
	b.Until(`document.documentElement.dataset.theme === "light" && document.querySelector(".on-paper").naturalWidth > 0`)
	browser.Eval[bool](b, `dispatchEvent(new Event("afterprint"))`)
	b.Until(`document.documentElement.dataset.theme === "dark"`)

	b.Resize(390, 800)
	b.Until("document.documentElement.scrollWidth <= innerWidth")
	if requests := browser.Eval[[]string](b, `performance.getEntriesByType("resource").map((r) => r.name)`); len(requests) > 0 {
		t.Errorf("the report asked for %q", requests)
	}
}

func TestTheReportOfAnEmptyOrganizationOpens(t *testing.T) {
	t.Parallel()
	openOffline(t, tt.New()).See("h1", "acme: 0 workspaces")
}

func TestEveryGroupAndWorkspaceOfALargeReportHasItsView(t *testing.T) {
	t.Parallel()
	file := write(t, tt.Large(2000))
	if len(file) > 5_000_000 {
		t.Errorf("the report has %d bytes", len(file))
	}
	packed := regexp.MustCompile(`<template id="atlas">(.*?)</template>`).FindSubmatch(file)[1]
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(packed)))
	if err != nil {
		t.Fatal(err)
	}
	var atlas struct {
		Views map[string]struct {
			Drawing struct {
				Nodes []struct{ ID, Shape, Open string }
			}
		}
	}
	if err := json.NewDecoder(unzipped).Decode(&atlas); err != nil {
		t.Fatal(err)
	}
	reached := map[string]bool{}
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		for _, node := range atlas.Views[queue[0]].Drawing.Nodes {
			if node.Open != "" {
				queue = append(queue, node.Open)
			} else if node.Shape == "workspace" && len(atlas.Views[node.ID].Drawing.Nodes) > 0 {
				reached[node.ID] = true
			}
		}
	}
	if len(reached) != 2000 {
		t.Errorf("clicks reach %d of 2,000 workspaces", len(reached))
	}
}
