package plan

import "github.com/weir/weir/internal/domain/topology"

// Hindrances returns, for each of these broadly shared producers, the warnings of a plan that narrows it alone to its readers.
func Hindrances(g *topology.Graph, producers []*topology.Workspace, policy Policy) (map[*topology.Workspace][]Warning, error) {
	if err := canNarrow(g); err != nil {
		return nil, err
	}
	b := builder{g: g, guard: policy.Guard}
	found := make(map[*topology.Workspace][]Warning, len(producers))
	for i, step := range b.narrowToReaders(producers, nil) {
		p, err := Validate(g, []Step{step}, policy)
		if err != nil {
			return nil, err
		}
		found[producers[i]] = p.Warnings
	}
	return found, nil
}
