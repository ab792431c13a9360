package graph

import (
	"bytes"
	"mime"
	"net/http"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/web/ui"
)

// exportGraph answers with the workspaces in view, unfolded. Unlike the API's export it follows focus and open groups.
func exportGraph(p *ui.Page) error {
	d, q, err := drawAddress(p)
	if err != nil {
		return err
	}
	g, picked := p.View.Graph, d.Workspaces
	var out bytes.Buffer
	var media, suffix string
	switch format := p.Value("format"); format {
	case "dot":
		media, suffix, err = "text/vnd.graphviz", ".dot", export.DOT(&out, picked, g.EdgesAmong(picked, q.Kinds))
	case "mermaid":
		media, suffix, err = "text/plain", ".mmd", export.Mermaid(&out, picked, g.EdgesAmong(picked, q.Kinds))
	case "csv":
		media, suffix, err = "text/csv", "-edges.csv", export.EdgesCSV(&out, g.EdgesTouching(picked, q.Kinds), g.BroadTouching(picked, q.Kinds))
	default:
		err = problem.New(problem.Invalid, "invalid_format", "%q is no format: use dot, mermaid or csv.", format)
	}
	if err != nil {
		return err
	}
	p.W.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": p.Org + suffix}))
	return p.Send(http.StatusOK, media+"; charset=utf-8", out.Bytes())
}

// exportHref is the address of this view in one of exportGraph's formats.
func exportHref(f *ui.Frame, format string) string {
	u := *f.URL
	u.Path, u.RawPath = u.Path+"/export", ""
	return ui.Relink(&u, "format", format, "show", "", "to", "")
}
