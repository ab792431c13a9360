package hcpsim_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-tfe"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// admitted sends count requests at once, and returns how many the limit let through.
func admitted(sim *hcpsim.Server, token string, count int) (n int) {
	for range count {
		if send(sim, token, "GET /ping", "").status != http.StatusTooManyRequests {
			n++
		}
	}
	return n
}

func TestRateLimitWindows(t *testing.T) {
	for window, want := range map[hcpsim.Window][]int{
		hcpsim.SlidingWindow: {10, 0, 10}, hcpsim.FixedWindow: {10, 10, 0}, hcpsim.TokenBucket: {10, 6, 4},
	} {
		synctest.Test(t, func(t *testing.T) {
			sim := hcpsim.New(hcpsim.Options{RateLimit: 10, Window: window})
			var got []int
			for _, pause := range []time.Duration{500, 600, 400} {
				time.Sleep(pause * time.Millisecond)
				got = append(got, admitted(sim, hcpsim.OwnerToken, 20))
			}
			equal(t, "admitted at 0.5, 1.1 and 1.5 s", got, want)
		})
	}
}

func TestA429SaysHowLongToWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := hcpsim.New(hcpsim.Options{RateLimit: 1, RetryAfter: true, Latency: 250 * time.Millisecond})
		headers := func(r reply) []string {
			return []string{r.header.Get("X-RateLimit-Limit"), r.header.Get("X-RateLimit-Remaining"), r.header.Get("X-RateLimit-Reset"), r.header.Get("Retry-After")}
		}
		equal(t, "a success", headers(get(sim, "/ping")), []string{"1", "0", "0.0", ""})
		refused := get(sim, "/ping")
		equal(t, "a refusal", headers(refused), []string{"1", "0", "0.750", "1"})
		equal(t, "its body", refused.Get("errors.0.[status,title]").Raw, `[429,"Too many requests"]`)
		equal(t, "counted", sim.RateLimited(), 1)
	})
}

func TestTheLimitIsTheUsersAndNotTheTokens(t *testing.T) {
	for _, separate := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			sim := hcpsim.New(hcpsim.Options{RateLimit: 5, SeparateTeamLimits: separate})
			spend := func(spec hcpsim.Token) int { return admitted(sim, sim.AddToken(spec), 4) }
			user, team := hcpsim.Token{User: "ci"}, hcpsim.Token{User: "ops", Kind: hcpsim.TeamToken}
			equal(t, "two of one user", spend(user)+spend(user), 5)
			equal(t, "two of one team have it each", spend(team)+spend(team) == 8, separate)
		})
	}
}

func TestGoTFEWaitsOutA429(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{RateLimit: 30})
	sim.Fail(hcpsim.ReadByName, 1, hcpsim.Status(http.StatusTooManyRequests))
	must(c.Workspaces.Read(t.Context(), "acme", "net"))
	equal(t, "attempts", sim.Count(hcpsim.ReadByName), 2)
}

func grant(ctx context.Context, sim *hcpsimtest.Sim, c *tfe.Client) error {
	return c.Workspaces.AddRemoteStateConsumers(ctx, sim.ID("net"), tfe.WorkspaceAddRemoteStateConsumersOptions{Workspaces: []*tfe.Workspace{{ID: sim.ID("app")}}})
}

func TestFaults(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		fault      hcpsim.Fault
		text       string
		carriedOut bool
	}{
		"status":               {hcpsim.Status(503), "service unavailable", false},
		"page":                 {hcpsim.HTMLPage(502), "502 Bad Gateway", false},
		"ignore":               {hcpsim.Ignore(), "", false},
		"drop":                 {hcpsim.Drop(), "EOF", false},
		"drop after the write": {hcpsim.AfterWrite(hcpsim.Drop()), "EOF", true},
		"headers":              {hcpsim.RateHeaders("many", "soon"), "", true},
	} {
		t.Run(name, func(t *testing.T) {
			sim, c := start(t, hcpsim.Options{})
			sim.Fail(hcpsim.AddConsumers.For("app"), hcpsim.Always, hcpsim.Status(http.StatusTeapot))
			sim.Fail(hcpsim.AddConsumers.For("net"), 1, tc.fault)
			if err := grant(t.Context(), sim, c); tc.text == "" {
				succeed(t, err)
			} else {
				failsWith(t, err, tc.text)
			}
			equal(t, "carried out", sim.MayRead("app", "net"), tc.carriedOut)
			succeed(t, grant(t.Context(), sim, c))
			equal(t, "carried out once the fault is spent", sim.MayRead("app", "net"), true)
		})
	}
}

func TestAHangEndsWhenItIsRemoved(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.Fail(hcpsim.Writes, hcpsim.Always, hcpsim.Hang())
	done := make(chan error)
	go func() { done <- grant(t.Context(), sim, c) }()
	select {
	case err := <-done:
		t.Fatalf("answered: %v", err)
	case <-time.After(50 * time.Millisecond):
	}
	sim.ClearFaults()
	<-done
	succeed(t, grant(t.Context(), sim, c))
}

func TestPauses(t *testing.T) {
	t.Parallel()
	before, after := (*hcpsim.Server).PauseBefore, (*hcpsim.Server).PauseAfter
	for name, tc := range map[string]struct {
		pause func(*hcpsim.Server, hcpsim.Pattern) *hcpsim.Pause
		end   func(*hcpsim.Pause)
		// Whether it has taken effect while held and in the end, and whether it is answered.
		want []bool
	}{
		"before, released": {before, (*hcpsim.Pause).Release, []bool{false, true, true}},
		"before, aborted":  {before, (*hcpsim.Pause).Abort, []bool{false, false, false}},
		"after, aborted":   {after, (*hcpsim.Pause).Abort, []bool{true, true, false}},
	} {
		sim, c := start(t, hcpsim.Options{})
		pause, done := tc.pause(sim.Server, hcpsim.AddConsumers), make(chan error)
		go func() { done <- grant(t.Context(), sim, c) }()
		hcpsimtest.Await(t, pause)
		held := sim.MayRead("app", "net")
		tc.end(pause)
		err := <-done
		equal(t, name, []bool{held, sim.MayRead("app", "net"), err == nil}, tc.want)
	}
}

func TestPatterns(t *testing.T) {
	sim := hcpsim.New(hcpsim.Options{})
	sim.AddWorkspaces("net", "app")
	get(sim, "/workspaces/"+sim.ID("net"))
	get(sim, consumersPath(sim.ID("net"))+"?page[number]=2")
	send(sim, "", "PATCH /workspaces/"+sim.ID("app"), "")
	for pattern, want := range map[hcpsim.Pattern]int{
		hcpsim.Everything: 3, hcpsim.Writes: 1, hcpsim.ReadWorkspace: 1, hcpsim.ReadWorkspace.For("app"): 0,
		"/workspaces/*": 2, "GET /workspaces/{net}**": 2, "GET|PATCH /api/v2/workspaces/{app}": 1, "?page[number]=2": 1,
	} {
		equal(t, string(pattern), sim.Count(pattern), want)
	}
}
