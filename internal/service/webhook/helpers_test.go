package webhook_test

import (
	"bytes"
	"net/http"
	"net/url"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/webhook"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const (
	listConfigurations  hcpsim.Pattern = "GET /*/*/notification-configurations"
	createConfiguration hcpsim.Pattern = "POST /*/*/notification-configurations"
)

// newSim has two projects: platform with dns and net, and shop with api, cart and web.
func newSim(t *testing.T, o hcpsim.Options) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, o)
	sim.Add(
		hcpsim.Workspace{Name: "dns", Project: "platform"}, hcpsim.Workspace{Name: "net", Project: "platform"},
		hcpsim.Workspace{Name: "api", Project: "shop"}, hcpsim.Workspace{Name: "cart", Project: "shop"},
		hcpsim.Workspace{Name: "web", Project: "shop"},
	)
	return sim
}

type server struct {
	*apptest.Weir
	t *testing.T
}

func start(t *testing.T, o apptest.Options) server {
	if o.Sim == nil {
		o.Sim = newSim(t, hcpsim.Options{})
	}
	return server{apptest.Start(t, o), t}
}

func selecting(query string) string { return "~/webhooks?select=" + url.QueryEscape(query) }

func (s server) coverage() *apptest.Reply { return s.Get("~/webhooks").Want(http.StatusOK) }

// job starts one, and returns the coverage of all workspaces once it is through.
func (s server) job(method, query string) *apptest.Reply {
	s.t.Helper()
	s.Do(method, selecting(query), nil).Want(http.StatusAccepted)
	return s.awaitJob()
}

func (s server) awaitJob() *apptest.Reply {
	s.t.Helper()
	apptest.Eventually(s.t, "the job ends", func() bool { return !s.coverage().JSON("job.running").Bool() })
	return s.coverage()
}

func (s server) install(query string) *apptest.Reply { return s.job(http.MethodPut, query) }
func (s server) remove(query string) *apptest.Reply  { return s.job(http.MethodDelete, query) }

// wantStatuses takes those of api, cart, dns, net and web.
func (s server) wantStatuses(want ...string) {
	s.t.Helper()
	equal(s.t, "statuses", s.coverage().Strings("items.#.status"), want)
}

// wantNotified finishes a run in every workspace, and checks which of them reach Weir.
func (s server) wantNotified(want ...string) {
	s.t.Helper()
	var got []string
	for _, name := range []string{"api", "cart", "dns", "net", "web"} {
		for _, d := range s.Sim.FinishRun(name) {
			if d.URL == s.URL+webhook.Path && d.Succeeded() {
				got = append(got, name)
			}
		}
	}
	equal(s.t, "workspaces that notify Weir", got, want)
}

func (s server) eventCount(action string) int64 {
	return s.Get("~/events").JSON(`items.#(action=="` + action + `")#|#`).Int()
}

// post delivers a body as it stands, and returns the status.
func (s server) post(body, signature string) int {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+webhook.Path, bytes.NewBufferString(body))
	if err != nil {
		s.t.Fatal(err)
	}
	if signature != "" {
		request.Header.Set("X-TFE-Notification-Signature", signature)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

func (s server) secret() string { return s.coverage().JSON("secret").String() }

func (s server) deliver(body string) int { return s.post(body, hcpsim.Sign(s.secret(), []byte(body))) }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
