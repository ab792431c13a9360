package snapshot_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/snapshot"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const day = 24 * time.Hour

type outputs = map[string]any

// staleLines gives "app [id] 3d" for what is certain, and adds the reason for what is not.
func staleLines(t *testing.T, snap *snapshot.Snapshot) (lines []string) {
	t.Helper()
	fetched(t, snap, snapshot.All(snapshot.Code))
	if err := snap.FetchStale(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	view := fetched(t, snap)
	for _, s := range view.Stale(view.Workspaces()) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %v %dd %s", s.Consumer.Name, s.Outputs, time.Since(s.ChangedAt)/day, s.Why)))
	}
	return lines
}

// changedNet has net change id, and not cidr, 3 days ago. app planned before that.
func changedNet(t *testing.T, options hcpsim.Options, uses ...string) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, options)
	sim.AddProducer("net", 9*day, outputs{"id": 1, "cidr": "a", "secret": hcpsim.Sensitive{Value: "old"}})
	sim.AddConsumer("app", 5*day, uses...)
	sim.SetState("net", hcpsim.State{Age: 3 * day, Outputs: outputs{"id": 2, "cidr": "a", "secret": hcpsim.Sensitive{Value: "new"}}})
	return sim
}

func wantOneLine(t *testing.T, lines []string, start string, parts ...string) {
	t.Helper()
	if len(lines) != 1 || !strings.HasPrefix(lines[0], start) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(lines[0], part) }) {
		t.Errorf("got %q, want one line that starts with %q and holds %q", lines, start, parts)
	}
}

func TestStaleCostsRequestsOnlyForAReaderThatIsBehind(t *testing.T) {
	t.Parallel()
	for _, options := range []hcpsim.Options{{}, {OldestStateFirst: true}} {
		sim := changedNet(t, options, "net.id")
		sim.AddConsumer("other", 5*day, "net.cidr")
		sim.AddProducer("dns", 9*day, outputs{"zone": "z"})
		sim.AddConsumer("web", day, "dns.zone", "net.id")
		snap := take(t, sim)
		fetched(t, snap, snapshot.All(snapshot.Code))
		sim.ResetRequests()
		apptest.Equal(t, "stale", staleLines(t, snap), "app [id] 3d")
		apptest.Equal(t, "asked again", staleLines(t, snap), "app [id] 3d")
		if requests := sim.Requests(hcpsim.Everything); len(requests) != 3 {
			t.Errorf("want the list and two states' outputs, got %v", requests)
		}
	}
}

func TestMaskedSecretsNeverCompareAsEqual(t *testing.T) {
	t.Parallel()
	sim := changedNet(t, hcpsim.Options{}, "net.secret")
	wantOneLine(t, staleLines(t, take(t, sim)), "app [secret] 3d", "hides the values")
	if n := sim.Count("GET /state-version-outputs/*"); n > 0 {
		t.Errorf("%d calls of the route that reveals sensitive values", n)
	}
	sim.Configure(func(o *hcpsim.Options) { o.UnmaskedOutputs = true })
	apptest.Equal(t, "where upstream shows them", staleLines(t, take(t, sim)), "app [secret] 3d")

	sim.Configure(func(o *hcpsim.Options) { o.UnmaskedOutputs = false })
	sim.AddRun("app", hcpsim.RunRequest{}, "planned_and_finished", day)
	apptest.Equal(t, "after a run that found no change", staleLines(t, take(t, sim)))
}

