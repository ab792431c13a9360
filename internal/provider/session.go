package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/weir/weir/client"
)

const (
	// changePatience is how long a change that is accepted may take to apply.
	changePatience = 10 * time.Minute
	approvalPoll   = time.Second
)

// session is one Terraform command's way to one organization.
type session struct {
	api *client.Client
	org string
	// running is the workspace whose run this is, or empty outside HCP Terraform and Terraform Enterprise.
	running string

	fetched memo[string, *client.Workspace]
	// held says which grants a resource has made or adopted during this apply.
	held memo[pair, bool]
}

// pair is a producer and a consumer, by id.
type pair struct{ producer, consumer string }

// memo holds a value for each key, under a lock of its own.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) lock(key K) (value *V, unlock func()) {
	type entry struct {
		sync.Mutex
		value V
	}
	stored, _ := m.entries.LoadOrStore(key, &entry{})
	e := stored.(*entry)
	e.Lock()
	return &e.value, e.Unlock
}

// fetch asks upstream, once in an apply, for a workspace and its grants. Weir's copy may be minutes old, and the name another's by now.
func (s *session) fetch(ctx context.Context, nameOrID string) (*client.Workspace, error) {
	w, unlock := s.fetched.lock(strings.ToLower(nameOrID))
	defer unlock()
	var err error
	if *w == nil {
		*w, err = s.api.RefreshWorkspace(ctx, s.org, nameOrID, nil)
	}
	return *w, err
}

// access answers from Weir's copy, and is nil if either workspace has been deleted.
// Only upstream is believed on that: a server on a new database has not heard of the workspace yet.
func (s *session) access(ctx context.Context, p pair) (answer *client.Answer, exists bool, err error) {
	answer, err = s.api.CheckAccess(ctx, s.org, p.producer, p.consumer, nil)
	if !isMissing(err) {
		return answer, true, err
	}
	for _, id := range []string{p.producer, p.consumer} {
		if _, err := s.api.RefreshWorkspace(ctx, s.org, id, nil); isMissing(err) {
			return nil, false, nil
		} else if err != nil {
			return nil, false, err
		}
	}
	answer, err = s.api.CheckAccess(ctx, s.org, p.producer, p.consumer, nil)
	return answer, true, err
}

func via(a *client.Answer) string {
	if a.Via == nil {
		return ""
	}
	return *a.Via
}

func viaBroad(a *client.Answer) bool {
	return via(a) == client.AnswerViaGlobal || via(a) == client.AnswerViaProject
}

// request is a grant or a revoke, and what goes with it.
type request struct {
	action string
	pair
	reason      string
	acknowledge []string
	approval    time.Duration
}

// write makes the request or, where the caller may not, proposes it. It returns once the result has been read back.
func (s *session) write(ctx context.Context, r request) error {
	body := client.ChangeRequest{
		Steps:  []client.Step{{Action: r.action, Producer: r.producer, Consumer: r.consumer}},
		Reason: r.reason, Acknowledge: r.acknowledge,
	}
	change, err := s.api.CreateChange(ctx, s.org, body, nil)
	if code := client.ErrorCode(err); code == "forbidden" {
		body.Propose, body.Reason = true, cmp.Or(strings.TrimSpace(r.reason), "A weir_grant resource asks for this.")
		change, err = s.api.CreateChange(ctx, s.org, body, nil)
	}
	if err == nil {
		change, err = s.awaitDecision(ctx, change, r.approval)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, changePatience)
	defer cancel()
	if change, err = s.api.WaitForChange(ctx, s.org, change, nil); err == nil && change.Status != client.ChangeStatusApplied {
		err = undecided(change)
	}
	if err != nil {
		return fmt.Errorf("%s\n\n%s", sentence(err.Error()), s.api.ChangePage(s.org, change.ID))
	}
	return nil
}

// awaitDecision returns a proposal as it stands when someone has decided it, or patience has run out.
func (s *session) awaitDecision(ctx context.Context, change *client.Change, patience time.Duration) (*client.Change, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for change.Status == client.ChangeStatusProposed || change.Status == client.ChangeStatusAwaitingCode {
		select {
		case <-ctx.Done():
			return change, nil
		case <-time.After(approvalPoll):
		}
		latest, err := s.api.GetChange(ctx, s.org, change.ID, nil)
		if problem, refused := errors.AsType[*client.Problem](err); refused && !problem.Temporary() {
			return nil, err
		} else if err == nil {
			change = latest
		}
	}
	return change, nil
}

func undecided(c *client.Change) error {
	producer := c.Steps[0].ProducerName
	switch c.Status {
	case client.ChangeStatusProposed:
		return fmt.Errorf("an editor of %s must approve this first. It is proposed with the reason %q. "+
			"Send them the link below, and apply again once it is approved. To wait during the apply, set approval_timeout", producer, c.Reason)
	case client.ChangeStatusAwaitingCode:
		return fmt.Errorf("this is approved, but other code owns the consumer list of %s and must make the change. "+
			"The link below shows the edit. Apply again once that code has been applied", producer)
	}
	why := ""
	if c.Verdict != nil {
		why = fmt.Sprintf(" with the reason %q", *c.Verdict)
	}
	return fmt.Errorf("the change was %s by %s%s. Applying again proposes it anew", c.Status, *cmp.Or(c.Approver, new("someone")), why)
}
