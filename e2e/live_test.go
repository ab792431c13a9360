package e2e_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

func TestLiveUpdatesDoNotMoveTheView(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	g := openGraph(t, w, "?focus=cart-prod&depth=1&show="+w.Sim.ID("cart-prod"))
	known := []string{"cart-prod", "eks-prod", "redis-prod", "checkout-prod"}

	fitted := g.places(known...)
	g.Click(`[aria-label="Zoom out"]`)
	g.Do(chromedp.DragAndDropXY(60, 700, 120, 660))
	g.Fill("#select", "half typed")
	before := g.places(known...)
	if before == fitted {
		t.Fatal("zooming and dragging did not move the view")
	}

	w.Sim.Grant("cart-prod", "search-prod")
	w.Post("~/workspaces/cart-prod/refresh", nil).Want(200)
	g.Until(lineOf("unread", "cart-prod", "search-prod"))
	g.See("#panel", "search-prod")
	if after := g.places(known...); after != before {
		t.Errorf("the view moved from\n%s to\n%s", before, after)
	}
	if typing := browser.Eval[string](g.Browser, `document.activeElement.value ?? ""`); typing != "half typed" {
		t.Errorf("the field in focus holds %q", typing)
	}

	viewer := w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"})
	viewer.Put("~/workspaces/cart-prod/consumers/web-prod?propose=true&reason=test", nil).Want(202)
	g.See("#inbox-count", "1")

	// A sync that is held shows its progress until it may finish.
	pause := w.Sim.PauseBefore(hcpsim.ListWorkspaces)
	g.Click("#sync-status summary")
	g.ClickText("button", "Sync now")
	g.See("#sync-status", "Syncing")
	pause.Release()
	g.See("#sync-status", "Synced")
	g.See("h1", "cart-prod")
}
