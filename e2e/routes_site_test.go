package e2e_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/web/ui"
)

// site is a server with two organizations, on which any route can be tried. All names in acme start with "ours-".
type site struct {
	*apptest.Weir
	t *testing.T
	// producer and consumer are ids.
	producer, consumer string
	bindings           int
}

func startSite(t *testing.T, configure func(*app.Config)) *site {
	t.Helper()
	sim := apptest.SimWith(t, hcpsim.Options{})
	sim.Add(
		hcpsim.Workspace{Name: "ours-net", Project: "platform", Consumers: []string{"ours-idle"}, State: hcpsim.Reading()},
		hcpsim.Workspace{Name: "ours-dns", Project: "platform", Sharing: hcpsim.Global, State: hcpsim.Reading()},
		hcpsim.Workspace{Name: "ours-app", Project: "shop", State: hcpsim.Reading("ours-dns")},
		hcpsim.Workspace{Name: "ours-idle", Project: "shop", State: hcpsim.Reading()},
		hcpsim.Workspace{Name: "other/theirs-net", Project: "platform"},
		hcpsim.Workspace{Name: "other/theirs-app", Project: "shop"},
	)
	sim.SetTeam(hcpsim.Team{Name: "platform-team", Members: []string{"dev-01"}})
	weir := apptest.Start(t, apptest.Options{Sim: sim, Configure: configure})
	return &site{Weir: weir, t: t, producer: sim.ID("ours-net"), consumer: sim.ID("ours-app")}
}

// visitor sends a token or a cookie, and any other headers.
type visitor http.Header

// visitors returns a way to call as each of the callers: by token to the API, and by a new session to pages.
func (s *site) visitors() map[string]func(line string) visitor {
	all := map[string]func(string) visitor{asNobody: func(string) visitor { return visitor{} }}
	for name, role := range map[string]rights.Role{
		asViewer:        {Name: rights.Viewer, Org: "acme"},
		asEditorOutside: {Name: rights.Editor, Org: "acme", Scope: "project:shop"},
		asEditorInScope: {Name: rights.Editor, Org: "acme", Scope: "project:platform"},
		asAdmin:         {Name: rights.Admin, Org: "acme"},
		asOtherAdmin:    {Name: rights.Admin, Org: "other"},
		asAdminOfAll:    {Name: rights.Admin, Org: rights.AllOrgs},
	} {
		token := s.NewToken(role).Token
		all[name] = func(line string) visitor {
			if strings.Contains(line, " /api/") {
				return visitor{"Authorization": {"Bearer " + token}}
			}
			return s.session(token)
		}
	}
	return all
}

func (s *site) session(token string) visitor {
	s.t.Helper()
	cookie, _, _ := strings.Cut(s.send(visitor{}, "POST /signin", "token="+token).Header.Get("Set-Cookie"), ";")
	if cookie == "" {
		s.t.Fatal("signing in set no cookie")
	}
	return visitor{"Cookie": {cookie}}
}

type siteReply struct {
	Status int
	Header http.Header
	Body   string
}

// send takes a request line, and a body that is JSON, a form or text. It follows no redirect.
func (s *site) send(v visitor, line, body string) siteReply {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	maps.Copy(req.Header, v)
	switch req.Close = true; {
	case strings.HasPrefix(body, "{"):
		req.Header.Set("Content-Type", "application/json")
	case strings.HasPrefix(path, "/api/"):
		req.Header.Set("Content-Type", "text/plain")
	default:
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer resp.Body.Close()
	var text []byte
	if resp.Header.Get("Content-Type") != "text/event-stream" {
		if text, err = io.ReadAll(resp.Body); err != nil {
			s.t.Fatal(err)
		}
	}
	return siteReply{resp.StatusCode, resp.Header, string(text)}
}

var sitePlaceholder = regexp.MustCompile(`\{[a-z_]+\}`)

// fill makes what an expectation's braces stand for, always in acme, and puts org in the path.
func (s *site) fill(e expectation, org string) (line, body string) {
	s.t.Helper()
	line = strings.Replace(strings.Replace(e.line, "/static/*", ui.Asset("icon.svg"), 1), "{org}", org, 1)
	return sitePlaceholder.ReplaceAllStringFunc(line, s.provide), sitePlaceholder.ReplaceAllStringFunc(e.body, s.provide)
}

func (s *site) provide(placeholder string) string {
	pair := "~/workspaces/" + s.producer + "/consumers/" + s.consumer
	idOf := func(r *apptest.Reply, status int) string { return r.Want(status).JSON("id").String() }
	switch placeholder {
	case "{ws}":
		return s.producer
	case "{consumer}":
		return s.consumer
	case "{team}":
		return "platform-team"
	case "{user}":
		return "dev-01"
	case "{check}":
		return "taskrs-unknown"
	case "{admin_token}":
		return apptest.AdminToken
	case "{proposal}":
		return idOf(s.Put(pair+"?propose=true&reason=why", nil), http.StatusAccepted)
	case "{applied}":
		s.Delete(pair).Want(http.StatusOK)
		return idOf(s.Put(pair, nil), http.StatusOK)
	case "{finding}":
		return s.Get("~/findings?status=all&kind=grant_without_read").JSON("items.0.id").String()
	case "{token}":
		s.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"})
		return s.Get("/api/v1/tokens").JSON("items.0.id").String()
	case "{binding}":
		s.bindings++
		return idOf(s.Post("/api/v1/bindings", map[string]any{"group": fmt.Sprint("team-", s.bindings), "role": "viewer", "org": "acme"}), http.StatusCreated)
	case "{plan_form}":
		return s.hidden("GET /orgs/acme/plan?action=grant&producer="+s.producer+"&consumer="+s.consumer, "", "shown")
	case "{rules_form}":
		form := "source=" + url.QueryEscape("# from the page") + "&base=" + s.Get("~/rules").Header.Get("Weir-Rules-Version")
		return form + "&" + s.hidden("POST /orgs/acme/rules", "do=preview&"+form, "shown")
	}
	s.t.Fatalf("nothing provides %s", placeholder)
	return ""
}

// hidden returns a field of a page's form, as name=value.
func (s *site) hidden(line, body, name string) string {
	page := s.send(visitor{"Authorization": {"Bearer " + s.Token}}, line, body).Body
	field := regexp.MustCompile(`name="` + name + `" value="([^"]*)"`).FindStringSubmatch(page)
	if field == nil {
		s.t.Fatalf("%s has no field %s", line, name)
	}
	return name + "=" + field[1]
}

// settled waits until no work is running, and sums up all that a request could have changed.
func (s *site) settled() string {
	s.t.Helper()
	s.AwaitSync()
	apptest.Eventually(s.t, "work to end", func() bool {
		return s.Get("~/changes?status=queued,applying").JSON("total").Int() == 0 &&
			!s.Get("~/webhooks").JSON("job.running").Bool() && !s.Get("~/run-task").JSON("job.running").Bool()
	})
	return fmt.Sprintln(
		"writes", s.Sim.Count(hcpsim.Writes), "changes", s.Get("~/changes?limit=1").JSON("[total,items.#.status]"),
		"proposals", s.Get("~/changes?status=proposed").JSON("total"), "events", s.Get("~/events?limit=1").JSON("total"),
		"admin events", s.Get("/api/v1/events?limit=1").JSON("total"), "synced", s.Get("~").JSON("sync.completed_at"))
}
