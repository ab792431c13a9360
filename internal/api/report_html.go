package api

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/triage"
	"github.com/weir/weir/web/report"
)

const mediaHTML = "text/html"

func (s *server) htmlReportRoutes() {
	register(s, huma.Operation{
		OperationID: "export-report", Method: http.MethodGet, Path: orgPath + "/export/report", Tags: []string{tagFindings},
		Summary: "Export the organization as one HTML file", Responses: textFormats(mediaHTML),
		Description: "The file opens offline, and holds the summary, the graph, the open findings, and each workspace's readers and outputs.",
	}, s.exportReport)
}

func (s *server) exportReport(ctx context.Context, in *OrgParams) (*formatted, error) {
	view, err := s.Catalog.OpenLatest(ctx, auth.From(ctx), in.Org)
	if err != nil {
		return nil, err
	}
	open, err := s.Triage.Findings(ctx, view, triage.FindingFilter{})
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = report.Report{View: view, Findings: triage.Plain(open), MadeAt: time.Now()}.Write(ctx, &file)
	return download(mediaHTML, view.Org.Name+"-report.html", file.Bytes()), err
}
