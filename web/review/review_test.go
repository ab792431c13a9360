package review_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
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

func TestAReviewKeepsItsMarksAndItsReasonToThePlan(t *testing.T) {
	names := []string{"net"}
	for i := range 60 {
		names = append(names, fmt.Sprintf("app-%02d", i))
	}
	sim := apptest.SimWith(t, hcpsim.Options{}, names...)
	sim.Grant("net", names[1:]...)
	_, admin := pagetest.StartOn(t, sim, nil)
	mark := func(consumer string) string { return "mark:" + sim.ID("net") + "/" + sim.ID(consumer) }
	admin.Open("~/review?kept=99").Shows(200, "!Recorded")

	second := admin.Send(http.MethodPost, "~/review?page=2", url.Values{"do": {"turn"}, mark("app-00"): {"keep"}, mark("app-01"): {"revoke"}, "reason": {"Yearly audit"}})
	second.Shows(200, "app-59", "!app-00", "With 2 decisions on other pages", "Yearly audit").
		Press("save", mark("app-59"), "revoke", "reason", "Yearly audit").Shows(200, "2 revokes", "Yearly audit")

	admin.Open("~/review?kept=99").Shows(200, "Recorded 1 decision to keep")
}

func TestTheCSVNamesAKnownAuthorAndGuessesOnlyWithoutOne(t *testing.T) {
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "app", "web", "owner")
	sim.SetState("owner", hcpsim.State{Owns: []string{"net"}})
	weir, _ := pagetest.StartOn(t, sim, nil)
	id := weir.Put("~/workspaces/net/consumers/app?propose=true&reason=VPC", nil).Want(202).JSON("id").String()
	weir.Post("~/changes/"+id+"/approve?as_code=true", nil).Want(202)
	sim.Grant("net", "app", "web")
	weir.Sync()

	rows, err := csv.NewReader(bytes.NewReader(weir.Get("~/review?format=csv").Body)).ReadAll()
	if err != nil || len(rows) != 3 {
		t.Fatal(rows, err)
	}
	author := slices.Index(rows[0], "author")
	if rows[1][author] != "admin" || !strings.Contains(rows[2][author], "inferred") {
		t.Errorf("the authors are %q and %q", rows[1][author], rows[2][author])
	}
}
