package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

const (
	// FirstRecheck is the wait before the producer of a step that ended with calls in doubt is fetched again.
	// It doubles, so that minRechecks of them take about eight and a half minutes.
	FirstRecheck = time.Second
	minRechecks  = 9

	resultUnknown = "The result is unknown. Weir keeps checking, and will update this step if the call took effect. What went wrong: "
	neverSeen     = "Weir kept checking for several minutes and did not see this take effect. What went wrong: "
)

// ResultUnknown reports a step that has failed for now, but whose calls may have taken effect or may yet.
// That no longer matters once a later change has settled the same thing.
func (s *Step) ResultUnknown() bool { return s.failedInDoubt() && s.OvertakenBy == "" }

func (s *Step) failedInDoubt() bool { return s.Status == StepFailed && s.CallsInDoubt > 0 }

// Cause is the step's error, as people are told it.
func (s *Step) Cause() string {
	if s.OvertakenBy == "" {
		return s.Error
	}
	return strings.TrimPrefix(strings.TrimPrefix(s.Error, resultUnknown), neverSeen)
}

// Recheck counts one more look at the producer, and returns the wait before the next, or 0 if the doubt is over.
// fetched says that the last fetch of the producer succeeded. The doubt ends only after one that did.
func (s *Step) Recheck(fetched bool) time.Duration {
	s.Rechecks++
	if s.Rechecks < minRechecks || !fetched {
		return FirstRecheck << min(s.Rechecks, minRechecks)
	}
	s.CallsInDoubt, s.Error = 0, strings.Replace(s.Error, resultUnknown, neverSeen, 1)
	return 0
}

// SwitchConfirmedBy reports whether the producer's mode shows that the last switch of a step with an unknown result took effect.
// History may have that switch from the call's own reply, so no later fetch finds a difference to credit.
func (s *Step) SwitchConfirmedBy(mode topology.Sharing) bool {
	if !s.failedInDoubt() || s.Sharing == "" || s.Sharing == s.Before.Sharing || s.After != nil && s.After.Sharing == mode {
		return false
	}
	if s.RollingBack {
		return mode == s.Before.Sharing
	}
	return mode == s.Sharing
}

// ExplainsLate reports whether a call in doubt of a step that has ended accounts for a difference seen upstream.
// It asks more than Explains does, as others have had more time to make that difference.
func (s *Step) ExplainsLate(e topology.Event) bool {
	switch {
	case s.CallsInDoubt == 0 || e.Producer.ID != s.Producer || !s.Explains(e):
		return false
	case s.Action != plan.SetSharing:
		return true
	case e.Action == topology.GrantAdded:
		return slices.Contains(s.Consumers, e.Consumer.ID)
	case e.Action == topology.SharingChanged:
		return s.Sharing != s.Before.Sharing && (s.RollingBack || e.After != string(s.Before.Sharing))
	}
	return true
}

// Entry is a step with the change that it belongs to. The change's own steps are left out.
type Entry struct {
	Step
	Change Change
}

// LandedLate updates a step whose call has turned out to cause these events. later is the producer's steps
// that were accepted after it, oldest first. It returns the changes that make the last accepted intent hold again.
func (late *Entry) LandedLate(events []topology.Event, later []Entry) []Change {
	later = slices.DeleteFunc(slices.Clone(later), func(e Entry) bool { return !e.Succeeded() && e.Status != StepPending })
	late.CallsInDoubt--
	switch {
	case late.Action != plan.SetSharing:
		late.Succeed()
	case len(later) == 0:
		// One call is only part of such a step, so it runs again, to finish or to put the old mode back.
		late.Status, late.Attempts = StepPending, 0
		late.Error = cmp.Or(strings.TrimPrefix(late.Error, resultUnknown), "One of its calls took effect late.")
		return nil
	default:
		late.Error = strings.Replace(late.Error, resultUnknown, "One of its calls took effect late. What went wrong: ", 1)
	}
	var repairs []Change
	for _, e := range events {
		if e.Action == topology.SharingChanged {
			repairs = append(repairs, late.repairMode(e, later)...)
		} else {
			repairs = append(repairs, late.repairPair(e, later)...)
		}
	}
	return repairs
}

func (late *Entry) repairPair(e topology.Event, later []Entry) []Change {
	for _, last := range slices.Backward(later) {
		if last.Consumer != e.Consumer.ID && last.Consumers == nil && !last.Sharing.Broad() {
			continue
		}
		granted := last.Action == plan.Grant || slices.Contains(last.Consumers, e.Consumer.ID)
		if last.Status == StepPending || last.Sharing.Broad() || granted == (e.Action == topology.GrantAdded) {
			return nil
		}
		step := Step{ConsumerName: e.Consumer.Name, PlannedFrom: topology.SharingExplicit}
		step.Step = plan.Step{Action: plan.Revoke, Consumer: e.Consumer.ID, Rule: last.Rule}
		if granted {
			step.Action, step.ExpiresAt = plan.Grant, last.ExpiresAt
			return []Change{late.repair(last, step)}
		}
		// The consumer was last reported to have no access, so nobody is surprised by its losing it.
		return []Change{late.repair(last, step, plan.ReadSeen)}
	}
	return nil
}

// repairMode works out the mode that people were last told of, from the late step and those after it.
// If the producer now has another, it returns a change that puts that one back.
func (late *Entry) repairMode(e topology.Event, later []Entry) []Change {
	last, want := *late, *cmp.Or(late.After, late.Before)
	for _, next := range later {
		switch {
		case next.Status == StepPending && next.Sharing != "":
			return nil
		case next.Status == StepPending:
		case next.Action == plan.SetSharing:
			last, want = next, *next.After
		case next.Action == plan.Grant:
			want.Consumers = append(topology.Without(want.Consumers, []string{next.Consumer}), next.Consumer)
		default:
			want.Consumers = topology.Without(want.Consumers, []string{next.Consumer})
		}
	}
	now := topology.Sharing(e.After)
	if want.Sharing == now {
		return nil
	}
	step := Step{PlannedFrom: now, Step: plan.Step{Action: plan.SetSharing, Sharing: want.Sharing}}
	if !want.Sharing.Broad() {
		step.Consumers = append([]string{}, want.Consumers...)
	}
	return []Change{late.repair(last, step, plan.Codes()...)}
}

// repair returns a change that restores what last had achieved. It runs on the rights of whoever asked for that.
func (late *Entry) repair(last Entry, step Step, acknowledge ...string) Change {
	step.Producer, step.ProducerName = late.Producer, late.ProducerName
	c := Change{
		Org: last.Change.Org, Status: ChangeQueued, Steps: []Step{step},
		Author: last.Change.Author, Approver: last.Change.Approver, Consent: last.Change.Consent,
		Reason: "Restores the result of " + last.Change.ID + ", because a call of " + late.Change.ID + " took effect late.",
	}
	c.Acknowledged = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Acknowledged, acknowledge))))
	return c
}
