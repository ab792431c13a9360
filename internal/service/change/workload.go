package change

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
)

// Arbiter is given a workspace's proposal of a grant to itself, before that is stored. It returns it, approved if a rule allows that.
type Arbiter func(context.Context, *organization.View, ledger.Change) (ledger.Change, error)

// Consult sets the arbiter. Call it before serving.
func (s *Service) Consult(arbiter Arbiter) { s.arbiter = arbiter }

// submitOwn is Submit for a run, which may ask for one grant to its workspace, or give one up.
func (s *Service) submitOwn(ctx context.Context, who rights.Principal, v *organization.View, r Request) (ledger.Change, error) {
	if err := requireOwn(who, v, r.Steps); err != nil {
		return ledger.Change{}, err
	}
	r.Steps = []plan.Step{r.Steps[0]}
	r.Steps[0].Rule = ""
	asks := r.Steps[0].Action == plan.Grant
	if asks {
		r.Propose, r.Reason = true, cmp.Or(strings.TrimSpace(r.Reason), "The workspace asks for this access in its code.")
		// A rule goes by the workspace's tags and project, and the mirror's may be minutes old.
		if _, err := s.refetch.Discover(ctx, v.Org.Name, who.ID); err != nil {
			return ledger.Change{}, err
		}
	}
	v, err := s.catalog.Latest(ctx, v.Org.Name)
	if err == nil {
		v, err = s.discover(ctx, v, r.Steps)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	c, err := s.Prepare(ctx, who, v, r)
	if err == nil && asks && s.arbiter != nil {
		c, err = s.arbiter(ctx, v, c)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	return s.store.SubmitChange(ctx, c)
}

// requireOwn keeps a run from submitting or proposing anything but its own access. It lets every other caller pass.
func requireOwn(who rights.Principal, v *organization.View, steps []plan.Step) error {
	if who.Kind != rights.KindWorkload {
		return nil
	}
	if len(steps) != 1 || !aboutItself(who.Identity, v, steps[0]) {
		return problem.New(problem.Forbidden, "not_own_access",
			"A run can only ask for or give up one grant in which its own workspace is the consumer, and this is %s. For any other change, use a Weir API token.", who.Name)
	}
	return who.RequireApplyPhase()
}

func aboutItself(who rights.Identity, v *organization.View, step plan.Step) bool {
	consumer, known := v.Find(step.Consumer)
	return step.Action != plan.SetSharing && known && who.IsWorkspace(consumer.ID)
}

// givesUp reports whether the steps only revoke the caller's own access, which takes no editor.
func givesUp(who rights.Identity, v *organization.View, steps []plan.Step) bool {
	return len(steps) > 0 && !slices.ContainsFunc(steps, func(s plan.Step) bool { return s.Action != plan.Revoke || !aboutItself(who, v, s) })
}
