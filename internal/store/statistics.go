package store

import (
	"context"
	"slices"
)

// A first listing fills the tables faster than autovacuum gathers their statistics. Without those Postgres takes the
// organization for tiny, and goes through all of its workspaces for each page. So a first listing gathers them itself:
// each time that it has grown fourfold, and at its end if it has more than analyzeAbove workspaces.
const analyzeAbove = 500

func grewFourfold(page int) bool { return slices.Contains([]int{4, 16, 64, 256}, page) }

func (s *Store) analyze(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `ANALYZE workspaces, readings`)
	return err
}
