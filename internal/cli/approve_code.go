package cli

import (
	"context"

	"github.com/weir/weir/client"
)

// approveAsCode comes before any file is replaced, so that someone who may not approve edits nothing.
// A change that awaits code is approved already, and a viewer may make its edit.
func (a *Approve) approveAsCode(ctx context.Context, s *session, r *report) (err error) {
	approval := a.approval(r)
	approval.AsCode = true
	if r.Change, err = s.api.ApproveChange(ctx, s.org, a.ID, &client.ApproveChangeParams{Body: approval}); err != nil {
		return err
	}
	if r.Change.Status == client.ChangeStatusAwaitingCode {
		s.out.line(green, "Approved %s as code. It closes when Weir sees the result: %s", a.ID, s.page(r.Change))
	} else {
		s.out.line(green, "Approved %s. Its result is there already, so it is closed.", a.ID)
	}
	return nil
}

func (a *Approve) approval(r *report) *client.Approval {
	return &client.Approval{Reason: a.Reason, Acknowledge: r.warningIDs()}
}
