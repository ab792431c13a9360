package graph

import (
	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/web/ui"
)

// exportGraph answers with the drawing that the same address shows. Only a CSV without only=drawn is more:
// the list of workspaces asks for it, and gets the edges that lead out of its selection too.
func exportGraph(p *ui.Page) error {
	d, q, err := drawAddress(p)
	if err != nil {
		return err
	}
	g, format := p.View.Graph, p.Value("format")
	var file export.File
	if format == "csv" && p.Value("only") != "drawn" {
		file, err = export.Graph(format, g, d.Workspaces, q.Kinds)
	} else {
		view := d.Export(g, q.Kinds)
		view.Diagram.Caption = append(view.Diagram.Caption, graphLacks(g, q.Kinds)...)
		view.Diagram.Caption = append(view.Diagram.Caption, export.LeftOut(q.Kinds)...)
		name := g.Org.Name
		if then := p.View.Past; then != nil {
			name, view.Uninspected = name+"-"+past.Day(then.At), nil
			view.Diagram.Caption = append(view.Diagram.Caption, "grants as they were on "+past.Format(then.At))
		}
		file, err = view.File(name, format)
	}
	if err != nil {
		return err
	}
	return p.Download(file)
}

// exportHref is the address of this view in one of exportGraph's formats.
func exportHref(f *ui.Frame, format string) string {
	u := *f.URL
	u.Path, u.RawPath = u.Path+"/export", ""
	return ui.Relink(&u, "format", format, "only", "drawn", "show", "", "to", "")
}
