package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/triage"
)

type findingJSON struct {
	ID        string           `json:"id" doc:"Outlasts syncs and renames, and changes with the severity."`
	Kind      finding.Kind     `json:"kind" enum:"rollback_failed,read_without_grant,forbidden,dangling_read,reverted,grant_expired,stale_consumer,cycle,broad_sharing,grant_without_read,read_without_use"`
	Severity  finding.Severity `json:"severity" enum:"high,medium,low"`
	Producer  *refJSON         `json:"producer" doc:"Null for a cycle."`
	Consumer  *refJSON         `json:"consumer" doc:"Null unless the finding is about a pair."`
	Members   []refJSON        `json:"members" doc:"The workspaces of a cycle."`
	Message   string           `json:"message"`
	Advice    string           `json:"advice"`
	Evidence  []evidenceJSON   `json:"evidence"`
	Rule      *string          `json:"rule" doc:"The forbid rule that is broken."`
	ChangeID  *string          `json:"change_id" doc:"The change that did not hold."`
	Fix       *fixJSON         `json:"fix" doc:"The plan that would fix it. Null where the fix lies outside Weir."`
	Dismissal *dismissalJSON   `json:"dismissal" doc:"Null while the finding is open."`
}

type evidenceJSON struct {
	Text        string     `json:"text"`
	Address     *string    `json:"address" doc:"The data source of a read."`
	StateSerial *int64     `json:"state_serial"`
	At          *time.Time `json:"at" doc:"When the state was written, or when Weir first saw any other fact."`
}

type fixJSON struct {
	Label  string      `json:"label"`
	Steps  []Step      `json:"steps,omitempty" doc:"Can be submitted as a change. A fix has steps or an intent."`
	Intent *intentJSON `json:"intent,omitempty" doc:"Can be turned into a plan."`
}

type dismissalJSON struct {
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

type findingListJSON struct {
	List[findingJSON]
	Coverage
}

// FindingParams names a finding.
type FindingParams struct {
	OrgParams
	ID string `path:"id" doc:"The finding's id."`
}

type findingsInput struct {
	OrgParams
	SelectParams
	PageParams
	Kind     []string             `query:"kind,explode" nullable:"false" doc:"Kinds of finding, repeated or as a comma list. All by default."`
	Severity finding.Severity     `query:"severity" enum:"high,medium,low"`
	Status   triage.FindingStatus `query:"status" enum:"open,dismissed,all" default:"open"`
}

type dismissRequestJSON struct {
	Reason string `json:"reason,omitempty" doc:"Why it needs no attention. Required, here or in the query."`
}

type dismissInput struct {
	FindingParams
	Reason string `query:"reason" doc:"The same as in the body."`
	Body   *dismissRequestJSON
}

func (s *server) findingRoutes() {
	const path = orgPath + "/findings/{id}"
	tags := []string{tagFindings}
	register(s, huma.Operation{
		OperationID: "list-findings", Method: http.MethodGet, Path: orgPath + "/findings", Tags: tags,
		Summary: "List findings, the most severe first", Description: "select keeps those that involve a selected workspace.",
	}, s.listFindings)
	register(s, huma.Operation{
		OperationID: "get-finding", Method: http.MethodGet, Path: path, Tags: tags, Summary: "Get a finding, open or dismissed",
	}, s.getFinding)
	register(s, huma.Operation{
		OperationID: "dismiss-finding", Method: http.MethodPost, Path: path + "/dismiss", Tags: tags,
		Summary: "Dismiss a finding, with a reason", Description: "For editors of its producer.",
	}, s.dismissFinding)
	register(s, huma.Operation{
		OperationID: "reopen-finding", Method: http.MethodPost, Path: path + "/reopen", Tags: tags,
		Summary: "Take a dismissal back", Description: "Safe to repeat.",
	}, s.reopenFinding)
}

func (s *server) listFindings(ctx context.Context, in *findingsInput) (*reply[findingListJSON], error) {
	kinds, err := finding.ParseKinds(strings.Join(in.Kind, ","))
	if err != nil {
		return nil, err
	}
	view, err := s.open(ctx, in.Org)
	if err != nil {
		return nil, err
	}
	findings, err := s.Triage.Findings(ctx, view, triage.FindingFilter{
		Kinds: kinds, Severity: in.Severity, Select: in.Select, Status: in.Status,
	})
	if err != nil {
		return nil, err
	}
	list, err := listOf(findings, in.PageParams, func(f triage.Finding) string { return f.ID }, newFinding)
	return &reply[findingListJSON]{findingListJSON{list, readCoverage(view.Graph)}}, err
}

func (s *server) getFinding(ctx context.Context, in *FindingParams) (*reply[findingJSON], error) {
	view, err := s.open(ctx, in.Org)
	if err != nil {
		return nil, err
	}
	f, err := s.Triage.Finding(ctx, view, in.ID)
	return &reply[findingJSON]{newFinding(f)}, err
}

func (s *server) dismissFinding(ctx context.Context, in *dismissInput) (*reply[findingJSON], error) {
	reason := cmp.Or(orZero(in.Body).Reason, in.Reason)
	f, err := s.Triage.Dismiss(ctx, auth.From(ctx), in.Org, in.ID, reason)
	return &reply[findingJSON]{newFinding(f)}, err
}

func (s *server) reopenFinding(ctx context.Context, in *FindingParams) (*reply[findingJSON], error) {
	f, err := s.Triage.Reopen(ctx, auth.From(ctx), in.Org, in.ID)
	return &reply[findingJSON]{newFinding(f)}, err
}

func newFinding(f triage.Finding) findingJSON {
	j := findingJSON{
		ID: f.ID, Kind: f.Kind, Severity: f.Severity, Producer: optionalRef(f.Producer), Consumer: optionalRef(f.Consumer),
		Members: convert(f.Members, newRef), Message: f.Message, Advice: f.Advice, Rule: orNull(f.Rule), ChangeID: orNull(f.ChangeID),
		Evidence: convert(f.Evidence, func(e finding.Evidence) evidenceJSON {
			return evidenceJSON{Text: e.Text, Address: orNull(e.Address), StateSerial: e.Serial, At: optionalTime(&e.At)}
		}),
	}
	if m := f.Fix; m != nil {
		j.Fix = &fixJSON{Label: m.Label, Steps: convert(m.Steps, newStep), Intent: (*intentJSON)(m.Intent)}
	}
	if d := f.Dismissal; d != nil {
		j.Dismissal = &dismissalJSON{By: d.By, Reason: d.Reason, At: d.At.UTC()}
	}
	return j
}
