package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// followers is a generated estate below one producer, net.
type followers struct {
	*hcpsimtest.Sim
	names     []string
	producers map[string][]string
}

// newFollowers has each workspace read one or two earlier ones. Half the reads use id, and half the workspaces change their own id
// when they apply. The other reads use zone, which never changes.
func newFollowers(b *testing.B, options hcpsim.Options, size int) followers {
	f := followers{Sim: hcpsimtest.Start(b, options), producers: map[string][]string{}}
	f.AddProducer("net", time.Hour, map[string]any{"id": 1, "zone": 1})
	random, earlier := rand.New(rand.NewPCG(1, 0)), []string{"net"}
	for i := range size {
		name := fmt.Sprintf("w%03d", i)
		var uses []string
		for range 1 + random.IntN(2) {
			// The product of two draws gathers reads at the first workspaces, as real estates have hubs.
			producer := earlier[int(random.Float64()*random.Float64()*float64(len(earlier)))]
			if !slices.Contains(f.producers[name], producer) {
				f.producers[name] = append(f.producers[name], producer)
				uses = append(uses, producer+[]string{".id", ".zone"}[random.IntN(2)])
			}
		}
		f.AddFollower(name, random.IntN(2) == 0, uses...)
		f.names, earlier = append(f.names, name), append(earlier, name)
	}
	return f
}

func (f followers) count(pass func(hcpsim.RunRecord) bool) (n int) {
	for _, name := range f.names {
		for _, run := range f.Runs(name)[1:] {
			if pass(run) {
				n++
			}
		}
	}
	return n
}

func anyRun(hcpsim.RunRecord) bool { return true }

func foundNothing(run hcpsim.RunRecord) bool { return run.Status == "planned_and_finished" }

// withTriggers changes net's id where every read has a trigger that applies by itself, and waits until no run is left.
func (f followers) withTriggers() {
	for name, producers := range f.producers {
		f.AutoApplyTriggers(name)
		for _, producer := range producers {
			f.AddTrigger(producer, name)
		}
	}
	f.OnPlan("net", func(hcpsim.Reader) hcpsim.Plan { return hcpsim.Plan{Outputs: map[string]any{"id": 2}} })
	f.QueueRun("net", hcpsim.RunRequest{AutoApply: true})
	for before := -1; before != f.count(anyRun) || f.count(func(run hcpsim.RunRecord) bool { return run.EndedAt.IsZero() }) > 0; {
		before = f.count(anyRun)
		time.Sleep(time.Second)
	}
}

func BenchmarkReplan(b *testing.B) {
	const size, parallelism = 120, 3
	triggered := newFollowers(b, hcpsim.Options{}, size)
	triggered.withTriggers()

	options := limited
	options.RunStep = time.Second
	f := newFollowers(b, options, size)
	f.ApplyOutputs("net", map[string]any{"id": 2})
	cmd := apptest.Command(b, "replan", "name:*", "--apply", "--auto-approve")
	cmd.Env = append(cmd.Env, "TFE_ADDRESS="+f.URL, "TFE_TOKEN="+f.Token, "WEIR_CACHE_DIR="+b.TempDir())
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "Nothing selected is stale.") {
		b.Fatalf("weir replan: %v\n%s", err, out)
	}
	report(fmt.Sprintf("Runs after one output changes, in %d workspaces", size), "", true, "%d, of which %d found nothing; a trigger on every read queues %d, of which %d find nothing",
		f.count(anyRun), f.count(foundNothing), triggered.count(anyRun), triggered.count(foundNothing))

	var runs []hcpsim.RunRecord
	for _, name := range f.names {
		runs = append(runs, f.Runs(name)[1:]...)
	}
	slices.SortFunc(runs, func(a, b hcpsim.RunRecord) int { return a.CreatedAt.Compare(b.CreatedAt) })
	gap := f.longestGap(runs, parallelism)
	report("From the end of the run that another waits for to that one's creation", "≤ 3 s", gap <= 3*time.Second, "%.1f s, the slowest of %d", gap.Seconds(), len(runs)-parallelism)

	began := runs[0].CreatedAt
	since := func(p hcpsim.Pattern) float64 {
		requests := slices.DeleteFunc(f.Requests(p), func(r hcpsim.Request) bool { return r.At.Before(began) })
		return float64(len(requests)) / time.Since(began).Seconds()
	}
	reads, lists := since(hcpsim.ReadRun), f.Count(hcpsim.ListRuns)
	report("Reading runs meanwhile", "< 3 requests/s, no run list", reads < rateLimit/10 && lists == 0,
		"%.1f a second, %d run lists; %.1f with all other requests", reads, lists, since(hcpsim.Everything))
}

// longestGap is the most that a run was created after it could have been: once all runs above it had ended, and a place was free.
// runs is in order of creation.
func (f followers) longestGap(runs []hcpsim.RunRecord, parallelism int) (longest time.Duration) {
	created := map[string]int{}
	for i, run := range runs {
		created[run.ID] = i
	}
	endedAbove := map[string]time.Time{}
	for _, name := range f.names {
		for _, producer := range f.producers[name] {
			endedAbove[name] = slices.MaxFunc([]time.Time{endedAbove[name], endedAbove[producer]}, time.Time.Compare)
		}
		for _, run := range f.Runs(name)[1:] {
			if i := created[run.ID]; i >= parallelism {
				earlier := slices.SortedFunc(slices.Values(runs[:i]), func(a, b hcpsim.RunRecord) int { return a.EndedAt.Compare(b.EndedAt) })
				longest = max(longest, min(run.CreatedAt.Sub(endedAbove[name]), run.CreatedAt.Sub(earlier[i-parallelism].EndedAt)))
			}
			endedAbove[name] = run.EndedAt
		}
	}
	return longest
}
