package bench

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/go-tfe"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const (
	grantCount = 6000
	floor      = 2020 * time.Second / rateLimit
)

var grantsOnly = []string{"WEIR_READ_STATE=false", "WEIR_READ_TRIGGERS=false"}

func twoThousand() hcpsim.Org {
	return hcpsim.Generate(hcpsim.Spec{Seed: 1, Workspaces: 2000, Grants: grantCount, Reads: grantCount})
}

// BenchmarkFirstSync runs its three contestants side by side, each against a simulator of its own.
func BenchmarkFirstSync(b *testing.B) {
	org := twoThousand()
	plainSim, plain := simulate(b, limited, org), make(chan time.Duration, 1)
	go func() {
		plain <- timed(func() {
			if n, err := plainLoop(b.Context(), plainSim); err != nil || n != grantCount {
				b.Errorf("the plain loop found %d grants: %v", n, err)
			}
		})
	}()
	alone := start(b, limited, org, grantsOnly...)
	shared := start(b, limited, org, grantsOnly...)
	go spendHalf(b.Context(), shared.Sim)

	took, requests, refused := alone.awaitSync(), alone.Sim.Count(hcpsim.Everything), alone.Sim.RateLimited()
	const work = "First sync of grants: 2,000 workspaces, 30 requests/s, 50 ms replies"
	report(work, "≤ 1.2 × the floor of 67 s", took <= floor*12/10 && alone.grants() == grantCount,
		"%.1f s, %.2f ×; %d requests", took.Seconds(), took.Seconds()/floor.Seconds(), requests)
	report("The same, requests refused", "< 1%", refused*100 < requests, "%d", refused)

	sharedTook, loop := shared.awaitSync(), <-plain
	report("The same, against a plain go-tfe loop", "≥ 2.5 × faster", loop >= took*25/10,
		"%.1f × (%.0f s, %d requests)", loop.Seconds()/took.Seconds(), loop.Seconds(), plainSim.Count(hcpsim.Everything))
	report("The same while another client spends half the limit", "finishes, nothing lost", shared.grants() == grantCount,
		"%.0f s, %d of %d grants", sharedTook.Seconds(), shared.grants(), grantCount)
}

func (r *rig) grants() int64 { return r.Get("~/edges?kind=grant&limit=1").JSON("total").Int() }

// plainLoop is what one would write first: list 20 a page, then read each workspace and its consumers.
func plainLoop(ctx context.Context, sim *hcpsimtest.Sim) (grants int, err error) {
	client, err := tfe.NewClient(&tfe.Config{Address: sim.URL, Token: sim.Token})
	if err != nil {
		return 0, err
	}
	for page := 1; page != 0; {
		list, err := client.Workspaces.List(ctx, "acme", &tfe.WorkspaceListOptions{ListOptions: tfe.ListOptions{PageNumber: page}})
		if err != nil {
			return 0, err
		}
		for _, w := range list.Items {
			if _, err := client.Workspaces.ReadByID(ctx, w.ID); err != nil {
				return 0, err
			}
			for page := 1; page != 0; {
				options := &tfe.RemoteStateConsumersListOptions{ListOptions: tfe.ListOptions{PageNumber: page}}
				consumers, err := client.Workspaces.ListRemoteStateConsumers(ctx, w.ID, options)
				if err != nil {
					return 0, err
				}
				grants, page = grants+len(consumers.Items), consumers.NextPage
			}
		}
		page = list.NextPage
	}
	return grants, nil
}

// spendHalf sends half the limit as the same user, and never backs off.
func spendHalf(ctx context.Context, sim *hcpsimtest.Sim) {
	for tick := time.Tick(2 * time.Second / rateLimit); ctx.Err() == nil; <-tick {
		go send(ctx, http.MethodGet, sim.URL+"/api/v2/organizations/acme", nil, "Authorization", "Bearer "+sim.Token)
	}
}

func send(ctx context.Context, method, url string, body []byte, header, value string) {
	req, _ := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	req.Header.Set(header, value)
	if resp, err := http.DefaultClient.Do(req); err == nil {
		resp.Body.Close()
	}
}

func BenchmarkDuringASync(b *testing.B) {
	// The browser has shown a page before Weir starts, so its own start is not timed.
	free := httptest.NewServer(nil)
	tab := browser.Start(b, free.URL)
	tab.Go("/")
	free.Close()
	org := twoThousand()
	monorepo := inRepository(org, 40)
	r := start(b, limited, org, "WEIR_LISTEN="+free.Listener.Addr().String())
	apptest.Eventually(b, "the organization", func() bool { return r.Get("~").Status == http.StatusOK })
	tab.SignIn(r.Token)
	awaitDrawing(tab)
	shown := time.Since(r.started)
	report("First workspaces on screen, from starting Weir, sign-in included", "≤ 2 s", shown <= 2*time.Second, "%.1f s", shown.Seconds())
	tab.Go("/healthz")

	apptest.Eventually(b, "the list", func() bool { return r.Get("~").JSON("listed_at").String() != "" })
	grants := sample(40, func(i int) {
		if step := r.Put("~/workspaces/"+r.name(2*i+1)+"/consumers/"+r.name(2*i+2), nil).Want(200).JSON("steps.0"); step.Get("status").String() != "applied" {
			b.Fatalf("the grant is %s", step)
		}
	})
	report("A grant, confirmed, during that sync", "p95 ≤ 1 s", p95(grants) <= time.Second, "p95 %s of %d", ms(p95(grants)), len(grants))

	deliveries := sample(20, func(i int) {
		producer, consumer := r.name(2*i+101), r.name(2*i+102)
		r.Sim.SetReads(consumer, producer)
		r.announceRun(b, consumer)
		apptest.Eventually(b, "the read", func() bool {
			return r.Get("~/workspaces/" + producer + "/consumers/" + consumer).JSON("read_seen").Bool()
		})
	})
	slowest := slices.Max(deliveries)
	report("From a signed `run:completed` to its new read, during that sync", "≤ 2 s", slowest <= 2*time.Second, "slowest %s of %d", ms(slowest), len(deliveries))
	r.checkRunsInTurn(b, monorepo)
	if r.Get("~").JSON("sync.state").String() != "running" {
		b.Error("the sync ended before the measurements did")
	}
}

// announceRun sends the webhook of a run that has applied.
func (r *rig) announceRun(b *testing.B, workspace string) {
	payload := fmt.Appendf(nil, `{"payload_version":1,"organization_name":"acme","workspace_id":%q,"workspace_name":%q,`+
		`"notifications":[{"trigger":"run:completed","run_status":"applied"}]}`, r.Sim.ID(workspace), workspace)
	send(b.Context(), http.MethodPost, r.URL+"/webhooks/hcp", payload, "X-TFE-Notification-Signature", hcpsim.Sign(webhookSecret, payload))
}
