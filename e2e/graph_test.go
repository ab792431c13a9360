package e2e_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestEveryViewOfTheGraphIsAnAddress(t *testing.T) {
	t.Parallel()
	g := openGraph(t, apptest.Start(t, apptest.Options{}), "")

	g.clickBox("identity")
	g.See("h1", "identity")
	g.Until(`document.title === "identity · acme · Weir"`)
	g.Until(lineOf("triggers", "identity-db-qa", "auth-api-qa"))
	before := g.places("auth-api-qa")
	g.Click("#layer-trigger")
	g.Until(cy + `.edges(".triggers").empty()`)
	if after := g.places("auth-api-qa"); after != before {
		t.Errorf("switching a layer moved a box from %s to %s", before, after)
	}

	g.Click("#arrange summary")
	g.Choose("#color", "tag:env")
	g.See("#legend", "env=qa")
	g.Click("#as-table")
	g.ClickText("#twin-workspaces a", "auth-api-qa")
	g.See("#panel h2", "auth-api-qa")

	g.Go(g.Path())
	g.See("#panel h2", "auth-api-qa")
	g.See("#twin-edges", "data.terraform_remote_state.identity_db")
	g.Wait("#layer-trigger[aria-current=false]")

	g.Do(chromedp.Evaluate[chromedp.Void](`history.go(-4)`))
	g.Until(lineOf("triggers", "identity-db-qa", "auth-api-qa") + ` && document.querySelector("#panel:empty")`)
	g.Do(chromedp.Evaluate[chromedp.Void](`history.back()`))
	g.Until(boxOf("storefront") + `?.data("id") === "group:project/storefront"`)

	g.Fill("#select", "projct:x"+kb.Enter)
	g.See("#select-error", `Did you mean "project"?`)
}

func TestTheGraphByMouseAndByKeyboard(t *testing.T) {
	t.Parallel()
	g := openGraph(t, apptest.Start(t, apptest.Options{}), "?focus=cart-prod&depth=1&kind=read")

	g.clickBox("eks-prod", chromedp.ButtonModifiers(kb.ModifierShift))
	g.See("#picked", "1 selected")
	g.clickAt(lineOf("read", "cart-prod", "checkout-prod") + "?.renderedMidpoint()")
	g.See("#panel", "data.terraform_remote_state.cart")
	g.Press(kb.Escape)
	g.Wait("#panel:empty")

	g.Until(`(document.querySelector(".canvas").focus(), true)`)
	g.Press(kb.ArrowRight + kb.ArrowRight)
	g.See(".stage [aria-live]", "cart-prod, workspace, 2 links in, 1 out")
	g.Press(kb.ArrowRight + " " + kb.Enter)
	g.See("#picked", "2 selected")
	g.Wait("#panel [data-pick]:checked")
	g.Press("f")
	g.See("h1", "checkout-prod")
	g.Click("#direction-downstream")
	g.Until(boxOf("web-prod") + " && !" + boxOf("cart-prod"))

	g.download("PNG")
	if width := browser.Eval[int](g.Browser, `createImageBitmap(window.saved).then((image) => image.width)`); width < 300 {
		t.Errorf("the PNG is %d pixels wide", width)
	}
}

func TestPromiseTextStaysTextInTheGraph(t *testing.T) {
	t.Parallel()
	const (
		name    = `<img src=x onerror=alert(1)>`
		project = `"],node[x="%2F</script><b>&amp;`
		tag     = `<svg onload=alert(2)>`
	)
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(hcpsim.Org{Name: "acme", Projects: []hcpsim.Project{{Name: project}}, Workspaces: []hcpsim.Workspace{
		{Name: name, Project: project, Tags: map[string]string{tag: tag}, Consumers: []string{"app"}},
		{Name: "app", Project: project, State: &hcpsim.State{Reads: []hcpsim.Read{{Workspace: tag, Name: "gone"}}}},
	}})
	g := openGraph(t, apptest.Start(t, apptest.Options{Sim: sim}), "?fold=project")

	g.clickBox(project)
	g.See("h1", project)
	g.clickBox(name)
	g.See("#panel h2", name)
	g.See("#panel .tag", tag+"="+tag)
	g.Click("#arrange summary")
	g.Choose("#color", "tag:"+tag)
	g.See("#legend", tag+"="+tag)
	g.Fill("#select", "img")
	g.ClickText(suggestion, name)
	g.See("h1", name)
	g.Until(lineOf("unread", name, "app"))
	if n := browser.Eval[int](g.Browser, `document.querySelectorAll("main img, main b, [onload], [onerror]").length`); n > 0 {
		t.Errorf("names became %d elements", n)
	}
}

func TestABoxIsWideEnoughForItsLabel(t *testing.T) {
	t.Parallel()
	g := openGraph(t, apptest.Start(t, apptest.Options{}), "")
	for _, query := range []string{"", "?fold=tag:team", "?fold=none", "?focus=auth-api-dev", "?focus=container-registry", "?focus=legacy-reports-prod"} {
		g.Go("/orgs/acme" + query)
		g.drawn()
		apptest.Equal(t, "labels cut short at "+query, browser.Eval[[]string](g.Browser, cy+`.nodes(".box").filter((n) => {
			const pen = document.createElement("canvas").getContext("2d");
			pen.font = ["font-weight", "font-size", "font-family"].map((name) => n.style(name)).join(" ");
			return pen.measureText(n.data("text")).width >= n.data("room");
		}).map((n) => n.data("label"))`))
	}
}
