package review_test

import (
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestAReviewOnThePageKeepsSomeAndPlansTheRest(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	mark := func(producer, consumer string) string {
		if consumer != "" {
			consumer = weir.Sim.ID(consumer)
		}
		return "mark:" + weir.Sim.ID(producer) + "/" + consumer
	}
	admin.As(weir, rights.Viewer, "").Open("~/review").Shows(200, "db to old", "no read seen", "Teams and tokens", "!Decision")
	admin.As(weir, rights.Editor, "project:core").Open("~/review").Press("save", mark("db", "app"), "keep").Shows(403, "Only an editor of db")

	admin.Open("~/review").Press("save", mark("db", "app"), "keep", "reason", "Needed").Shows(200, "Recorded 1 decision to keep", "kept by admin")
	admin.Open("~/review?not_reviewed_since="+time.Now().UTC().Format(time.DateOnly)).Shows(200, "!db to app").
		Press("save", mark("db", "old"), "revoke", mark("net", ""), "revoke").Shows(200, "1 revoke and 1 sharing change").
		Press("apply").Once("Applied.")
	pagetest.WantConsumers(t, weir, "db", "app")
	pagetest.WantConsumers(t, weir, "net", "app")
}
