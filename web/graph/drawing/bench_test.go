package drawing_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
	"github.com/weir/weir/web/graph/drawing"
)

func BenchmarkDraw(b *testing.B) {
	g := tt.Large(10_000).Graph()
	draw := func(selected []*topology.Workspace, open ...drawing.Range) *drawing.Drawing {
		return drawing.Draw(g, selected, drawing.Options{Open: open, Neighbours: true})
	}
	group, err := drawing.ParseRange(draw(g.Workspaces()).Nodes[0].Open)
	if err != nil {
		b.Fatal(err)
	}
	for name, open := range map[string][]drawing.Range{"whole": nil, "group": {group}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				draw(g.Workspaces(), open...)
			}
		})
	}
}
