package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/history"
)

type peerJSON struct {
	Subject
	Via       topology.Via `json:"via" enum:"grant,project,global" doc:"What allows the read."`
	ExpiresAt *time.Time   `json:"expires_at,omitempty" doc:"On a grant that ends: when."`
}

type peerListJSON struct {
	List[peerJSON]
	GrantsKnown   bool `json:"grants_known" doc:"False if the list may lack something, as a consumer list that it rests on could not be read."`
	GrantsUnknown int  `json:"grants_unknown" doc:"The number of such consumer lists."`
	FullyVisible  bool `json:"fully_visible" doc:"False if there may be workspaces that Weir's token cannot see."`
	AccessLimits
}

type readerJSON struct {
	Subject
	Addresses    []string              `json:"addresses" doc:"The data sources that make the read."`
	StateSerial  int64                 `json:"state_serial" doc:"The serial of the reader's state that shows it, or 0 if only a scan does."`
	Sources      []topology.ReadSource `json:"sources" enum:"state,code" doc:"Where the read was seen."`
	Disagreement string                `json:"disagreement,omitempty" doc:"Which of code and state says what, if they differ."`
	Uses         []scan.Use            `json:"uses" doc:"Where its code takes the output asked about, or else any output."`
	Usage        topology.Usage        `json:"usage,omitempty" enum:"uses,all_outputs,no_scan,incomplete_scan" doc:"Given an output: that it uses it, or why it may."`
	AllOutputs   bool                  `json:"all_outputs" doc:"Whether it may use outputs beyond those in uses."`
	Scan         *scanSummaryJSON      `json:"scan" doc:"The reader's scan. Null if it has none."`
	FirstSeen    time.Time             `json:"first_seen"`
	Allowed      *bool                 `json:"allowed" doc:"Whether sharing allows the read now. Null if unknown."`
	Via          *topology.Via         `json:"via" enum:"grant,project,global"`
}

type readerListJSON struct {
	List[readerJSON]
	Coverage
}

type answerJSON struct {
	Producer    refJSON       `json:"producer"`
	Consumer    refJSON       `json:"consumer"`
	Allowed     *bool         `json:"allowed" doc:"Null if unknown."`
	Via         *topology.Via `json:"via" enum:"self,grant,project,global"`
	ReadSeen    *bool         `json:"read_seen" doc:"Null if neither the consumer's state nor its code was fully inspected."`
	CheckedAt   *time.Time    `json:"checked_at" doc:"When the oldest of the producer's facts behind the answer was read."`
	Explanation string        `json:"explanation"`
	ExpiresAt   *time.Time    `json:"expires_at,omitempty" doc:"If a grant that ends allows it: when."`
	AccessLimits
}

type workspaceListInput struct {
	WorkspaceParams
	PageParams
}

type peersInput struct {
	WorkspaceParams
	PageParams
	AtParams
}

type canReadInput struct {
	PairParams
	AtParams
}

type outputInput struct {
	WorkspaceParams
	PageParams
	Output string `query:"output" maxLength:"255" doc:"Leaves out the readers that are known not to use this output."`
}

func (s *server) accessRoutes() {
	tags := []string{tagAccess}
	register(s, huma.Operation{
		OperationID: "list-consumers", Method: http.MethodGet, Path: workspacePath + "/consumers", Tags: tags,
		Summary: "List who may read a workspace", Description: "Broad sharing counts.",
	}, s.listConsumers)
	register(s, huma.Operation{
		OperationID: "list-producers", Method: http.MethodGet, Path: workspacePath + "/producers", Tags: tags,
		Summary: "List what a workspace may read", Description: "Broad sharing counts.",
	}, s.listProducers)
	register(s, huma.Operation{
		OperationID: "list-readers", Method: http.MethodGet, Path: workspacePath + "/readers", Tags: tags,
		Summary: "List who was seen to read a workspace",
	}, s.listReaders)
	register(s, huma.Operation{
		OperationID: "check-access", Method: http.MethodGet, Path: pairPath, Tags: tags,
		Summary: "Ask whether a consumer may read a producer, and whether it does",
	}, s.canRead)
}

