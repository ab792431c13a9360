package reconcile_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

type object = map[string]any

// network shares net with every service, with more attributes.
func network(attributes ...string) string {
	return fmt.Sprintf("share \"network\" {\nproducers { names = [\"net\"] }\nconsumers { tags = [\"service\"] }\n%s\n}\n", strings.Join(attributes, "\n"))
}

const (
	auto      = `apply = "auto"`
	exclusive = `exclusive = true`

	// beacon is in every saved file. A proposal for a new probe shows that a pass has seen all that came before it.
	beacon = `
share "beacon" {
  producers { names = ["beacon"] }
  consumers { select = "name:probe-*" }
}
`
)

func service(name string) hcpsim.Workspace {
	return hcpsim.Workspace{Name: name, Tags: map[string]string{"service": "yes"}}
}

// world is a server over net, the service app, and other, which no rule picks.
type world struct {
	*apptest.Weir
	t *testing.T
}

func newSim(t *testing.T) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(hcpsim.Org{Name: "acme", Workspaces: []hcpsim.Workspace{{Name: "net"}, {Name: "other"}, {Name: "beacon"}, service("app")}})
	return sim
}

func start(t *testing.T, options apptest.Options) *world {
	t.Helper()
	if options.Sim == nil {
		options.Sim = newSim(t)
	}
	return &world{Weir: apptest.Start(t, options), t: t}
}

func (w *world) save(source string) {
	w.t.Helper()
	w.Put("~/rules", source+beacon).Want(http.StatusOK)
}

// refresh is what a webhook leads to.
func (w *world) refresh(name string) {
	w.t.Helper()
	w.Post("~/workspaces/"+name+"/refresh", nil).Want(http.StatusOK)
}

func (w *world) add(spec hcpsim.Workspace) {
	w.t.Helper()
	w.Sim.Add(spec)
	w.refresh(spec.Name)
}

type change struct {
	ID, Status, Author, Reason, Verdict string
	Steps                               []struct {
		Action, Rule string
		Consumer     string `json:"consumer_name"`
	}
}

// String is "status action consumer…".
func (c change) String() string {
	words := []string{c.Status, c.Steps[0].Action}
	if strings.HasPrefix(c.Verdict, "Withdrawn") {
		words[0] = "withdrawn"
	}
	for _, s := range c.Steps {
		words = append(words, s.Consumer)
	}
	return strings.Join(words, " ")
}

// changes lists those on a producer, oldest first.
func (w *world) changes(producer string) []change {
	var list struct{ Items []change }
	w.Get("~/changes?producer=" + producer).Want(http.StatusOK).Decode(&list)
	slices.Reverse(list.Items)
	return list.Items
}

// await waits until the changes on net are these, and returns the last.
func (w *world) await(want ...string) change {
	w.t.Helper()
	var got []change
	defer func() {
		if w.t.Failed() {
			w.t.Logf("the changes on net are %q", got)
		}
	}()
	apptest.Eventually(w.t, fmt.Sprintf("the changes on net are %q", want), func() bool {
		got = w.changes("net")
		return fmt.Sprintf("%q", got) == fmt.Sprintf("%q", want)
	})
	if len(got) == 0 {
		return change{}
	}
	return got[len(got)-1]
}

// rests is await, after which a later pass must add nothing.
func (w *world) rests(want ...string) change {
	w.t.Helper()
	w.await(want...)
	probe := fmt.Sprint("probe-", len(w.changes("beacon")))
	w.add(hcpsim.Workspace{Name: probe})
	apptest.Eventually(w.t, "a pass has seen "+probe, func() bool { return strings.Contains(fmt.Sprint(w.changes("beacon")), probe) })
	return w.await(want...)
}

func (w *world) decide(c change, verb string, status int) {
	w.t.Helper()
	w.Post("~/changes/"+c.ID+"/"+verb, object{}).Want(status)
}

func (w *world) wantUpstream(consumers string) {
	w.t.Helper()
	if got := strings.Join(w.Sim.Consumers("net"), " "); got != consumers {
		w.t.Errorf("upstream, net has the consumers %q, want %q", got, consumers)
	}
}

func says(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q does not say %q", text, part)
	}
}
