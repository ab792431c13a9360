package reconcile

import (
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/store"
)

// agenda is the work of one pass: the open proposals to withdraw, and the steps to ask for.
type agenda struct {
	withdraw []string
	batches  []*batch
}

// batch is steps that become one proposal or change.
type batch struct {
	heading
	steps []plan.Step
}

type heading struct {
	producer, rule string
	action         plan.Action
	automatic      bool
	// history says why an automatic rule asks this time.
	history string
}

func newAgenda(file *rules.File, steps []plan.Step, past store.RulesLedger) agenda {
	var a agenda
	unasked := make(map[store.Pair]plan.Step, len(steps))
	for _, step := range steps {
		unasked[pairOf(step)] = step
	}
	unwanted := func(s ledger.Step) bool {
		step := unasked[pairOf(s.Step)]
		// Code may have made some of the steps already.
		return s.Status == ledger.StepPending && (step.Action != s.Action || step.Rule != s.Rule)
	}
	// A proposal is never edited, as someone may be reading it. What remains of a withdrawn one is proposed afresh.
	wasProposed := map[store.Pair]bool{}
	for _, proposal := range past.Proposals {
		stale := slices.ContainsFunc(proposal.Steps, unwanted)
		if stale {
			a.withdraw = append(a.withdraw, proposal.ID)
		}
		for _, s := range proposal.Steps {
			if stale {
				wasProposed[pairOf(s.Step)] = !unwanted(s)
			} else {
				delete(unasked, pairOf(s.Step))
			}
		}
	}

	batches := map[heading]*batch{}
	for _, step := range steps {
		if _, ok := unasked[pairOf(step)]; !ok {
			continue
		}
		automatic := step.Action == plan.Grant && file.Automatic(step.Rule) && !wasProposed[pairOf(step)]
		h, ask := headingOf(step, automatic, past.Precedents[pairOf(step)])
		if !ask {
			continue
		}
		if batches[h] == nil {
			batches[h] = &batch{heading: h}
			a.batches = append(a.batches, batches[h])
		}
		batches[h].steps = append(batches[h].steps, step)
	}
	return a
}

// headingOf decides whether and how to ask for a step. Only a pair that newly matches goes without approval,
// so a rule neither retries by itself nor undoes what a person did.
func headingOf(step plan.Step, automatic bool, last store.Precedent) (h heading, ask bool) {
	h = heading{producer: step.Producer, rule: step.Rule, action: step.Action, automatic: automatic}
	switch repeat := last.Action == step.Action; {
	case last.Pending, repeat && last.Rejected:
		return heading{}, false
	case automatic && repeat:
		h.automatic, h.history = false, "an earlier grant failed or did not last"
	case automatic && last.Action != "" && last.Rule == "":
		h.automatic, h.history = false, "someone revoked it by hand"
	}
	return h, true
}
