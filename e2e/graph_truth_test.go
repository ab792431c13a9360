package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// download is the file behind an entry of the Export menu, caught on its way to the disk.
func (g graphTab) download(label string) {
	g.Until(`(URL.createObjectURL = (blob) => (window.saved = blob, "#"), HTMLAnchorElement.prototype.click = () => {}, !(window.saved = null))`)
	g.Click("#export summary")
	g.ClickText("#export .menu-item", label)
	g.Until("window.saved")
}

func TestARenamedProducerKeepsItsReadersOnEveryPage(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "kafka", "app", "reports")
	sim.Grant("kafka", "app")
	sim.SetReads("app", "kafka")
	sim.SetReads("reports", "mysql")
	w := apptest.Start(t, apptest.Options{Sim: sim})
	sim.Rename("kafka", "streams")
	w.Sync()

	g := openGraph(t, w, "?select=around:kafka")
	g.Until(lineOf("missing", "streams", "app"))
	g.See("#legend", "producer")
	g.Screenshot("graph-renamed")
	g.download("CSV")
	if csv := browser.Eval[string](g.Browser, "window.saved.text()"); strings.Contains(csv, "no read seen") || !strings.Contains(csv, "former name") {
		t.Errorf("the CSV is\n%s", csv)
	}

	g.Fill("#select", "kaf")
	g.See(suggestion, "streams")
	g.Fill("#select", "mysql\r")
	g.Until(lineOf("missing", "mysql", "reports"))

	g.Go("/orgs/acme/order?select=name:kafka,app")
	g.See(".waves > li:first-child", "streams")
	g.See(".waves > li:nth-child(2)", "app")
	g.See("main", "still read by a former name")
}

func TestALargeGraphShowsEachBundlesMixAndExportsItsLegend(t *testing.T) {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(hcpsim.Generate(hcpsim.Spec{Seed: 1, Workspaces: 300, Reads: 900, Grants: 960}))
	g := openGraph(t, apptest.Start(t, apptest.Options{Sim: sim}), "")
	g.Screenshot("graph-large")
	if browser.Eval[int](g.Browser, cy+`.edges(".read.mixed").length`) <= browser.Eval[int](g.Browser, cy+`.edges(".unread").length`) {
		t.Error("a few unused grants colour most bundles")
	}
	browser.Eval[bool](g.Browser, cy+`.edges(".mixed")[0].emit("mouseover").isEdge()`)
	g.Until(cy + `.edges(".mixed.lit")[0]?.style("label").includes("no read seen")`)

	g.Until(`(window.written = [], window.fillText = OffscreenCanvasRenderingContext2D.prototype.fillText,
		OffscreenCanvasRenderingContext2D.prototype.fillText = function (text, ...at) { written.push(text); fillText.call(this, text, ...at); })`)
	g.download("PNG")
	written := browser.Eval[[]string](g.Browser, "written")
	if !strings.Contains(strings.Join(written, " "), " of 42 lines") {
		t.Errorf("the PNG does not say that it leaves lines out: %q", written)
	}
	for _, entry := range browser.Eval[[]string](g.Browser, `[...document.querySelectorAll("#legend > span")].map((e) => e.textContent.trim())`) {
		if !slices.Contains(written, entry) {
			t.Errorf("the PNG lacks %q", entry)
		}
	}

	g.Go("/orgs/acme?kind=grant")
	g.drawn()
	g.download("DOT")
	if dot := browser.Eval[string](g.Browser, "window.saved.text()"); !strings.Contains(dot, "reads are not shown") {
		t.Errorf("the DOT begins\n%.400s", dot)
	}
}
