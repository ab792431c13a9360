package e2e_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const lockWon = "this server talks to the upstream API"

func replicaSim(t *testing.T) *hcpsimtest.Sim {
	return apptest.SimWith(t, hcpsim.Options{}, "net", "app", "web")
}

// replicaOf starts a second process on the database of one that holds the lock.
func replicaOf(t *testing.T, holder *apptest.Process, env ...string) *apptest.Process {
	apptest.Eventually(t, "the first server to win the lock", func() bool { return strings.Contains(holder.Logs(), lockWon) })
	return apptest.Exec(t, apptest.Options{Sim: holder.Sim, DatabaseURL: holder.DatabaseURL, NoWait: true}, env...)
}

func TestReplicasReadEachOthersWritesAtOnce(t *testing.T) {
	t.Parallel()
	holder := apptest.Exec(t, apptest.Options{Sim: replicaSim(t)})
	other := replicaOf(t, holder)
	const pair = "~/workspaces/net/consumers/app"

	for _, p := range [][2]*apptest.Process{{holder, other}, {other, holder}, {holder, other}, {other, holder}} {
		writer, reader := p[0], p[1]
		for _, method := range []string{http.MethodPut, http.MethodDelete} {
			// The reader's cached graph is as fresh as it can be, and wrong a moment later.
			reader.Get(pair)
			writer.Do(method, pair, nil).Want(http.StatusOK)
			if allowed := reader.Get(pair).JSON("allowed").Bool(); allowed != (method == http.MethodPut) {
				t.Errorf("after a %s the other replica says allowed: %v", method, allowed)
			}
		}
	}

	if writes := holder.Sim.Count(hcpsim.Writes); writes != 8 {
		t.Errorf("8 changes made %d writes", writes)
	}
	if metrics := other.Get("/metrics").Want(http.StatusOK).Body; strings.Contains(string(metrics), "weir_upstream_requests_total{") {
		t.Error("the replica without the lock called upstream")
	}
}

func TestReplicaFinishesTheSyncOfOneThatWasKilled(t *testing.T) {
	t.Parallel()
	const (
		workspaces, grants = 80, 120
		// inFlight is how many reads one queue runs at once.
		inFlight = 8
		// Two servers at this share would be over the limit, and one is under it even when a stall bunches its requests.
		share = "WEIR_RATE_SHARE=0.6"
	)
	sim := hcpsimtest.Start(t, hcpsim.Options{RateLimit: 100, Latency: 20 * time.Millisecond})
	sim.Load(hcpsim.Generate(hcpsim.Spec{Seed: 1, Workspaces: workspaces, Grants: grants, Reads: 40}))
	list := sim.PauseBefore(hcpsim.ListWorkspaces)
	holder := apptest.Exec(t, apptest.Options{Sim: sim, NoWait: true}, share, "WEIR_UPSTREAM_TIMEOUT=2m")
	other := replicaOf(t, holder, share)
	killed := make(chan struct{})
	kill := hcpsim.Once(func() { holder.Kill(); close(killed) })
	sim.Before(hcpsim.ListConsumers, func(r hcpsim.Request) {
		if sim.Count(hcpsim.ListConsumers) >= workspaces/2 {
			kill(r)
		}
	})
	list.Release()

	apptest.Eventually(t, "the other to win the lock", func() bool { return strings.Contains(other.Logs(), lockWon) })
	<-killed
	other.AwaitSync()

	if got := other.Get("~/edges?kind=grant").JSON("total").Int(); got != grants {
		t.Errorf("%d grants, want %d", got, grants)
	}
	if known := other.Get("~/workspaces").JSON("items.#(grants_known==true)#|#(reads_known==true)#|#").Int(); known != workspaces {
		t.Errorf("%d of %d workspaces were read", known, workspaces)
	}
	for _, queue := range [][]hcpsim.Pattern{{hcpsim.ListConsumers, hcpsim.ListTriggers}, {hcpsim.DownloadState}} {
		requests, distinct := 0, map[string]bool{}
		for _, pattern := range queue {
			for _, r := range sim.Requests(pattern) {
				requests++
				distinct[r.Path+"?"+r.RawQuery] = true
			}
		}
		if requests == 0 || requests-len(distinct) > inFlight {
			t.Errorf("%q: %d requests for %d reads", queue, requests, len(distinct))
		}
	}
	if lists, refused := sim.Count(hcpsim.ListWorkspaces), sim.RateLimited(); lists != 1 || refused != 0 {
		t.Errorf("%d walks of the list and %d requests over the limit, want 1 and 0", lists, refused)
	}
}

func TestReplicaWithoutTheLockTakesDeliveries(t *testing.T) {
	t.Parallel()
	holder := apptest.Exec(t, apptest.Options{Sim: replicaSim(t)})
	other := replicaOf(t, holder)
	holder.Sim.AddNotification("app", hcpsim.Notification{
		URL: other.URL + "/webhooks/hcp", Token: holder.Get("~/webhooks").JSON("secret").String(), Enabled: true, Triggers: []string{"run:completed"},
	})
	holder.Sim.SetReads("app", "net")

	if d := holder.Sim.FinishRun("app")[0]; !d.Succeeded() {
		t.Fatalf("the delivery got %d: %s", d.Status, d.Reply)
	}

	apptest.Eventually(t, "the read to show", func() bool { return other.Get("~/edges?kind=read").JSON("total").Int() == 1 })
}