func TestWhatCannotBeComparedMayBeStaleWithTheReason(t *testing.T) {
	t.Parallel()
	for reason, spoil := range map[string]func(*hcpsimtest.Sim){
		"still processing": func(sim *hcpsimtest.Sim) { sim.Configure(func(o *hcpsim.Options) { o.UnprocessedSummaries = true }) },
		"is gone":          func(sim *hcpsimtest.Sim) { sim.DropEarlierStates("net") },
		"permission to read state": func(sim *hcpsimtest.Sim) {
			sim.Token = sim.AddToken(hcpsim.Token{Read: []string{"net"}, Admin: []string{"app"}})
		},
		"500": func(sim *hcpsimtest.Sim) {
			sim.Fail("GET /state-versions/*/outputs", hcpsim.Always, hcpsim.Status(http.StatusInternalServerError))
		},
		"not the JSON:API document": func(sim *hcpsimtest.Sim) {
			sim.Fail("GET /state-versions/*/outputs", hcpsim.Always, hcpsim.Body(http.StatusOK, `{"data":[{"attributes":{"value":"`+hcpsim.Canary))
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			// Its output did not change, so only the doubt can list it.
			sim := changedNet(t, hcpsim.Options{}, "net.cidr")
			spoil(sim)
			snap := take(t, sim)
			lines := staleLines(t, snap)
			wantOneLine(t, lines, "app [] ", "could not compare the outputs of net", reason)
			if strings.Contains(fmt.Sprint(lines), hcpsim.Canary) {
				t.Errorf("the reason quotes a value: %q", lines)
			}
			sim.ResetRequests()
			staleLines(t, snap)
			if n := sim.Count(hcpsim.Everything); n > 0 {
				t.Errorf("asking again took %d requests", n)
			}
		})
	}
}

func TestACommandWaitsForTheOutputsOfAStateThatWasJustWritten(t *testing.T) {
	t.Parallel()
	sim := changedNet(t, hcpsim.Options{}, "net.cidr")
	sim.ApplyOutputs("net", outputs{"id": 3})
	snap := take(t, sim)
	fetched(t, snap, snapshot.All(snapshot.Code))
	sim.Configure(func(o *hcpsim.Options) { o.UnprocessedSummaries = true })
	sim.After("GET /state-versions", func(hcpsim.Request) { sim.Configure(func(o *hcpsim.Options) { o.UnprocessedSummaries = false }) })
	apptest.Equal(t, "stale", staleLines(t, snap))
}

func TestOnlyAWholeRunThatSucceededCounts(t *testing.T) {
	t.Parallel()
	type run struct {
		request hcpsim.RunRequest
		status  string
	}
	noChange, failed := run{status: "planned_and_finished"}, run{status: "errored"}
	for name, c := range map[string]struct {
		since []run
		stale bool
		lists int
	}{
		"no change":               {[]run{noChange}, false, 0},
		"speculative":             {[]run{{hcpsim.RunRequest{Speculative: true}, "planned_and_finished"}}, true, 0},
		"refresh-only":            {[]run{{hcpsim.RunRequest{RefreshOnly: true}, "applied"}}, true, 1},
		"targeted":                {[]run{{hcpsim.RunRequest{Targets: []string{"a.b"}}, "applied"}}, true, 1},
		"discarded":               {[]run{{status: "discarded"}}, true, 1},
		"waiting":                 {[]run{{status: "planned"}}, true, 1},
		"no change, then failure": {[]run{noChange, failed}, false, 1},
		"destroyed, then failure": {[]run{{hcpsim.RunRequest{Destroy: true}, "applied"}, failed}, false, 1},
	} {
		sim := changedNet(t, hcpsim.Options{}, "net.id")
		// The list is not worth asking for a consumer that is current by the run that wrote its state.
		sim.AddConsumer("other", 5*day, "net.cidr")
		sim.AddRun("other", hcpsim.RunRequest{}, "errored", day)
		for i, r := range c.since {
			sim.AddRun("app", r.request, r.status, 2*day-time.Duration(i)*time.Hour)
		}
		var want []string
		if c.stale {
			want = []string{"app [id] 3d"}
		}
		apptest.Equal(t, name, staleLines(t, take(t, sim)), want...)
		if n := sim.Count(hcpsim.ListRuns); n != c.lists {
			t.Errorf("%s: %d run lists, want %d", name, n, c.lists)
		}
	}
}

func TestARefusedRunListLeavesADoubt(t *testing.T) {
	t.Parallel()
	sim := changedNet(t, hcpsim.Options{}, "net.id")
	sim.AddRun("app", hcpsim.RunRequest{}, "errored", day)
	sim.Fail(hcpsim.ListRuns, hcpsim.Always, hcpsim.TooManyRequests("50"))
	wantOneLine(t, staleLines(t, take(t, sim)), "app [id] 3d", "could not tell when it last ran")
}

