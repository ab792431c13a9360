package export

import (
	"bytes"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// File is an export that is ready to be downloaded.
type File struct {
	Name, MediaType string
	Content         []byte
}

// Graph exports some workspaces as "dot" or "mermaid", with the edges among them, or as "csv", with all that touch them.
func Graph(format string, g *topology.Graph, picked []*topology.Workspace, kinds topology.Kinds) (File, error) {
	var out bytes.Buffer
	var suffix, mediaType string
	var err error
	switch format {
	case "dot":
		suffix, mediaType, err = ".dot", "text/vnd.graphviz", DOT(&out, picked, g.EdgesAmong(picked, kinds))
	case "mermaid":
		suffix, mediaType, err = ".mmd", "text/plain", Mermaid(&out, picked, g.EdgesAmong(picked, kinds))
	case "csv":
		suffix, mediaType, err = "-edges.csv", "text/csv", EdgesCSV(&out, g.EdgesTouching(picked, kinds), g.BroadTouching(picked, kinds))
	default:
		err = problem.New(problem.Invalid, "invalid_format", "Unknown format %.50q. Use dot, mermaid or csv.", format)
	}
	return File{Name: g.Org.Name + suffix, MediaType: mediaType, Content: out.Bytes()}, err
}
