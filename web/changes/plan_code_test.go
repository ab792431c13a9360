package changes_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
)

func TestTheFullExportLacksAWorkspaceThatWasJustDeleted(t *testing.T) {
	t.Parallel()
	weir := apptest.Start(t, apptest.Options{})
	id := weir.Sim.ID("cart-dev")
	export := func() string { return string(weir.Get("~/export/terraform").Want(200).Body) }
	if !strings.Contains(export(), id) {
		t.Fatal("the export lacks a workspace that exists")
	}

	weir.Sim.Delete("cart-dev")

	if code := export(); strings.Contains(code, id) || strings.Contains(code, "could not list") {
		t.Errorf("the export holds the deleted workspace, or doubts its list: %.600s", code)
	}
}
