package changes_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestPlanPageShowsEachKindOfPlan(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	picked := "workspace=" + weir.Sim.ID("net") + "&workspace=" + weir.Sim.ID("metrics")
	for query, want := range map[string]struct {
		status int
		texts  []string
	}{
		"":                                       {200, []string{"Preview", "!Apply this plan", "!Invalid selector"}},
		"intent=grant&producers=name:db":         {200, []string{"Preview", "!Apply this plan", "!Invalid selector"}},
		"action=grant&producer=db&consumer=new":  {200, []string{"grant db to new", "Apply 1 step"}},
		"action=revoke&producer=db&consumer=app": {200, []string{"revoke db to app", "A known reader loses access"}},
		"action=admit&producer=net&consumer=new": {200, []string{"Nothing to change", "new may read net"}},
		"intent=narrow&" + picked:                {200, []string{"2 sharing changes on 2 producers", "5 can read it today, 1 afterwards Consumers: app", "denied for a moment"}},

		"action=set_sharing&producer=db&sharing=global":                          {200, []string{"explicit to global 2 can read it today, 5 afterwards", "Sharing gets broader"}},
		"action=set_sharing&producer=db&sharing=explicit&consumers=name:app,new": {200, []string{"Gain access: new Lose access: old"}},
		"action=set_sharing&producer=db&sharing=explicit&consumers=name:nobody":  {422, []string{"No workspace matches this selector", "!Apply this plan"}},
		"intent=grant&producers=name:db&consumers=project:apps":                  {200, []string{"1 grant on 1 producer"}},
		"intent=grant&producers=name:db&consumers=project:apps&same_tags=env":    {200, []string{"Nothing to change", "the same tags needs a value for env"}},
		"intent=grant&producers=name:metrics&consumers=name:new":                 {200, []string{"Nothing to change", "Share with the project’s members"}},
		"intent=narrow&producers=name:net&keep=name:new":                         {200, []string{"Consumers: app new"}},

		"intent=revoke&producers=db&consumers=":   {422, []string{"A bare word", "To pick every workspace", "!Apply this plan"}},
		"action=grant&producer=db&consumer=nwe":   {404, []string{`There is no workspace "nwe"`}},
		"action=grant&producer=db&consumer=db":    {422, []string{"its own consumer"}},
		"action=revoke&producer=net&consumer=old": {409, []string{"Narrow net"}},
		"action=destroy&producer=db&consumer=app": {422, []string{"Unknown action"}},
		"finding=fnd-0": {404, []string{"may have been fixed"}},
		"undo=chg-0":    {404, []string{"There is no change"}},
		"intent=narrow&workspace=ws-00000000000000": {200, []string{"leaves out 1 selected workspace"}},
	} {
		admin.Open("~/plan?"+query).Shows(want.status, want.texts...)
	}
	if n := weir.Get("~/changes").JSON("total").Int(); n != 0 {
		t.Errorf("previews made %d changes", n)
	}
}

func TestPlanIsSubmittedOnlyAsItWasShown(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	shown := admin.Open("~/plan?intent=grant&producers=name:db&consumers=project:apps&return=/orgs/acme/workspaces")
	weir.Sim.Load(hcpsim.Org{Name: "acme", Workspaces: []hcpsim.Workspace{{Name: "newer", Project: "apps"}}})
	weir.Sync()

	again := shown.Press("apply", "reason", "Typed once").Shows(409, "has changed since you saw it", "db to new newer", "Typed once")
	pagetest.WantConsumers(t, weir, "db", "app", "old")
	again.Press("apply", "reason", "Typed once").Once("Applied.").Shows(200, "Typed once", "Back to workspaces")
	pagetest.WantConsumers(t, weir, "db", "app", "new", "newer", "old")
	again.Press("apply").Shows(409, "Nothing to change")
}

func TestWarningsAreAcknowledgedById(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	shown := admin.Open("~/plan?intent=revoke&producers=name:db&consumers=name:*")
	shown.Press("apply").Shows(409, "1 warning still to acknowledge")
	shown.Press("apply", "acknowledge", "read_seen").Shows(409, "1 warning still to acknowledge")

	weir.Sim.SetReads("old", "db")
	weir.Sync()
	again := shown.Press("apply", shown.Boxes()...).Shows(409, "1 warning still to acknowledge", "old reads db")
	if ticked := again.All(`name="acknowledge" value="([^"]*)" checked`); len(ticked) != 1 || ticked[0] != shown.Boxes()[1] {
		t.Errorf("the boxes %v are ticked, want only %s", ticked, shown.Boxes()[1])
	}
	pagetest.WantConsumers(t, weir, "db", "app", "old")
	again.Press("apply", again.Boxes()...).Once("Applied.").Shows(200, "A known reader loses access (2 times)")
	pagetest.WantConsumers(t, weir, "db")
}

