package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

// hiddenLines lists the lines whose curves, as Cytoscape draws them, pass behind a box.
const hiddenLines = cy + `.edges().flatMap((edge) => {
	const cy = edge.cy(), controls = edge.controlPoints(), points = [];
	const between = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
	controls.forEach((q, i) => {
		const p = i === 0 ? edge.sourceEndpoint() : between(controls[i - 1], q);
		const r = i === controls.length - 1 ? edge.targetEndpoint() : between(q, controls[i + 1]);
		for (let t = 0; t <= 1; t += 1 / 32) points.push(["x", "y"].map((k) => (1 - t) ** 2 * p[k] + 2 * t * (1 - t) * q[k] + t ** 2 * r[k]));
	});
	return cy.nodes(".box")
		.filter((n) => points.some(([x, y]) => Math.abs(x - n.position().x) < n.width() / 2 - 1 && Math.abs(y - n.position().y) < n.height() / 2 + 2))
		.map((n) => edge.data("tip") + " behind " + n.data("label"));
})`

const smallestText = cy + `.zoom() * Math.min(...` + cy + `.nodes().map((n) => n.numericStyle("font-size")))`

func (g graphTab) labels(selector string) []string {
	return browser.Eval[[]string](g.Browser, cy+`.nodes(`+browser.JS(selector)+`).map((n) => n.data("label")).sort()`)
}

func TestTheGraphCanBeReadOnALaptop(t *testing.T) {
	t.Parallel()
	g := openGraph(t, apptest.Start(t, apptest.Options{}), "")
	g.Resize(1280, 800)
	for query, whole := range map[string]bool{"": true, "?select=tag:env=prod": true, "?fold=tag:layer": false, "?fold=none": false} {
		g.Go("/orgs/acme" + query)
		g.drawn()
		apptest.Equal(t, "hidden lines at "+query, browser.Eval[[]string](g.Browser, hiddenLines))
		if size := browser.Eval[float64](g.Browser, smallestText); size < 10.999 {
			t.Errorf("text at %q is %.1f pixels high", query, size)
		}
		if whole && browser.Eval[bool](g.Browser, `document.querySelector(".canvas").matches(".cropped")`) {
			t.Errorf("%q does not fit the window", query)
		}
	}

	g.Go("/orgs/acme?select=around:ledger-prod@1")
	g.drawn()
	apptest.Equal(t, "boxes", g.labels(".box"), "billing-prod", "eks-prod", "kafka-prod", "ledger-db-prod", "ledger-prod")
	apptest.Equal(t, "focus", g.labels(".focus"), "ledger-prod")
	g.Until(lineOf("denied", "ledger-prod", "billing-prod"))
	g.See("#legend", "reads, denied")
	g.clickBox("billing-prod")
	g.See("#panel h2", "billing-prod")
	g.Wait("#panel .line-denied")
	apptest.Equal(t, "dimmed boxes", g.labels(".box.faded"), "eks-prod", "kafka-prod", "ledger-db-prod")
}

func TestLinesThatPointingBringsOutPassBehindNoBox(t *testing.T) {
	t.Parallel()
	org := hcpsim.Org{Name: "acme"}
	for i := range 10 {
		w := hcpsim.Workspace{Name: fmt.Sprint("w", i)}
		for _, earlier := range org.Workspaces {
			w.Consumers = append(w.Consumers, earlier.Name)
		}
		org.Workspaces = append(org.Workspaces, w)
	}
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(org)
	g := openGraph(t, apptest.Start(t, apptest.Options{Sim: sim}), "")
	weak := 0
	for _, w := range org.Workspaces {
		browser.Eval[bool](g.Browser, boxOf(w.Name)+`.emit("mouseover").isNode()`)
		g.Until(boxOf(w.Name) + `.connectedEdges(".lit").length === 9`)
		weak += browser.Eval[int](g.Browser, cy+`.edges(".weak").length`)
		apptest.Equal(t, "hidden lines of "+w.Name, browser.Eval[[]string](g.Browser, hiddenLines))
	}
	if weak == 0 {
		t.Error("all lines were drawn from the start")
	}
}

func TestDownloadsAndClicksWithAndWithoutTheServer(t *testing.T) {
	t.Parallel()
	graphviz := terraformtest.NeedProgram(t, "dot")
	w := apptest.Start(t, apptest.Options{})
	const view = "/orgs/acme?select=name:ledger-prod"
	g := openGraph(t, w, "?select=name:ledger-prod")

	g.download("DOT")
	render := exec.CommandContext(t.Context(), graphviz, "-Tjson0")
	var complaints bytes.Buffer
	render.Stdin, render.Stderr = strings.NewReader(browser.Eval[string](g.Browser, `window.saved.text()`)), &complaints
	out, err := render.Output()
	var rendered struct{ Objects, Edges []struct{ Label string } }
	if err != nil || complaints.Len() > 0 || json.Unmarshal(out, &rendered) != nil {
		t.Fatalf("Graphviz: %v\n%s\n%s", err, &complaints, out)
	}
	var boxes, lines []string
	for _, box := range rendered.Objects {
		boxes = append(boxes, strings.Fields(box.Label)[0])
	}
	for _, line := range rendered.Edges {
		lines = append(lines, line.Label)
	}
	apptest.Equal(t, "boxes of the DOT", slices.Sorted(slices.Values(boxes)), g.labels(".box")...)
	apptest.Equal(t, "lines of the DOT", slices.Sorted(slices.Values(lines)), "1 denied read", "1 read", "1 read", "1 read, 1 trigger")

	browser.Eval[bool](g.Browser, `fetch("/signout", { method: "POST" }).then((reply) => reply.ok)`)
	g.ClickText("#export a", "DOT")
	g.Wait("input[name=token]")

	g.SignIn(w.Token)
	g.Go(view + "&show=" + w.Sim.ID("eks-prod"))
	g.drawn()
	before := g.Path()
	w.Stop()
	for _, click := range []func(){func() { g.clickBox("kafka-prod") }, func() { g.Click("#as-table") }} {
		g.Until(`document.querySelector("#unreachable").hidden = true`)
		click()
		g.See("#unreachable", "cannot be reached")
		g.See("#panel h2", "eks-prod")
		apptest.Equal(t, "the highlight and the address", append(g.labels(".shown"), g.Path()), "eks-prod", before)
	}
}
