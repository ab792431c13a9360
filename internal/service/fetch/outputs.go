package fetch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/terraform/tfstate"
)

// processingTime is how long upstream may take to list the outputs of a state. After that, it never will.
const processingTime = time.Hour

// ErrProcessing passes within seconds, as a rule.
var ErrProcessing = errors.New("upstream is still processing the outputs of its state")

var errOutputsDenied = errors.New("the token may not read its state versions and their outputs; give the token's team permission to read state versions")

// outputs compares a producer's current outputs with those at each of the moments, which come from Graph.OutputsDue.
// After a new state, it takes three requests, or four if an output may have gone back to an earlier value.
// If it fails, it returns the history that was known, with the Fault.
func (s Source) outputs(ctx context.Context, producer *topology.Workspace, moments []time.Time) (topology.OutputHistory, error) {
	c := comparison{client: s.Client, known: producer.Outputs, fetched: map[string]tfstate.Outputs{}}
	moments = slices.SortedFunc(slices.Values(moments), time.Time.Compare)
	history, err := c.run(ctx, s.Org, producer, moments)
	if hcp.IsNotFound(err) {
		err = errOutputsDenied
	}
	if err != nil {
		history = producer.Outputs
		history.Fault = err.Error() + "."
	}
	return history, err
}

// comparison holds the outputs of one producer's states for as long as they are being compared.
type comparison struct {
	client *hcp.Client
	known  topology.OutputHistory
	// states is oldest first, and ends with the current one. readable is those whose outputs upstream lists.
	states, readable []hcp.ListedState
	fetched          map[string]tfstate.Outputs
	// current is set by compareWith.
	current tfstate.Outputs
}

func (c *comparison) run(ctx context.Context, org string, producer *topology.Workspace, moments []time.Time) (topology.OutputHistory, error) {
	if err := c.list(ctx, org, producer, c.oldestNeeded(moments)); err != nil {
		return topology.OutputHistory{}, err
	}
	latest := c.states[len(c.states)-1]
	history := topology.OutputHistory{StateID: latest.ID, Written: latest.CreatedAt}
	carried, err := c.carry(ctx, moments)
	for _, moment := range moments {
		if _, done := history.At(moment); err != nil || done || !moment.Before(history.Written) {
			continue
		}
		earlier, found := carried.At(moment)
		if !found {
			earlier, err = c.compareWith(ctx, moment)
		}
		history.Earlier = append(history.Earlier, earlier)
	}
	return history, err
}

// oldestNeeded is how far back to list. A reader that has been stale for months must not make each new state cost the whole list.
func (c *comparison) oldestNeeded(moments []time.Time) time.Time {
	for _, moment := range moments {
		if _, found := c.known.At(moment); !found && (c.known.StateID == "" || moment.Before(c.known.Written)) {
			return moment
		}
	}
	return c.known.Written
}

// list fetches the states. It leaves out a state that is newer than the graph, which brings its own comparison.
func (c *comparison) list(ctx context.Context, org string, producer *topology.Workspace, since time.Time) error {
	states, err := c.client.States(ctx, org, producer.Name, since)
	if err != nil {
		return err
	}
	last := slices.IndexFunc(states, func(s hcp.ListedState) bool { return s.ID == producer.State.ID })
	if last < 0 {
		return ErrStateMissing
	}
	c.states = states[:last+1]
	c.readable = slices.DeleteFunc(slices.Clone(c.states), func(s hcp.ListedState) bool { return !s.Processed })
	return nil
}

func (c *comparison) outputs(ctx context.Context, state hcp.ListedState) (tfstate.Outputs, error) {
	if !state.Processed {
		return nil, ErrProcessing
	}
	if outputs, ok := c.fetched[state.ID]; ok {
		return outputs, nil
	}
	outputs, err := c.client.Outputs(ctx, state.ID)
	if err == nil {
		c.fetched[state.ID] = outputs
	}
	return outputs, err
}

// stateAt is the index of the state that was current at a moment, or -1 if it is not listed.
func (c *comparison) stateAt(moment time.Time) int {
	return sort.Search(len(c.states), func(i int) bool { return c.states[i].CreatedAt.After(moment) }) - 1
}

