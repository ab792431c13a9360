package hcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/terraform/tfstate"
)

const (
	// MaxStates is how far back in a workspace's history Weir looks.
	MaxStates = 10 * pageSize
	// maxOutputs is the most that one state may have.
	maxOutputs = 10_000
)

// ListedState is a version in a workspace's history.
type ListedState struct {
	topology.StateVersion
	// Processed is false while upstream has yet to list its outputs.
	Processed bool
}

type listedStateObject struct {
	identifier
	Attributes struct {
		Serial    int64
		Status    string
		CreatedAt time.Time `json:"created-at"`
		Processed bool      `json:"resources-processed"`
	}
}

func (o listedStateObject) valid() bool {
	return o.is("state-versions") && !o.Attributes.CreatedAt.IsZero()
}

// States lists a workspace's state versions, oldest first, back to the one that was current at since.
// It starts later if upstream has dropped that one, or past MaxStates. IsNotFound means no workspace or no permission.
func (c *Client) States(ctx context.Context, org, workspace string, since time.Time) ([]ListedState, error) {
	req := newCall("list the state versions of "+workspace, "state-versions").
		with("filter[organization][name]", org).with("filter[workspace][name]", workspace)
	byAge := func(a, b ListedState) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.Serial, b.Serial))
	}
	var states []ListedState
	for page := 1; page != 0; {
		doc, err := getPage[listedStateObject](ctx, c, req, page)
		if err != nil {
			return nil, err
		}
		for _, o := range doc.Data {
			// No consumer has read a version whose upload is under way, or was given up.
			if a := o.Attributes; a.Status != "pending" && a.Status != "discarded" {
				states = append(states, ListedState{topology.StateVersion{ID: o.ID, Serial: a.Serial, CreatedAt: a.CreatedAt.UTC()}, a.Processed})
			}
		}
		// The order is not documented. In any other, only the whole list tells what is missing.
		newestFirst := len(states) > 1 && slices.IsSortedFunc(states, func(a, b ListedState) int { return byAge(b, a) })
		lastAllowed := page*pageSize >= MaxStates
		if newestFirst && (lastAllowed || !states[len(states)-1].CreatedAt.After(since)) {
			break
		}
		page = doc.Meta.Pagination.Next
		if page != 0 && lastAllowed {
			return nil, c.describe(req.what, &Error{text: fmt.Sprintf("there are more than %s, and the newest are not first", prose.Number(MaxStates))})
		}
	}
	slices.SortFunc(states, byAge)
	return slices.Compact(states), nil
}

type outputObject struct {
	identifier
	Attributes outputAttributes
}

func (o outputObject) valid() bool { return o.is("state-version-outputs") && o.Attributes.name != "" }

// outputAttributes lets go of a value as soon as it has been decoded.
type outputAttributes struct {
	name   string
	output tfstate.Output
}

func (a *outputAttributes) UnmarshalJSON(data []byte) error {
	var sent struct {
		Name      string
		Sensitive bool
		Value     json.RawMessage
		Type      json.RawMessage `json:"detailed-type"`
	}
	err := json.Unmarshal(data, &sent)
	a.name, a.output = storable(sent.Name), tfstate.NewOutput(sent.Value, sent.Type, sent.Sensitive)
	return err
}

// Outputs reads those of a state version that has been processed. It never asks for one output, which would reveal a sensitive value.
func (c *Client) Outputs(ctx context.Context, stateID string) (tfstate.Outputs, error) {
	req := newCall("list the outputs of "+stateID, "state-versions", stateID, "outputs")
	outputs := tfstate.Outputs{}
	for page := 1; page != 0; {
		doc, err := getPage[outputObject](ctx, c, req, page)
		if err != nil {
			return nil, err
		}
		for _, o := range doc.Data {
			outputs[o.Attributes.name] = o.Attributes.output
		}
		if max(len(outputs), doc.Meta.Pagination.Total) > maxOutputs {
			return nil, c.describe(req.what, &Error{text: fmt.Sprintf("there are more than %s, which is the most that Weir compares", prose.Number(maxOutputs))})
		}
		page = doc.Meta.Pagination.Next
	}
	return outputs, nil
}
