package expiry_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

type object = map[string]any

func wantEnd(t *testing.T, w *apptest.Weir, want string) {
	t.Helper()
	if answer := w.Get(pair); answer.JSON("via").String() != "grant" || answer.JSON("expires_at").String() != want {
		t.Fatalf("want a grant that ends at %q: %s", want, answer.Body)
	}
}

func undo(w *apptest.Weir, change *apptest.Reply) *apptest.Reply {
	return w.Post("~/changes/"+change.Want(http.StatusOK).JSON("id").String()+"/undo?acknowledge=widens", nil)
}

func TestAnEndDateChangesOnlyWhenAskedAndThatCanBeUndone(t *testing.T) {
	t.Parallel()
	w, _ := start(t, nil)
	first, second := inDays(7), inDays(9)
	grant := func(end string) *apptest.Reply {
		return w.Post("~/changes", object{"steps": []object{{"action": "grant", "producer": "net", "consumer": "app", "expires_at": end}}})
	}
	w.Put(pair, nil).Want(http.StatusOK)
	dating := grant(first)
	apptest.Equal(t, "a step that only sets the date", dating.Strings("steps.#.status"), "applied")
	apptest.Equal(t, "a step with no date", w.Put(pair, nil).Strings("steps.#.status"), "unchanged")
	wantEnd(t, w, first)

	for end, want := range map[string]string{second: second, "never": ""} {
		change := grant(end)
		wantEnd(t, w, want)
		says(t, string(undo(w, dating).Want(http.StatusConflict).Body), "end date of app on net has since been changed")
		undo(w, change).Want(http.StatusOK)
		wantEnd(t, w, first)
	}
	undo(w, dating).Want(http.StatusOK)
	wantEnd(t, w, "")
}

func TestAnUndoBringsAGrantBackWithItsEndAndItsRule(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(*apptest.Weir) *apptest.Reply{
		"a revoke": func(w *apptest.Weir) *apptest.Reply { return w.Delete(pair) },
		"a new list": func(w *apptest.Weir) *apptest.Reply {
			return w.Patch("~/workspaces/net/sharing", object{"consumers": []string{"web"}})
		},
		"global sharing": func(w *apptest.Weir) *apptest.Reply {
			return w.Patch("~/workspaces/net/sharing?acknowledge=widens", object{"sharing": "global"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, _ := start(t, nil)
			w.Put("~/rules", "share \"apps\" {\nproducers { names = [\"net\"] }\nconsumers { names = [\"app\"] }\napply = \"auto\"\n}\n").Want(http.StatusOK)
			apptest.Eventually(t, "the rule's grant", func() bool { return w.Get("~/changes?status=applied").JSON("total").Int() == 1 })
			end := inDays(7)
			w.Put(pair+"?expires_at="+end, nil).Want(http.StatusOK)

			undo(w, remove(w)).Want(http.StatusOK)

			wantEnd(t, w, end)
			apptest.Equal(t, "the rules of the grants", w.Get("~/edges?kind=grant").Strings("items.#.rule"), "apps")
		})
	}
}

func TestAnEndDateOutlastsBroadSharing(t *testing.T) {
	t.Parallel()
	w, _ := start(t, nil)
	end := inDays(7)
	w.Put(pair+"?expires_at="+end, nil).Want(http.StatusOK)
	share := func(body object) {
		w.Patch("~/workspaces/net/sharing?acknowledge=widens,reads_unknown,visibility_unknown", body).Want(http.StatusOK)
	}
	shareOutside := func(mode hcpsim.Sharing) {
		w.Sim.SetSharing("net", mode)
		w.Sync()
	}
	const passWhileDormant = `UPDATE dormant_grants SET expires_at = now(), remind_at = NULL`

	shareOutside(hcpsim.Global)
	shareOutside(hcpsim.Explicit)
	wantEnd(t, w, end)

	share(object{"sharing": "global"})
	share(object{"sharing": "explicit", "consumers": []string{"app"}})
	wantEnd(t, w, end)

	// Whoever names the consumer after its end grants it anew.
	share(object{"sharing": "global"})
	pgtest.Exec(t, w.DatabaseURL, passWhileDormant)
	share(object{"sharing": "explicit", "consumers": []string{"app"}})
	wantEnd(t, w, "")

	w.Put(pair+"?expires_at="+end, nil).Want(http.StatusOK)
	shareOutside(hcpsim.Global)
	pgtest.Exec(t, w.DatabaseURL, passWhileDormant)
	shareOutside(hcpsim.Explicit)
	apptest.Eventually(t, "the revived grant has ended", func() bool { return len(w.Sim.Consumers("net")) == 0 })
}

func TestAnUndoDoesNotBringBackAGrantWhoseEndHasPassed(t *testing.T) {
	t.Parallel()
	w, _ := start(t, nil)
	w.Put(pair+"?expires_at="+inDays(1), nil).Want(http.StatusOK)
	pass(t, w, 2)
	apptest.Eventually(t, "the grant has ended", func() bool { return w.Get("~/changes?status=applied").JSON("total").Int() == 2 })

	says(t, string(undo(w, w.AwaitChange(w.Get("~/changes").JSON("items.0.id").String())).Want(http.StatusConflict).Body), "which has passed")
	apptest.Equal(t, "the consumers upstream", w.Sim.Consumers("net"))
}

func TestAChangeThatLayThroughALongOutageGoesBackToAPerson(t *testing.T) {
	t.Parallel()
	for idle, want := range map[string]string{"1 minute": "applied", "1 day": "failed"} {
		t.Run(idle, func(t *testing.T) {
			t.Parallel()
			w, o := start(t, nil)
			id := w.Put(pair+"?propose=true&reason=Reports", nil).Want(http.StatusAccepted).JSON("id").String()
			w.Stop()
			// This is what a dump holds of a change that had just been queued.
			pgtest.Exec(t, w.DatabaseURL, `UPDATE changes SET status = 'queued', accepted = nextval('tickets')`)
			pgtest.Exec(t, w.DatabaseURL, `UPDATE steps SET due_at = now() - $1::text::interval`, idle)

			change := apptest.Start(t, o).AwaitChange(id)

			apptest.Equal(t, "the status", []string{change.JSON("status").String()}, want)
			if want == "failed" {
				says(t, string(change.Body), "restored backup")
				apptest.Equal(t, "the consumers upstream", w.Sim.Consumers("net"))
			}
		})
	}
}
