package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/topology"
)

type peerJSON struct {
	Subject
	Via topology.Via `json:"via" enum:"grant,project,global" doc:"What allows the read."`
}

type peerListJSON struct {
	List[peerJSON]
	GrantsKnown   bool `json:"grants_known" doc:"False if the list may lack something, as a consumer list that it rests on could not be read."`
	GrantsUnknown int  `json:"grants_unknown" doc:"The number of such consumer lists."`
	FullyVisible  bool `json:"fully_visible" doc:"False if there may be workspaces that Weir's token cannot see."`
}

type readerJSON struct {
	Subject
	Addresses   []string      `json:"addresses" doc:"The data sources that make the read."`
	StateSerial int64         `json:"state_serial" doc:"The serial of the reader's state that shows it."`
	FirstSeen   time.Time     `json:"first_seen"`
	Allowed     *bool         `json:"allowed" doc:"Whether sharing allows the read now. Null if unknown."`
	Via         *topology.Via `json:"via" enum:"grant,project,global"`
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
	ReadSeen    *bool         `json:"read_seen" doc:"Null if the consumer's state was not fully inspected."`
	CheckedAt   *time.Time    `json:"checked_at" doc:"When the oldest of the producer's facts behind the answer was read."`
	Explanation string        `json:"explanation"`
}

type workspaceListInput struct {
	WorkspaceParams
	PageParams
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
	}, s.checkAccess)
}

func (s *server) listConsumers(ctx context.Context, in *workspaceListInput) (*reply[peerListJSON], error) {
	view, producer, err := s.openWorkspace(ctx, in.WorkspaceParams)
	if err != nil {
		return nil, err
	}
	unknown := 0
	if !producer.GrantsKnown {
		unknown = 1
	}
	return peerList(view.Graph, view.Consumers(producer), unknown, in.PageParams)
}

func (s *server) listProducers(ctx context.Context, in *workspaceListInput) (*reply[peerListJSON], error) {
	view, consumer, err := s.openWorkspace(ctx, in.WorkspaceParams)
	if err != nil {
		return nil, err
	}
	unknown := 0
	for _, w := range view.Workspaces() {
		if !w.GrantsKnown && w != consumer {
			unknown++
		}
	}
	return peerList(view.Graph, view.Producers(consumer), unknown, in.PageParams)
}

func peerList(g *topology.Graph, peers []topology.Peer, unknown int, page PageParams) (*reply[peerListJSON], error) {
	key := func(p topology.Peer) string { return p.Workspace.ID }
	list, err := listOf(peers, page, key, func(p topology.Peer) peerJSON { return peerJSON{newSubject(p.Workspace), p.Via} })
	return &reply[peerListJSON]{peerListJSON{
		List: list, GrantsKnown: unknown == 0, GrantsUnknown: unknown, FullyVisible: g.Org.FullyVisible,
	}}, err
}

func (s *server) listReaders(ctx context.Context, in *workspaceListInput) (*reply[readerListJSON], error) {
	view, producer, err := s.openWorkspace(ctx, in.WorkspaceParams)
	if err != nil {
		return nil, err
	}
	list, err := listOf(view.Readers(producer), in.PageParams, edgeKey, func(read *topology.Edge) readerJSON {
		answer := view.Access(producer, read.Consumer)
		return readerJSON{
			Subject: newSubject(read.Consumer), Addresses: read.Addresses(), StateSerial: read.Consumer.Inspected.Serial,
			FirstSeen: read.FirstSeen.UTC(), Allowed: answer.Allowed, Via: orNull(answer.Via),
		}
	})
	return &reply[readerListJSON]{readerListJSON{list, readCoverage(view.Graph)}}, err
}

func (s *server) checkAccess(ctx context.Context, in *PairParams) (*reply[answerJSON], error) {
	view, producer, err := s.openWorkspace(ctx, WorkspaceParams{in.OrgParams, in.Producer})
	if err != nil {
		return nil, err
	}
	consumer, err := view.Workspace(in.Consumer)
	if err != nil {
		return nil, err
	}
	answer, err := s.Catalog.Check(ctx, view, producer, consumer)
	return &reply[answerJSON]{answerJSON{
		Producer: refOf(producer), Consumer: refOf(consumer), Allowed: answer.Allowed, Via: orNull(answer.Via),
		ReadSeen: answer.ReadSeen, CheckedAt: optionalTime(answer.CheckedAt), Explanation: answer.Explanation,
	}}, err
}