// compareWith compares the current outputs with those at an earlier moment.
func (c *comparison) compareWith(ctx context.Context, moment time.Time) (topology.EarlierOutputs, error) {
	at := c.stateAt(moment)
	if at < 0 {
		unknown := fmt.Sprintf("the state that was current at the last plan is gone, or is more than %s states back.", prose.Number(hcp.MaxStates))
		return topology.EarlierOutputs{From: moment, Until: moment.Add(time.Nanosecond), Unknown: unknown}, nil
	}
	state := c.states[at]
	earlier := topology.EarlierOutputs{From: state.CreatedAt, Until: c.states[at+1].CreatedAt}
	var err error
	if c.current, err = c.outputs(ctx, c.states[len(c.states)-1]); err != nil {
		return earlier, err
	}
	then, err := c.outputs(ctx, state)
	if hcp.IsNotFound(err) || errors.Is(err, ErrProcessing) && time.Since(state.CreatedAt) > processingTime {
		earlier.Unknown = "upstream lists none for the state that was current at the last plan."
		return earlier, nil
	}
	if err != nil {
		return earlier, err
	}
	changed, masked := c.current.Since(then)
	earlier.Changed, earlier.Masked = make(map[string]time.Time, len(changed)), masked
	for _, name := range changed {
		if earlier.Changed[name], err = c.changedAt(ctx, name, state); err != nil {
			return earlier, err
		}
	}
	return earlier, nil
}

// changedAt finds when an output lost the value that it had in a state, by halving the states since.
func (c *comparison) changedAt(ctx context.Context, name string, state hcp.ListedState) (time.Time, error) {
	then := c.fetched[state.ID][name]
	same, changed := slices.Index(c.readable, state), len(c.readable)-1
	for changed-same > 1 {
		middle := (same + changed) / 2
		outputs, err := c.outputs(ctx, c.readable[middle])
		if err != nil {
			return time.Time{}, err
		}
		if outputs[name].Against(then) == tfstate.Changed {
			changed = middle
		} else {
			same = middle
		}
	}
	return c.readable[changed].CreatedAt, nil
}

// carry brings what is known of the moments up to date, by comparing only the last state that was compared with the current one.
func (c *comparison) carry(ctx context.Context, moments []time.Time) (carried topology.OutputHistory, err error) {
	for _, moment := range moments {
		_, done := carried.At(moment)
		if earlier, found := c.known.At(moment); found && !done {
			carried.Earlier = append(carried.Earlier, earlier)
		}
	}
	if len(carried.Earlier) == 0 || c.known.StateID == c.states[len(c.states)-1].ID {
		return carried, nil
	}
	if at := c.stateAt(c.known.Written); at < 0 || at == len(c.states)-1 || c.states[at].ID != c.known.StateID {
		return topology.OutputHistory{}, nil
	}
	since, err := c.compareWith(ctx, c.known.Written)
	if err != nil || since.Unknown != "" {
		return topology.OutputHistory{}, err
	}
	undone, err := c.undone(ctx, carried.Earlier, since.Changed)
	for i, earlier := range carried.Earlier {
		changed := maps.Clone(since.Changed)
		maps.Copy(changed, earlier.Changed)
		maps.DeleteFunc(changed, func(name string, at time.Time) bool { return at.Equal(undone[name]) })
		carried.Earlier[i].Changed = changed
		carried.Earlier[i].Masked = slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier.Masked, since.Masked))))
	}
	return carried, err
}

// undone gives the outputs that a rollback has restored, each with the time of the change that it undid.
// To cost one request, it asks only the newest of the earlier states in which an output that changed again was different.
func (c *comparison) undone(ctx context.Context, known []topology.EarlierOutputs, changedAgain map[string]time.Time) (map[string]time.Time, error) {
	for _, earlier := range slices.Backward(known) {
		twice := maps.Clone(earlier.Changed)
		maps.DeleteFunc(twice, func(name string, _ time.Time) bool { return changedAgain[name].IsZero() })
		at := c.stateAt(earlier.From)
		if len(twice) == 0 || at < 0 || !c.states[at].Processed {
			continue
		}
		then, err := c.outputs(ctx, c.states[at])
		if hcp.IsNotFound(err) {
			break
		}
		maps.DeleteFunc(twice, func(name string, _ time.Time) bool { return c.current[name].Against(then[name]) != tfstate.Same })
		return twice, err
	}
	return map[string]time.Time{}, nil
}
