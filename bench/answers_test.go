package bench

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type question struct {
	name string
	path func(i int) string
}

func (r *rig) questions() []question {
	return []question{
		{"search", func(i int) string { return "~/workspaces?select=" + r.name(i)[:4+i%6] }},
		{"workspace", func(i int) string { return "~/workspaces/" + r.name(i) }},
		{"neighbourhood", func(i int) string { return "~/graph?select=around:" + r.name(i) + "@1" }},
		{"impact", func(i int) string { return "~/workspaces/" + r.name(i) + "/impact" }},
		{"access", func(i int) string { return "~/workspaces/" + r.name(i) + "/consumers/" + r.name(i+1) }},
	}
}

// exportAll fetches the largest replies, which bear on peak memory.
func (r *rig) exportAll() {
	for _, path := range []string{"~/export/terraform", "~/edges?format=csv", "~/graph", "~/graph?format=dot"} {
		r.Get(path).Want(200)
	}
}

func (r *rig) answerAlone(work string, questions []question) {
	var figures []string
	var worst time.Duration
	for _, q := range questions {
		took := p95(sample(500, func(i int) { r.Get(q.path(i)).Want(200) }))
		figures, worst = append(figures, fmt.Sprintf("%s %.1f ms", q.name, took.Seconds()*1000)), max(worst, took)
	}
	report(work+", one at a time", "p95 ≤ 20 ms", worst <= 20*time.Millisecond, "%s", strings.Join(figures, ", "))
}

func (r *rig) answerUnderLoad(b *testing.B) {
	r.load("The same five from 32 clients")

	// Every consumer list differs, so each read of this sync stores a grant and an event, and moves the graph.
	r.Sim.AddWorkspaces("newcomer")
	for _, producer := range r.explicit() {
		r.Sim.Grant(producer, "newcomer")
	}
	r.Post("~/sync", nil).Want(202)
	for r.Get("~/events").JSON("total").Int() < 10 {
		time.Sleep(100 * time.Millisecond)
	}
	r.load("The same while a sync writes")
	if r.Get("~").JSON("sync.state").String() != "running" {
		b.Error("the sync ended before the measurement did")
	}
	r.awaitSync()
}

func (r *rig) load(work string) {
	const clientCount, length = 32, 10 * time.Second
	var answers, errors atomic.Int64
	var clients sync.WaitGroup
	questions, started := r.questions(), time.Now()
	for range clientCount {
		clients.Go(func() {
			for time.Since(started) < length {
				i := int(answers.Add(1))
				if reply, err := r.Try(http.MethodGet, questions[i%len(questions)].path(i/len(questions)), nil); err != nil || reply.Status != http.StatusOK {
					errors.Add(1)
				}
			}
		})
	}
	clients.Wait()
	rate := float64(answers.Load()) / time.Since(started).Seconds()
	report(work, "≥ 500 requests/s, no errors", rate >= 500 && errors.Load() == 0, "%.0f requests/s, %d errors", rate, errors.Load())
}

// answerWholeGraphQuestions asks each right after a change, so that the graph is rebuilt and nothing is cached.
func (r *rig) answerWholeGraphQuestions(b *testing.B) {
	producers := r.explicit()
	for _, q := range []struct {
		name string
		ask  func()
	}{
		{"Findings", func() { r.Get("~/findings").Want(200) }},
		{"Order", func() { r.Get("~/order").Want(200) }},
		{"The folded whole graph", func() { r.Get("/orgs/acme").Want(200) }},
		{"A narrow plan for 1,000 producers", func() {
			plan := r.Post("~/plans", map[string]string{"intent": "narrow", "producers": "sharing:global,project"}).Want(200)
			if n := plan.JSON("steps.#").Int(); n != 1000 {
				b.Errorf("the plan has %d steps", n)
			}
		}},
	} {
		times := make([]time.Duration, 5)
		for i := range times {
			r.Delete("~/workspaces/" + producers[len(producers)-1] + "/consumers/newcomer").Want(200)
			producers = producers[:len(producers)-1]
			times[i] = timed(q.ask)
		}
		report(q.name+" at that size, right after a change", "≤ 300 ms", slices.Max(times) <= 300*time.Millisecond, "slowest %s of 5", ms(slices.Max(times)))
	}
}
