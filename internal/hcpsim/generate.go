package hcpsim

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"
)

// Spec sizes a generated organization. Counts are met exactly unless there are too few workspaces to hold them.
type Spec struct {
	// Name is "acme" by default.
	Name string
	Seed uint64
	// Projects is one for every 50 workspaces by default.
	Workspaces, Projects int
	// Grants go first to the reads that need one, and then to other pairs. Triggers likewise follow reads.
	Grants, Reads, Triggers int
	// Broad is the share of workspaces, 0 to 1, with global or project sharing. Zero makes all explicit.
	Broad float64
	// Repositories is over how many the code of the workspaces is spread. Zero gives them no code.
	Repositories int
}

type pair struct{ producer, consumer int }

type generator struct {
	*rand.Rand
	workspaces []Workspace
	envs       []string
}

// Generate makes an organization, the same one for the same Spec.
// Its workspaces lie in layers and environments; edges run from lower to higher, so they form no cycle, and gather at hubs.
func Generate(spec Spec) Org {
	g := generator{Rand: rand.New(rand.NewPCG(spec.Seed, 0)), envs: environments()}
	org := Org{Name: cmp.Or(spec.Name, defaultOrg)}
	teams := []string{"platform", "payments", "commerce", "data", "identity", "search", "media", "growth"}
	for i := range cmp.Or(spec.Projects, 1+spec.Workspaces/50) {
		name := fmt.Sprintf("%s-%02d", teams[i%len(teams)], 1+i/len(teams))
		org.Projects = append(org.Projects, Project{Name: name, Tags: map[string]string{"team": teams[i%len(teams)]}})
	}
	for i := range spec.Workspaces {
		g.workspaces = append(g.workspaces, g.workspace(i, spec.Workspaces, org.Projects))
	}
	reads := g.pick(spec.Reads, nil, func(pair) bool { return true })
	for _, p := range reads {
		state := g.workspaces[p.consumer].State
		state.Reads = append(state.Reads, Read{Workspace: g.workspaces[p.producer].Name})
	}
	g.shareBroadly(int(spec.Broad*float64(spec.Workspaces)), reads)
	for _, p := range g.pick(spec.Grants, reads, func(p pair) bool { return g.workspaces[p.producer].Sharing == Explicit }) {
		producer := &g.workspaces[p.producer]
		producer.Consumers = append(producer.Consumers, g.workspaces[p.consumer].Name)
	}
	sources := make([]int, spec.Workspaces)
	for _, p := range g.pick(spec.Triggers, reads, func(p pair) bool {
		sources[p.consumer]++
		return sources[p.consumer] <= maxTriggerSources
	}) {
		consumer := &g.workspaces[p.consumer]
		consumer.TriggeredBy = append(consumer.TriggeredBy, g.workspaces[p.producer].Name)
	}
	org.Workspaces = g.workspaces
	if spec.Repositories > 0 {
		spreadOverRepositories(&org, spec.Repositories)
	}
	return org
}

func environments() []string { return []string{"dev", "qa", "prod"} }

// workspace makes the ith of n. Neighbours in that order are the same service in each environment.
func (g *generator) workspace(i, n int, projects []Project) Workspace {
	layer, kinds := "app", []string{"api", "web", "worker", "jobs", "gateway"}
	switch percent := 100 * i / n; {
	case percent < 3:
		layer, kinds = "network", []string{"network", "dns", "transit"}
	case percent < 13:
		layer, kinds = "platform", []string{"cluster", "secrets", "mesh", "logging"}
	case percent < 35:
		layer, kinds = "data", []string{"db", "cache", "queue", "bucket"}
	}
	number, env := i/len(g.envs), g.envs[i%len(g.envs)]
	return Workspace{
		Name:    fmt.Sprintf("%s-%04d-%s", kinds[number%len(kinds)], number, env),
		Project: projects[number%len(projects)].Name,
		Sharing: Explicit, Tags: map[string]string{"env": env, "layer": layer}, FlatTags: []string{kinds[number%len(kinds)]},
		State: &State{Age: time.Duration(g.IntN(60*24*60)) * time.Minute}, RunStatus: "applied",
	}
}

// shareBroadly favours the lowest layers, as real estates do. Project sharing is used only where it denies no read.
func (g *generator) shareBroadly(count int, reads []pair) {
	readFromOutside := map[int]bool{}
	for _, p := range reads {
		if g.workspaces[p.producer].Project != g.workspaces[p.consumer].Project {
			readFromOutside[p.producer] = true
		}
	}
	for _, i := range g.Perm(min(2*count, len(g.workspaces)))[:min(count, len(g.workspaces))] {
		g.workspaces[i].Sharing = Global
		if !readFromOutside[i] && g.IntN(2) == 0 {
			g.workspaces[i].Sharing = InProject
		}
	}
}

// pick returns count different pairs that accept takes: the preferred ones, then random ones, then any that are left.
func (g *generator) pick(count int, preferred []pair, accept func(pair) bool) []pair {
	var picked []pair
	seen := map[pair]bool{}
	try := func(p pair) {
		if len(picked) < count && !seen[p] {
			seen[p] = true
			if accept(p) {
				picked = append(picked, p)
			}
		}
	}
	for _, p := range preferred {
		try(p)
	}
	n := len(g.workspaces)
	for tries := 0; n > 1 && len(picked) < count && tries < 20*count; tries++ {
		try(g.randomPair())
	}
	for producer := n - 1; producer >= 0 && len(picked) < count; producer-- {
		for consumer := producer + 1; consumer < n; consumer++ {
			try(pair{producer, consumer})
		}
	}
	return picked
}

// randomPair squares a uniform number, which makes hubs of the first workspaces. Few pairs cross environments.
func (g *generator) randomPair() pair {
	consumer := 1 + g.IntN(len(g.workspaces)-1)
	u := g.Float64()
	producer := int(u * u * float64(consumer))
	if same := producer - producer%len(g.envs) + consumer%len(g.envs); same < consumer && g.IntN(50) > 0 {
		producer = same
	}
	return pair{producer, consumer}
}
