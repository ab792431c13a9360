package topologytest

import (
	"fmt"
	"math/rand/v2"
)

// Large builds the same organization of n workspaces at every call, for benchmarks. Each workspace has about
// three grants and three reads of earlier ones, so that nearly all depend on the first; a tenth are shared broadly.
func Large(n int) *Builder {
	b := New()
	random := rand.New(rand.NewPCG(1, 2))
	name := func(i int) string { return fmt.Sprintf("w%05d", i) }
	for i := range n {
		b.Add(name(i), InProject(fmt.Sprint("project-", i%100)), Tags(fmt.Sprint("env=env-", i%3)))
		switch i % 20 {
		case 9:
			b.Add(name(i), ProjectShared)
		case 19:
			b.Add(name(i), Global)
		}
		for range min(i, 3) {
			producer := random.IntN(i)
			b.Read(name(producer), name(i))
			if random.IntN(10) == 0 {
				b.Trigger(name(producer), name(i))
			}
			if random.IntN(4) == 0 {
				producer = random.IntN(i)
			}
			for b.Workspace(name(producer)).Sharing.Broad() {
				producer--
			}
			b.Grant(name(producer), name(i))
		}
	}
	return b
}