func (s *server) listConsumers(ctx context.Context, in *peersInput) (*reply[peerListJSON], error) {
	view, producer, err := s.openWorkspaceAt(ctx, in.WorkspaceParams, in.AtParams, history.About{Audience: true})
	if err != nil {
		return nil, err
	}
	list, err := listOf(view.Consumers(producer), in.PageParams, peerKey, func(p topology.Peer) peerJSON {
		return peerJSON{newSubject(p.Workspace), p.Via, grantEnd(view.Graph, producer, p.Workspace)}
	})
	return peerList(view, list, view.ConsumerListsUnknown(producer), producer.Name), err
}

func (s *server) listProducers(ctx context.Context, in *peersInput) (*reply[peerListJSON], error) {
	view, consumer, err := s.openWorkspaceAt(ctx, in.WorkspaceParams, in.AtParams, history.About{})
	if err != nil {
		return nil, err
	}
	list, err := listOf(view.Producers(consumer), in.PageParams, peerKey, func(p topology.Peer) peerJSON {
		return peerJSON{newSubject(p.Workspace), p.Via, grantEnd(view.Graph, p.Workspace, consumer)}
	})
	return peerList(view, list, view.ProducerListsUnknown(consumer), ""), err
}

func peerKey(p topology.Peer) string { return p.Workspace.ID }

func peerList(v *organization.View, list List[peerJSON], unknown int, producer string) *reply[peerListJSON] {
	return &reply[peerListJSON]{peerListJSON{
		List: list, GrantsKnown: unknown == 0, GrantsUnknown: unknown, FullyVisible: v.Org.FullyVisible, AccessLimits: newAccessLimits(v, producer),
	}}
}

func grantEnd(g *topology.Graph, producer, consumer *topology.Workspace) *time.Time {
	if grant := g.Edge(topology.KindGrant, producer, consumer); grant != nil {
		return optionalTime(grant.Grant.ExpiresAt)
	}
	return nil
}

func (s *server) listReaders(ctx context.Context, in *outputInput) (*reply[readerListJSON], error) {
	view, producer, err := s.openWorkspace(ctx, in.WorkspaceParams)
	if err != nil {
		return nil, err
	}
	list, err := listOf(view.ReadersOf(producer, in.Output), in.PageParams, edgeKey, func(read *topology.Edge) readerJSON {
		answer := view.Access(producer, read.Consumer)
		j := readerJSON{
			Subject: newSubject(read.Consumer), Addresses: read.Addresses(), Sources: read.Sources(), Disagreement: read.Disagreement(),
			FirstSeen: read.FirstSeen.UTC(), Allowed: answer.Allowed, Via: orNull(answer.Via),
			Uses: read.Uses(in.Output), AllOutputs: read.OpenUsage() != "", Scan: newScanSummary(read.Consumer),
		}
		if read.InState() {
			j.StateSerial = read.Consumer.Inspected.Serial
		}
		if in.Output != "" {
			j.Usage = read.Usage(in.Output)
		}
		return j
	})
	notes := append(view.CoverageNotes(), producer.OutputNotes(in.Output)...)
	return &reply[readerListJSON]{readerListJSON{list, newCoverage(view.Coverage(), notes)}}, err
}

func (s *server) canRead(ctx context.Context, in *canReadInput) (*reply[answerJSON], error) {
	view, producer, err := s.openWorkspaceAt(ctx, WorkspaceParams{in.OrgParams, in.Producer}, in.AtParams, history.About{Names: []string{in.Consumer}})
	if err != nil {
		return nil, err
	}
	consumer, err := view.Workspace(in.Consumer)
	if err != nil {
		return nil, err
	}
	answer, err := s.Catalog.CanRead(ctx, view, producer, consumer)
	return &reply[answerJSON]{answerJSON{
		Producer: refOf(producer), Consumer: refOf(consumer), Allowed: answer.Allowed, Via: orNull(answer.Via),
		ReadSeen: answer.ReadSeen, CheckedAt: optionalTime(answer.CheckedAt), Explanation: answer.Explanation,
		ExpiresAt: grantEnd(view.Graph, producer, consumer), AccessLimits: newAccessLimits(view, producer.Name),
	}}, err
}
