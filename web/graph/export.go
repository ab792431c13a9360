package graph

import (
	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/web/ui"
)

// exportGraph answers with the workspaces in view, unfolded. Unlike the API's export it follows focus and open groups.
func exportGraph(p *ui.Page) error {
	d, q, err := drawAddress(p)
	if err != nil {
		return err
	}
	file, err := export.Graph(p.Value("format"), p.View.Graph, d.Workspaces, q.Kinds)
	if err != nil {
		return err
	}
	return p.Download(file)
}

// exportHref is the address of this view in one of exportGraph's formats.
func exportHref(f *ui.Frame, format string) string {
	u := *f.URL
	u.Path, u.RawPath = u.Path+"/export", ""
	return ui.Relink(&u, "format", format, "show", "", "to", "")
}
