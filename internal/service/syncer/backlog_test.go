package syncer_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestAPersonsRefreshGoesAheadOfWebhooks(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "net")
	sim.AddNumbered("app", 40)
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: noTriggers})

	// The webhooks' fetches are held until the person's request is stored behind them.
	held := make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	sim.Before(hcpsim.ReadWorkspace, func(hcpsim.Request) { <-held })
	sim.ResetRequests()
	holds(t, w, `INSERT INTO refreshes (org, target, wanted) SELECT org, id, nextval('tickets') FROM workspaces WHERE name <> 'net' RETURNING true`)
	answered := make(chan bool, 1)
	go func() {
		reply, err := w.Try(http.MethodPost, "~/workspaces/net/refresh", nil)
		answered <- err == nil && reply.Status == http.StatusOK
	}()
	apptest.Eventually(t, "the request to be stored", func() bool { return holds(t, w, `SELECT EXISTS (SELECT FROM refreshes WHERE target = 'net')`) })
	release()
	if !<-answered {
		t.Fatal("the refresh failed")
	}

	fetches := slices.DeleteFunc(sim.Requests(hcpsim.Everything), func(r hcpsim.Request) bool { return strings.Contains(r.Path, "/relationships/") })
	place := slices.IndexFunc(fetches, func(r hcpsim.Request) bool { return strings.HasSuffix(r.Path, "/workspaces/net") })
	if place < 0 || place >= 30 {
		t.Errorf("the person's fetch came after %d of the webhooks' 40", place)
	}
}
