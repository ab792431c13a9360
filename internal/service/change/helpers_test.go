package change_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

var equal = apptest.Equal

type object = map[string]any

// estate has net and dns in the project platform, and app, db and web outside it. Sharing is explicit and nobody has a grant.
func estate(t *testing.T, options hcpsim.Options) *hcpsimtest.Sim {
	sim := apptest.SimWith(t, options, "app", "db", "web")
	sim.Add(hcpsim.Workspace{Name: "net", Project: "platform"}, hcpsim.Workspace{Name: "dns", Project: "platform"})
	return sim
}

// broadEstate is estate with net shared globally, read by app and db, and with web on its dormant list.
func broadEstate(t *testing.T, options hcpsim.Options) *hcpsimtest.Sim {
	sim := estate(t, options)
	sim.Grant("net", "web")
	sim.SetSharing("net", hcpsim.Global)
	sim.SetReads("app", "net")
	sim.SetReads("db", "net")
	return sim
}

func start(t *testing.T, sim *hcpsimtest.Sim) *apptest.Weir {
	t.Helper()
	w := apptest.Start(t, apptest.Options{Sim: sim})
	sim.ResetRequests()
	return w
}

func grant(producer, consumer string) plan.Step {
	return plan.Step{Action: plan.Grant, Producer: producer, Consumer: consumer}
}

func revoke(producer, consumer string) plan.Step { //nolint:unparam // A step reads best with its producer.
	return plan.Step{Action: plan.Revoke, Producer: producer, Consumer: consumer}
}

func narrow(producer string, consumers ...string) plan.Step {
	return plan.Step{Action: plan.SetSharing, Producer: producer, Sharing: "explicit", Consumers: append([]string{}, consumers...)}
}

// submit returns the change once it has ended.
func submit(c apptest.Client, steps ...plan.Step) *apptest.Reply {
	return ended(c, c.Post("~/changes", object{"steps": steps}))
}

func ended(c apptest.Client, reply *apptest.Reply) *apptest.Reply {
	if reply.Code() != "" {
		reply.Want(200)
	}
	return c.AwaitChange(reply.JSON("id").String())
}

// inBackground submits a step that the test holds up, and returns the function that waits for its change.
func inBackground(t *testing.T, w *apptest.Weir, c apptest.Client, step plan.Step) func() *apptest.Reply {
	t.Helper()
	before := w.Get("~/changes").JSON("total").Int()
	go c.Try("POST", "~/changes", object{"steps": []plan.Step{step}}) //nolint:errcheck // The list of changes tells.
	var id string
	apptest.Eventually(t, "the change to be accepted", func() bool {
		list := w.Get("~/changes")
		id = list.JSON("items.0.id").String()
		return list.JSON("total").Int() > before
	})
	return func() *apptest.Reply { return w.AwaitChange(id) }
}

// wantOutcome checks a change's status and that of each step.
func wantOutcome(t *testing.T, change *apptest.Reply, status string, steps ...string) {
	t.Helper()
	got := append([]string{change.JSON("status").String()}, change.Strings("steps.#.status")...)
	if want := append([]string{status}, steps...); strings.Join(got, " ") != strings.Join(want, " ") {
		t.Errorf("the change and its steps are %v, want %v: %.1500s", got, want, change.Body)
	}
}

func wantError(t *testing.T, change *apptest.Reply, part string) {
	t.Helper()
	if errors := change.JSON("steps.#.error").Raw; !strings.Contains(errors, part) {
		t.Errorf("the errors %s lack %q", errors, part)
	}
}

func wantProblem(t *testing.T, reply *apptest.Reply, status int, code string) {
	t.Helper()
	if reply.Want(status).Code() != code {
		t.Errorf("want the code %s in %s", code, reply.Body)
	}
}

func writes(sim *hcpsimtest.Sim) []string {
	var methods []string
	for _, r := range sim.Requests(hcpsim.Writes) {
		methods = append(methods, r.Method)
	}
	return methods
}

func editorOf(w *apptest.Weir, scope string) apptest.Client {
	return w.NewToken(rights.Role{Name: rights.Editor, Org: "acme", Scope: scope})
}

func revokeToken(w *apptest.Weir, c apptest.Client) {
	name := c.Get("/api/v1/me").JSON("name").String()
	w.Delete("/api/v1/tokens/" + w.Get("/api/v1/tokens").JSON(`items.#(name=="`+name+`").id`).String())
	c.Get("/api/v1/me").Want(401)
}
