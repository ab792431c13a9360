package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/auth"
)

// recordedScanJSON is a request too, so that a reply can be sent back as it is.
type recordedScanJSON struct {
	scan.Scan
	RecordedAt time.Time `json:"recorded_at" readOnly:"true" required:"false"`
	RecordedBy string    `json:"recorded_by" readOnly:"true" required:"false"`

	Origin         scan.Origin `json:"origin" enum:"upstream,run,checkout,state" readOnly:"true" required:"false" doc:"Where the scanned files came from."`
	Proof          bool        `json:"proof" readOnly:"true" required:"false" doc:"Whether the scan is complete, and of what the workspace runs now. Only proof removes a read."`
	WhyNot         string      `json:"why_not,omitempty" readOnly:"true" doc:"Why it is no proof."`
	PossiblyBehind bool        `json:"possibly_behind" readOnly:"true" required:"false" doc:"Whether the workspace has moved on since the scan, which is then no proof."`

	Dropped    []string `json:"dropped,omitempty" readOnly:"true" doc:"On recording: the producers that the workspace is no longer known to read."`
	Kept       []string `json:"kept,omitempty" readOnly:"true" doc:"On recording: the producers that it still counts as reading, although the scan lacks them."`
	OutOfScope []string `json:"out_of_scope,omitempty" readOnly:"true" doc:"On recording: the workspaces in owns that were left out, as the sender may not report on them."`
}

// newRecordedScan gives the scan the workspace's name of today.
func newRecordedScan(w *topology.Workspace, found scan.Scan, s topology.Standing) recordedScanJSON {
	found.Workspace, found.Provenance = w.Name, scan.Provenance{}
	return recordedScanJSON{
		Scan: found, RecordedAt: s.At.UTC(), RecordedBy: s.By, Origin: s.Origin, Proof: s.Proof, WhyNot: s.WhyNot, PossiblyBehind: s.PossiblyBehind,
	}
}

type scanSummaryJSON struct {
	Source         topology.ReadSource `json:"source" enum:"state,code" doc:"What was scanned."`
	Commit         *string             `json:"commit"`
	Complete       bool                `json:"complete"`
	RecordedAt     time.Time           `json:"recorded_at"`
	Origin         scan.Origin         `json:"origin" enum:"upstream,run,checkout,state" doc:"Where the scanned files came from."`
	Proof          bool                `json:"proof" doc:"Whether the scan is complete, and of what the workspace runs now."`
	WhyNot         string              `json:"why_not,omitempty" doc:"Why it is no proof."`
	PossiblyBehind bool                `json:"possibly_behind" doc:"Whether the workspace has moved on since the scan, which is then no proof."`
}

type scanInput struct {
	WorkspaceParams
	Body recordedScanJSON
}

type workspaceOutputJSON struct {
	Name      string          `json:"name"`
	Sensitive bool            `json:"sensitive" doc:"Whether the code declares it as sensitive."`
	Declared  *bool           `json:"declared" doc:"Whether the workspace's code declares it. Null if no scan tells."`
	File      string          `json:"file,omitempty" doc:"Where it is declared."`
	Line      int             `json:"line,omitempty"`
	UsedBy    []outputUseJSON `json:"used_by" doc:"The known uses. Those in may_use_any may have others."`
}

type outputUseJSON struct {
	Consumer refJSON `json:"consumer"`
	File     string  `json:"file"`
	Line     int     `json:"line"`
	Optional bool    `json:"optional" doc:"Whether the code still plans without the output."`
}

type openReaderJSON struct {
	Consumer refJSON        `json:"consumer"`
	Usage    topology.Usage `json:"usage" enum:"all_outputs,no_scan,incomplete_scan" doc:"Why it may."`
}

type outputListJSON struct {
	List[workspaceOutputJSON]
	MayUseAny []openReaderJSON `json:"may_use_any" doc:"The readers whose uses are not all known."`
	Coverage
}

