// Package consent shows steps and their warnings, for the screens that plan or follow a change.
package consent

import (
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/web/ui"
)

// changePatience lets a small change finish before its page opens. A longer one shows its progress there.
const changePatience = time.Second

// OpenChange leads to the page of a change that has been accepted.
func OpenChange(p *ui.Page, changes *change.Service, c ledger.Change, back string) error {
	// The change is stored, so its page is the answer whatever becomes of the wait.
	_, _ = changes.Wait(p.Ctx, c, changePatience)
	return p.Redirect(p.ChangeHref(c.ID, "return", back))
}
