package e2e_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

func wantInReply(t *testing.T, reply *apptest.Reply, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(reply.Want(http.StatusOK).Body), part) {
			t.Errorf("the reply does not say %q", part)
		}
	}
}

func TestShutdownFinishesWhatIsUnderWayAndHandsOver(t *testing.T) {
	t.Parallel()
	holder := apptest.Exec(t, apptest.Options{Sim: replicaSim(t)})
	other := replicaOf(t, holder)
	request, _ := http.NewRequest(http.MethodGet, holder.URL+"/orgs/acme/live", nil)
	request.Header.Set("Authorization", "Bearer "+holder.Token)
	stream, err := http.DefaultClient.Do(request)
	if err != nil || stream.StatusCode != http.StatusOK {
		t.Fatalf("open the event stream: %v, %v", stream, err)
	}
	defer stream.Body.Close()
	write := holder.Sim.PauseBefore(hcpsim.AddConsumers)
	answered, stopped := make(chan *apptest.Reply, 1), make(chan struct{})
	go func() {
		reply, _ := holder.Try(http.MethodPut, "~/workspaces/net/consumers/app", nil)
		answered <- reply
	}()
	hcpsimtest.Await(t, write)

	go func() { holder.Stop(); close(stopped) }()
	if _, err := io.Copy(io.Discard, stream.Body); err != nil {
		t.Errorf("the event stream broke instead of ending: %v", err)
	}
	write.Release()
	<-stopped

	if reply := <-answered; reply == nil || reply.JSON("status").String() != "applied" {
		t.Errorf("the grant under way was answered with %+v", reply)
	}
	if code := holder.ExitCode(); code != 0 || strings.Contains(holder.Logs(), `"level":"ERROR"`) {
		t.Errorf("exit code %d, or an error in the log", code)
	}
	other.Put("~/workspaces/net/consumers/web", nil)
	apptest.Eventually(t, "the other to grant", func() bool { return slices.Equal(other.Sim.Consumers("net"), []string{"app", "web"}) })
}

func TestWeirRecoversFromAPostgresRestart(t *testing.T) {
	t.Parallel()
	postgres := pgtest.Private(t)
	w := apptest.Exec(t, apptest.Options{Sim: replicaSim(t), DatabaseURL: postgres.URL})
	w.Put("~/webhooks?select=name:*", nil).Want(http.StatusAccepted)
	apptest.Eventually(t, "the webhook", func() bool { return w.Get("~/webhooks").JSON("covered").Int() == 3 })
	write := w.Sim.PauseAfter(hcpsim.AddConsumers)
	go func() { _, _ = w.Try(http.MethodPut, "~/workspaces/net/consumers/app", nil) }()
	hcpsimtest.Await(t, write)

	postgres.Stop()
	write.Release()
	w.Get("/healthz").Want(http.StatusOK)
	w.Get("/readyz").Want(http.StatusServiceUnavailable)
	wantInReply(t, w.Get("/metrics"), "weir_database_up 0")
	if d := w.Sim.FinishRun("web")[0]; d.Status < http.StatusInternalServerError {
		t.Errorf("a delivery that could not be stored got %d", d.Status)
	}

	postgres.Start()
	apptest.Eventually(t, "the interrupted grant to be applied", func() bool {
		return slices.Equal(w.Get("~/changes").Strings("items.#.status"), []string{"applied"})
	})
	w.Get("/readyz").Want(http.StatusOK)
	w.Sim.Grant("net", "web")
	w.Sync()
	if got := w.Get("~/events").Strings(`items.#(action=="grant_added")#.source`); !slices.Equal(got, []string{"outside", "weir"}) {
		t.Errorf("the grants' sources are %v", got)
	}
}

func TestPagesAnswerAndShowTheirAgeWhileUpstreamIsDown(t *testing.T) {
	t.Parallel()
	sim := replicaSim(t)
	sim.Grant("net", "app")
	first := apptest.Exec(t, apptest.Options{Sim: sim})
	listedAt := first.Get("~").JSON("listed_at").String()

	mend := sim.Fail(hcpsim.Everything, hcpsim.Always, hcpsim.HTMLPage(http.StatusServiceUnavailable))
	first.Post("~/sync", nil).Want(http.StatusAccepted)
	apptest.Eventually(t, "the sync to fail", func() bool { return first.Get("~").JSON("sync.state").String() == "failing" })

	// One that starts during the outage serves too.
	for _, w := range []*apptest.Process{first, replicaOf(t, first)} {
		w.Get("/readyz").Want(http.StatusOK)
		wantInReply(t, w.Get("~"), listedAt, "answered 503")
		wantInReply(t, w.Get("~/workspaces/net/consumers/app"), `"allowed":true`)
		wantInReply(t, w.Get("/metrics"), `weir_sync_failing{org="acme"} 1`)
		for _, page := range []string{"", "/workspaces", "/workspaces/net"} {
			wantInReply(t, w.Get("/orgs/acme"+page), "Sync is failing.", "Last fetched")
		}
	}

	mend()
	first.AwaitSync()
	if first.Get("~").JSON("listed_at").String() == listedAt {
		t.Error("the list was not read again")
	}
}
