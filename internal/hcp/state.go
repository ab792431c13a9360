package hcp

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfstate"
)

// StateVersion is a state that can be inspected.
type StateVersion struct {
	topology.StateVersion
	// NoReads says that its summary shows nothing that InspectState would find.
	NoReads bool
	Summary StateSummary

	size int64
	// downloadURL opens the state to anyone who has it. Behind a pointer, no formatter prints it.
	downloadURL *string
}

type stateObject struct {
	identifier
	Attributes struct {
		stateAttributes
		Size        int64
		DownloadURL string `json:"hosted-state-download-url"`
	}
	Relationships struct{ Run toOne }
}

func (o stateObject) valid() bool { return o.is("state-versions") }

type stateAttributes struct {
	Serial    int64
	CreatedAt string `json:"created-at"`
	Commit    string `json:"vcs-commit-sha"`
	Processed bool   `json:"resources-processed"`
	Resources []resourceSummary
}

type resourceSummary struct {
	Type, Name, Module string
	Count              int
}

// StateSummary is what upstream says of a state's resources, which takes no download.
type StateSummary struct {
	// Known is false until upstream has processed the state, and where it sent no summary.
	Known bool
	Reads []SummarizedRead
}

// SummarizedRead is a data block that reads a workspace. A summary does not say which one.
type SummarizedRead struct {
	DataSource topology.DataSource
	// Module is "root" for the root module, and otherwise as the server writes it.
	Module, Name string
	Instances    int
}

// summary does not trust an empty list, which a server may simply not have filled in.
func (a stateAttributes) summary() StateSummary {
	summary := StateSummary{Known: a.Processed && len(a.Resources) > 0}
	for _, r := range a.Resources {
		switch source := topology.DataSource(strings.TrimPrefix(r.Type, "data.")); source {
		case "":
			summary.Known = false
		case topology.RemoteState, topology.TFEOutputs:
			summary.Reads = append(summary.Reads, SummarizedRead{DataSource: source, Module: r.Module, Name: r.Name, Instances: max(r.Count, 1)})
		}
	}
	return summary
}

func (a stateAttributes) version(id string, run toOne) topology.StateVersion {
	created, _ := time.Parse(time.RFC3339, a.CreatedAt) // Zero stands for an unknown time.
	return topology.StateVersion{
		ID: storable(id), Serial: a.Serial, CreatedAt: created.UTC(), Commit: storable(a.Commit), RunID: storable(run.Data.ID), Types: a.types(),
	}
}

func (a stateAttributes) types() scan.Types {
	names := make([]string, len(a.Resources))
	for i, r := range a.Resources {
		names[i] = r.Type
	}
	return scan.TypesOf(names...)
}

// noReads does not trust an empty summary, which a server may simply not have filled in. An empty state is cheap to download.
func (a stateAttributes) noReads() bool {
	return a.Processed && len(a.Resources) > 0 && !slices.ContainsFunc(a.Resources, func(r resourceSummary) bool {
		return r.Type == "" || tfstate.Relevant(strings.TrimPrefix(r.Type, "data."))
	})
}

// CurrentState reads a workspace's current state version. IsNotFound means no state, no workspace or no permission.
func (c *Client) CurrentState(ctx context.Context, workspaceID string) (StateVersion, error) {
	req := newCall("read the current state version of "+workspaceID, "workspaces", workspaceID, "current-state-version")
	doc, err := getOne[stateObject](ctx, c, req)
	if err != nil {
		return StateVersion{}, err
	}
	a := doc.Data.Attributes
	downloadURL := a.DownloadURL
	return StateVersion{StateVersion: a.version(doc.Data.ID, doc.Data.Relationships.Run), NoReads: a.noReads(), Summary: a.summary(), size: a.Size, downloadURL: &downloadURL}, nil
}
