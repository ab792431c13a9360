package export

import (
	"bytes"
	"io"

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
	return write(g.Org.Name, format,
		func() Diagram {
			d := edgeByEdge(picked, g.EdgesAmong(picked, kinds))
			d.Caption = LeftOut(kinds)
			return d
		},
		func(w io.Writer) error {
			return EdgesCSV(w, g.EdgesTouching(picked, kinds), g.BroadTouching(picked, kinds))
		})
}

// File exports what the dashboard shows of an organization, in one of Graph's formats.
func (v View) File(org, format string) (File, error) {
	return write(org, format, func() Diagram { return v.Diagram }, v.CSV)
}

func write(org, format string, diagram func() Diagram, csv func(io.Writer) error) (File, error) {
	var out bytes.Buffer
	var suffix, mediaType string
	var err error
	switch format {
	case "dot":
		suffix, mediaType, err = ".dot", "text/vnd.graphviz", diagram().DOT(&out)
	case "mermaid":
		suffix, mediaType, err = ".mmd", "text/plain", diagram().Mermaid(&out)
	case "csv":
		suffix, mediaType, err = "-edges.csv", "text/csv", csv(&out)
	default:
		err = problem.New(problem.Invalid, "invalid_format", "Unknown format %.50q. Use dot, mermaid or csv.", format)
	}
	return File{Name: org + suffix, MediaType: mediaType, Content: out.Bytes()}, err
}
