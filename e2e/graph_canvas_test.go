package e2e_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

// cy is the Cytoscape instance of the graph page.
const cy = `document.querySelector(".canvas")?._cyreg?.cy`

// graphTab is a signed-in browser that can see into the graph's canvas.
type graphTab struct{ *browser.Browser }

func openGraph(t *testing.T, w *apptest.Weir, query string) graphTab {
	t.Helper()
	g := graphTab{signedInAt(t, w.Client, "/orgs/acme"+query)}
	g.drawn()
	return g
}

// drawn waits until the canvas shows the address, and is at rest.
func (g graphTab) drawn() {
	g.Until(`document.querySelector(".graph-page[data-drawn]:not([aria-busy])") && !` + cy + `.animated()`)
}

func boxOf(label string) string {
	return fmt.Sprintf(`%s?.nodes(".box").filter((n) => n.data("label") === %s)[0]`, cy, browser.JS(label))
}

func lineOf(kind, from, to string) string {
	return fmt.Sprintf(`%s?.edgesTo(%s).filter(".%s")[0]`, boxOf(from), boxOf(to), kind)
}

// clickAt clicks on a point of the canvas, which an expression gives.
func (g graphTab) clickAt(point string, options ...chromedp.MouseOption) {
	g.Until(point)
	at := browser.Eval[[2]float64](g.Browser, `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => {
		const p = `+point+`, r = document.querySelector(".canvas").getBoundingClientRect();
		done([r.x + p.x, r.y + p.y]);
	})))`)
	g.Do(chromedp.MouseClickXY(at[0], at[1], options...))
}

func (g graphTab) clickBox(label string, options ...chromedp.MouseOption) {
	g.clickAt(boxOf(label)+"?.renderedPosition()", options...)
}

// places says where on the canvas these boxes are, and how large.
func (g graphTab) places(labels ...string) string {
	var all string
	for _, label := range labels {
		all += browser.Eval[string](g.Browser, `JSON.stringify([`+boxOf(label)+`.renderedPosition(), `+cy+`.zoom()])`)
	}
	return all
}