func TestALongHistoryIsHalvedAndNotWalked(t *testing.T) {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.AddProducer("net", 300*day, outputs{"id": 1})
	sim.AddConsumer("app", 299*day, "net.id")
	for age := 250; age > 0; age-- {
		sim.SetState("net", hcpsim.State{Age: time.Duration(age) * day, Outputs: outputs{"id": 1 + min(1, 77/age)}})
	}
	apptest.Equal(t, "stale", staleLines(t, take(t, sim)), "app [id] 77d")
	if n := sim.Count("GET /state-versions/*/outputs"); n > 10 {
		t.Errorf("%d requests for outputs", n)
	}
}

func TestARollbackLeavesNobodyStale(t *testing.T) {
	t.Parallel()
	sim := changedNet(t, hcpsim.Options{}, "net.id")
	sim.AddConsumer("caught-up", day, "net.id")
	snap := take(t, sim)
	apptest.Equal(t, "before", staleLines(t, snap), "app [id] 3d")
	sim.ApplyOutputs("net", outputs{"id": 1})
	if err := snap.Refetch(t.Context(), sim.ID("net")); err != nil {
		t.Fatal(err)
	}
	sim.ResetRequests()
	apptest.Equal(t, "followed", staleLines(t, snap), "caught-up [id] 0d")
	if n := sim.Count(hcpsim.Everything); n > 4 {
		t.Errorf("%d requests", n)
	}
	apptest.Equal(t, "afresh", staleLines(t, take(t, sim)), "caught-up [id] 0d")
}

// A new snapshot compares with what each consumer saw, and must be exact. One that follows along, as a server does,
// may keep a consumer stale whose output came back to its value by way of a third. It must miss none.
func TestStaleMatchesAModel(t *testing.T) {
	t.Parallel()
	names := []string{"a", "b", "c"}
	for seed := range uint64(8) {
		random, sim := rand.New(rand.NewPCG(seed, 26)), hcpsimtest.Start(t, hcpsim.Options{})
		current, seen, touched := outputs{"a": 0, "b": 0, "c": 0}, map[string]any{}, map[string]bool{}
		sim.AddProducer("net", 100*day, current)
		for _, name := range names {
			sim.AddConsumer(name, 99*day, "net."+name)
			seen[name] = 0
		}
		following := take(t, sim)
		for age := 60 * day; age > 30*day; age -= day {
			name, ran := names[random.IntN(len(names))], "net"
			switch random.IntN(4) {
			case 0:
				status := "planned_and_finished"
				if seen[name] != current[name] {
					status = "applied"
					sim.SetState(name, hcpsim.State{Age: age})
				}
				sim.AddRun(name, hcpsim.RunRequest{}, status, age)
				seen[name], touched[name], ran = current[name], false, name
			case 1:
				sim.AddRun(name, hcpsim.RunRequest{}, "errored", age)
				ran = name
			default:
				next := maps.Clone(current)
				next[name] = random.IntN(4)
				if next[name] == 3 {
					delete(next, name)
				}
				touched[name], current = touched[name] || next[name] != current[name], next
				sim.SetState("net", hcpsim.State{Age: age, Outputs: current})
			}
			if err := following.Refetch(t.Context(), sim.ID(ran)); err != nil {
				t.Fatal(err)
			}
			if random.IntN(3) == 0 {
				continue
			}
			followed, afresh := staleLines(t, following), staleLines(t, take(t, sim))
			for _, name := range names {
				listed := func(line string) bool {
					return strings.HasPrefix(line, name+" ["+name+"]") && strings.HasSuffix(line, "d")
				}
				stale, kept := seen[name] != current[name], slices.ContainsFunc(followed, listed)
				if slices.ContainsFunc(afresh, listed) != stale || stale && !kept || kept && !touched[name] {
					t.Fatalf("seed %d, %v ago: %s saw %v of %v. Afresh: %q. Followed: %q", seed, age, name, seen[name], current, afresh, followed)
				}
			}
		}
	}
}
