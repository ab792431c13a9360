// Package report writes an organization as one HTML file, which opens offline and makes no request.
// The file holds names and positions only. It is drawn with the dashboard's own styles and graph.
package report

import (
	"context"
	"io"
	"time"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/web/ui"
)

// Report is what one file shows.
type Report struct {
	View *organization.View
	// Findings are the open ones, the most severe first.
	Findings []finding.Finding
	MadeAt   time.Time
}

// page is a report with all that its templates need worked out.
type page struct {
	Report
	organization.Summary
	Assets ui.InlineAssets
	// Atlas is the packed form of every view of the graph.
	Atlas string
}

// Write writes the whole file.
func (r Report) Write(ctx context.Context, w io.Writer) error {
	packed, err := packAtlas(ctx, r)
	if err != nil {
		return err
	}
	p := page{Report: r, Summary: r.View.Summary(r.Findings), Assets: ui.Inline("report/page.js"), Atlas: packed}
	return document(p).Render(ctx, w)
}
