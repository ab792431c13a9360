package api_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestAnIntentTakesSetsInSameTags(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "app", "web")
	for name, tag := range map[string]string{"net": "production", "app": "production", "web": "staging"} {
		sim.FlatTag(name, tag)
	}
	w := apptest.Start(t, apptest.Options{Sim: sim})
	plan := func(entry any) *apptest.Reply {
		return w.Post("~/plans", object{"intent": "grant", "producers": "name:net readers:0 managed:false", "consumers": "name:*", "same_tags": []any{entry}})
	}
	apptest.Equal(t, "consumers", plan([]string{"staging", "production"}).Want(http.StatusOK).Strings("steps.#.consumer"), sim.ID("app"))
	for _, bad := range []any{[]string{}, []string{""}, []int{1}, 1, nil} {
		plan(bad).Want(http.StatusUnprocessableEntity)
	}
}
