package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weir/weir/internal/testkit/browser"
)

// tap clicks a box and resolves to the milliseconds until the frame after the page has answered.
func tap(box, answered string) string {
	return `new Promise((done) => {
		const page = document.querySelector(".graph-page"), panel = document.querySelector("#panel");
		const before = { drawn: page.dataset.drawn, panel: panel.textContent }, start = performance.now();
		` + canvas + box + `.emit({ type: "tap", originalEvent: {} });
		const look = () => requestAnimationFrame(` + answered + ` ? () => done(performance.now() - start) : look);
		look();
	})`
}

func (r *rig) browse(b *testing.B) {
	tab := browser.Start(b, r.URL)
	tab.SignIn(r.Token)
	var loads, groups, workspaces []time.Duration
	click := func(box, answered string) time.Duration {
		time.Sleep(600 * time.Millisecond) // A person looks before clicking.
		return time.Duration(browser.Eval[float64](tab, tap(box, answered)) * float64(time.Millisecond))
	}
	for i := range 5 {
		tab.Go("/healthz")
		loads = append(loads, timed(func() {
			tab.Go("/orgs/acme")
			awaitDrawing(tab)
		}))
		// The generated organization folds into its eight teams.
		for team := range 8 {
			groups = append(groups, click(fmt.Sprintf(`.nodes(".box.group")[%d]`, team), `page.dataset.drawn !== before.drawn`))
			tab.Until(`(history.back(), true)`)
			tab.Until(`document.querySelector(".graph-page").dataset.drawn === ""`)
		}

		tab.Go("/orgs/acme?focus=" + r.name(i+1))
		awaitDrawing(tab)
		workspaces = append(workspaces, click(`.nodes(".workspace").first()`, `panel.textContent !== before.panel`))
	}
	tab.Go("/healthz")
	report("Dashboard at that size: graph drawn after navigation", "≤ 1.5 s", slices.Max(loads) <= 1500*time.Millisecond, "slowest %s of 5", ms(slices.Max(loads)))
	report("A click on a workspace shows its details", "≤ 200 ms", slices.Max(workspaces) <= 200*time.Millisecond, "slowest %s of 5", ms(slices.Max(workspaces)))
	report("A click on a group draws its members", "p95 ≤ 200 ms", p95(groups) <= 200*time.Millisecond, "p95 %s of %d", ms(p95(groups)), len(groups))
}