func (s *server) scanRoutes() {
	tags := []string{tagWorkspaces}
	register(s, huma.Operation{
		OperationID: "record-scan", Method: http.MethodPut, Path: workspacePath + "/scan", Tags: tags,
		Summary: "Record what a workspace's code reads and offers", Errors: []int{http.StatusBadGateway, http.StatusServiceUnavailable},
		Description: "For reporters and editors of the workspace. A scan that is proof replaces what was known. Any other adds its reads and removes none. " +
			"The reply is the scan that was sent, with what became of it.",
	}, func(ctx context.Context, in *scanInput) (*reply[recordedScanJSON], error) {
		w, receipt, err := s.Scans.RecordScan(ctx, auth.From(ctx), in.Org, in.Workspace, in.Body.Scan)
		if err != nil {
			return nil, err
		}
		j := newRecordedScan(w, in.Body.Scan, receipt.Standing)
		j.Normalize()
		j.Dropped, j.Kept, j.OutOfScope = receipt.Dropped, receipt.Kept, receipt.OutOfScope
		return &reply[recordedScanJSON]{j}, nil
	})
	register(s, huma.Operation{
		OperationID: "get-scan", Method: http.MethodGet, Path: workspacePath + "/scan", Tags: tags, Summary: "Get a workspace's scan",
		Description: "The scan that says most about the workspace, with the reads of others that no proof has ruled out.",
	}, func(ctx context.Context, in *WorkspaceParams) (*reply[recordedScanJSON], error) {
		_, w, err := s.openWorkspace(ctx, *in)
		if err != nil {
			return nil, err
		}
		return scanReply(w)
	})
	register(s, huma.Operation{
		OperationID: "delete-scan", Method: http.MethodDelete, Path: workspacePath + "/scan", Tags: tags,
		Summary: "Forget a workspace's scan", Description: "For reporters and editors of the workspace. Safe to repeat.",
	}, func(ctx context.Context, in *WorkspaceParams) (*struct{}, error) {
		return &struct{}{}, s.Scans.DeleteScan(ctx, auth.From(ctx), in.Org, in.Workspace)
	})
	register(s, huma.Operation{
		OperationID: "list-outputs", Method: http.MethodGet, Path: workspacePath + "/outputs", Tags: []string{tagAccess},
		Summary: "List a workspace's outputs, and who uses each", Description: "Scans show both. Sorted by name.",
	}, s.listOutputs)
}

func scanReply(w *topology.Workspace) (*reply[recordedScanJSON], error) {
	if w.Scan == nil {
		return nil, problem.New(problem.NotFound, "scan_not_found", "%s has no scan. Run weir scan on its Terraform code to record one.", w.Name)
	}
	j := newRecordedScan(w, w.Scan.Scan, w.Standing())
	if j.Proof {
		// A state may prove what its code's scan left unresolved.
		j.Complete, j.Unresolved = true, []scan.Unresolved{}
	}
	return &reply[recordedScanJSON]{j}, nil
}

func newScanSummary(w *topology.Workspace) *scanSummaryJSON {
	if w.Scan == nil {
		return nil
	}
	s := w.Standing()
	return &scanSummaryJSON{
		Source: s.Source(), Commit: w.Scan.Commit, Complete: w.Scan.Complete || s.Proof, RecordedAt: s.At.UTC(),
		Origin: s.Origin, Proof: s.Proof, WhyNot: s.WhyNot, PossiblyBehind: s.PossiblyBehind,
	}
}

func (s *server) listOutputs(ctx context.Context, in *workspaceListInput) (*reply[outputListJSON], error) {
	view, producer, err := s.openWorkspace(ctx, in.WorkspaceParams)
	if err != nil {
		return nil, err
	}
	known := producer.OutputsKnown()
	list, err := listOf(view.Outputs(producer), in.PageParams, func(o *topology.Output) string { return o.Name }, func(o *topology.Output) workspaceOutputJSON {
		j := workspaceOutputJSON{Name: o.Name, UsedBy: convert(o.UsedBy, func(u topology.OutputUse) outputUseJSON {
			return outputUseJSON{refOf(u.Consumer), u.File, u.Line, u.Optional}
		})}
		if d := o.Declaration; d != nil {
			j.Declared, j.Sensitive, j.File, j.Line = new(true), d.Sensitive, d.File, d.Line
		} else if known {
			j.Declared = new(false)
		}
		return j
	})
	open := convert(view.OpenReaders(producer), func(read *topology.Edge) openReaderJSON {
		return openReaderJSON{refOf(read.Consumer), read.OpenUsage()}
	})
	return &reply[outputListJSON]{outputListJSON{list, open, readCoverage(view.Graph)}}, err
}
