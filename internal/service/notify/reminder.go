package notify

import (
	"fmt"
	"net/url"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/store"
)

// reminder tells of grants or a role that will end soon.
func reminder(n store.Notice, publicURL string) string {
	names, when := quote(plan.List(n.About.Names)), past.Format(n.About.At)
	if n.Kind == store.NoticeRoleEnding {
		return fmt.Sprintf("The role binding %s ends on %s.\n<%s/access/bindings|Renew it in Weir, if it is still needed>", names, when, publicURL)
	}
	return fmt.Sprintf("The access of %s to %s in %s ends on %s. To keep it, grant it again with a later date.\n<%s|See the grant in Weir>",
		names, quote(n.ProducerName), quote(n.Org), when, publicURL+"/orgs/"+url.PathEscape(n.Org)+"/changes/"+url.PathEscape(n.ChangeID))
}