func TestOneBoxCoversOnlyTheWarningsThatItShowed(t *testing.T) {
	sim := pagetest.SmallEstate(t)
	readers := sim.AddNumbered("reader", 8)
	sim.Grant("db", readers...)
	for _, name := range readers {
		sim.SetReads(name, "db")
	}
	weir, admin := pagetest.StartOn(t, sim, nil)
	shown := admin.Open("~/plan?intent=revoke&producers=name:db&consumers=name:*").Shows(200, "9 warnings like this one", "reader-008 reads db")
	sim.SetReads("old", "db")
	weir.Sync()
	again := shown.Press("apply", shown.Boxes()...).Shows(409, "10 warnings still to acknowledge")
	again.Press("apply", again.Boxes()...).Once("Applied.")
	pagetest.WantConsumers(t, weir, "db")
}

func TestTheLargestPlanFitsInOneForm(t *testing.T) {
	sim := apptest.SimWith(t, hcpsim.Options{})
	sim.AddNumbered("producer", 100)
	sim.AddNumbered("consumer", 100)
	weir, admin := pagetest.StartOn(t, sim, func(cfg *app.Config) { cfg.ReadState, cfg.ReadTriggers = false, false })
	// The steps need not run for this, and are many.
	defer sim.PauseBefore(hcpsim.ListConsumers).Abort()

	shown := admin.Open("~/plan?intent=grant&producers=name:producer-*&consumers=name:consumer-*")
	shown.Shows(200, "10,000 grants on 100 producers", "1–50 of 100", "consumer-100")
	shown.Press("apply").Shows(200, "10,000 grants on 100 producers", "Author")
	if n := weir.Get("~/changes").JSON("items.0.steps.#").Int(); n != 10_000 {
		t.Errorf("the change has %d steps, want 10,000", n)
	}
}

func TestAnOutsideConsumerIsOfferedExplicitSharing(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	offer := admin.Open("~/plan?action=grant&producer=metrics&consumer=new").Shows(409).Follow("Share with the project’s members")
	offer.Shows(200, "Nobody loses access", "Gain access: new").Press("apply", offer.Boxes()...).Once("Applied.")
	pagetest.WantConsumers(t, weir, "metrics", "db", "new")
}

func TestPlanPageOffersOnlyWhatThePersonMayDo(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	const one, two = "~/plan?action=grant&producer=db&consumer=new", "~/plan?intent=narrow&producers=name:net,metrics"
	viewer, editor := admin.As(weir, rights.Viewer, ""), admin.As(weir, rights.Editor, "project:data")

	editor.Open(one).Shows(200, "Apply 1 step")
	editor.Open(two).Shows(200, "You cannot apply this plan", "does not cover net,", "!Apply 2 steps", "!Propose")
	shown := viewer.Open(one).Shows(200, "Propose this plan", "!Apply 1 step")
	shown.Press("propose").Shows(422, "A proposal needs a reason")
	viewer.Send(http.MethodPost, one, url.Values{"do": {"apply"}, "shown": shown.All(`name="shown" value="([^"]*)"`)}).Shows(403, "You cannot change", "Propose this plan")
	pagetest.WantConsumers(t, weir, "db", "app", "old")
}

func TestAPlanCanBeHadAsCodeWhenReadOnly(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, func(cfg *app.Config) { cfg.ReadOnly = true })
	shown := admin.Open("~/plan?intent=narrow&producers=name:net").Shows(200, "Weir is read-only", "!Apply 1 step", "approve your proposal as code")
	file := shown.Follow("As Terraform variables").Shows(200, "remote_state_sharing").Follow("Download")
	if want := fmt.Sprintf("%q, # app", weir.Sim.ID("app")); !strings.Contains(file.HTML, want) {
		t.Errorf("the variables lack %s:\n%s", want, file.HTML)
	}
	if got := file.Header.Get("Content-Disposition"); got != "attachment; filename=acme.auto.tfvars" {
		t.Errorf("Content-Disposition is %q", got)
	}
}

func TestTerraformExportWantsPartialVisibilityAcknowledged(t *testing.T) {
	sim := pagetest.SmallEstate(t)
	token := sim.AddToken(hcpsim.Token{Admin: []string{"db", "app", "old"}})
	_, admin := pagetest.StartOn(t, sim, func(cfg *app.Config) { cfg.Token = token })
	const page = "~/terraform?select=name:db"

	asked := admin.Open(page+"&download=1").Shows(200, "Weir may not see every workspace", "!workspace_id")
	admin.Open(page+"&acknowledge=visibility_unknown").Shows(200, "!workspace_id")
	admin.Open(page+"&acknowledge="+asked.Boxes()[1]).Follow("Download").Shows(200, `resource "tfe_workspace_settings"`, sim.ID("db"), "!Export to Terraform")
	admin.Open("~/terraform?select=name:nobody").Shows(200, "No workspace matches")
	admin.Open("~/terraform?select=colour:red").Shows(422, "Invalid selector")
}

func TestWithoutReadsNarrowingOffersToNameTheConsumers(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, func(cfg *app.Config) { cfg.ReadState = false })
	form := admin.Open("~/plan?intent=narrow&producers=name:net").Shows(409, "state reading is off").Follow("Name the consumers")
	shown := admin.Open(form.Path+"&sharing=explicit&consumers=name:app,net").Shows(200, "Some reads are unknown")
	shown.Press("apply", shown.Boxes()...).Once("Applied.")
	pagetest.WantConsumers(t, weir, "net", "app")
}
