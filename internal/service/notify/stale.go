package notify

import (
	"fmt"
	"net/url"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/store"
)

// staleConsumers tells of those that one producer has left behind for a day.
func staleConsumers(n store.Notice, publicURL string) string {
	link := publicURL + "/orgs/" + url.PathEscape(n.Org) + "/workspaces/" + url.PathEscape(n.ProducerName) + "#stale"
	return fmt.Sprintf("An output of %s in %s changed on %s. Still to run with it: %s.\n<%s|See what changed in Weir>",
		quote(n.ProducerName), quote(n.Org), past.Format(n.About.At), quote(plan.List(n.About.Names)), link)
}
