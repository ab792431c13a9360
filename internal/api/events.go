package api

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/history"
)

type eventJSON struct {
	ID           string               `json:"id"`
	At           time.Time            `json:"at"`
	Action       topology.EventAction `json:"action" example:"grant_added"`
	Source       topology.Source      `json:"source" enum:"weir,outside"`
	Actor        *string              `json:"actor" doc:"Null for what was seen upstream."`
	Producer     *refJSON             `json:"producer" doc:"Unless the event is about an edge, the workspace that it is about. Names are those of the time."`
	Consumer     *refJSON             `json:"consumer"`
	Before       *string              `json:"before"`
	After        *string              `json:"after"`
	ChangeID     *string              `json:"change_id"`
	Reason       *string              `json:"reason"`
	Approver     *string              `json:"approver"`
	LikelySource *likelySourceJSON    `json:"likely_source,omitempty" doc:"On a change made outside, where code owns the producer's sharing."`
}

type likelySourceJSON struct {
	Workspace refJSON `json:"workspace" doc:"The workspace that holds that code."`
	RunID     *string `json:"run_id" doc:"Its latest run that Weir knew of at the time."`
	Inferred  bool    `json:"inferred" doc:"Always true: the upstream API does not say who made a change."`
}

// HistoryParams picks events.
type HistoryParams struct {
	PageParams
	Since  string               `query:"since" doc:"Only events at or after this time: RFC 3339, or a date, for the start of that day in UTC."`
	Until  string               `query:"until" doc:"Only events at or before this time: RFC 3339, or a date, for the end of that day in UTC."`
	Action topology.EventAction `query:"action" doc:"Only events with this action, such as grant_added."`
	Format string               `query:"format" enum:"json,csv" default:"json" doc:"The CSV holds every matching event, not one page."`
}

type eventsInput struct {
	OrgParams
	SelectParams
	HistoryParams
	Workspace string          `query:"workspace" doc:"Only events with this workspace at either end: an id, a name or a former name. The workspace may be gone."`
	Source    topology.Source `query:"source" enum:"weir,outside"`
}

func (s *server) eventRoutes() {
	register(s, huma.Operation{
		OperationID: "list-events", Method: http.MethodGet, Path: orgPath + "/events", Tags: []string{tagChanges},
		Summary: "List an organization's history, newest first", Responses: formats[List[eventJSON]](s, mediaCSV),
	}, s.listEvents)
	registerAdmin(s, huma.Operation{
		OperationID: "list-admin-events", Method: http.MethodGet, Path: "/events",
		Summary: "List the history of tokens and bindings, newest first", Responses: formats[List[eventJSON]](s, mediaCSV),
	}, s.listAdminEvents)
}

func (s *server) listEvents(ctx context.Context, in *eventsInput) (*huma.StreamResponse, error) {
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	filter.Select, filter.Source, filter.Workspace = in.Select, in.Source, in.Workspace
	if in.Workspace != "" {
		view, err := s.open(ctx, in.Org)
		if err != nil {
			return nil, err
		}
		if w, err := view.Recall(in.Workspace); err == nil {
			filter.Workspace = w.ID
		} else if !strings.HasPrefix(in.Workspace, "ws-") {
			return nil, err
		}
	}
	return s.history(ctx, in.HistoryParams, in.Org+"-history.csv", func(page ledger.Page) (ledger.List[topology.Event], error) {
		return s.History.Events(ctx, auth.From(ctx), in.Org, filter, page)
	})
}

func (s *server) listAdminEvents(ctx context.Context, in *HistoryParams) (*huma.StreamResponse, error) {
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	return s.history(ctx, *in, "weir-history.csv", func(page ledger.Page) (ledger.List[topology.Event], error) {
		return s.History.AdminEvents(ctx, auth.From(ctx), filter, page)
	})
}

func (p HistoryParams) filter() (history.EventFilter, error) {
	since, until, err := history.ParsePeriod(p.Since, p.Until)
	return history.EventFilter{Action: p.Action, Since: since, Until: until}, err
}

func newEvent(e topology.Event) eventJSON {
	j := eventJSON{
		ID: strconv.FormatInt(e.ID, 10), At: e.At.UTC(), Action: e.Action, Source: e.Source, Actor: orNull(e.Actor),
		Producer: optionalRef(e.Producer), Consumer: optionalRef(e.Consumer), Before: orNull(e.Before), After: orNull(e.After),
		ChangeID: orNull(e.ChangeID), Reason: orNull(e.Reason), Approver: orNull(e.Approver),
	}
	if s := e.LikelySource; s != nil {
		j.LikelySource = &likelySourceJSON{Workspace: refJSON{ID: &s.ID, Name: s.Name}, RunID: orNull(s.RunID), Inferred: true}
	}
	return j
}
