package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// Every route is called, and each party that Weir tells a secret repeats it in an error.
func TestPromiseTheTokenStaysHomeAndSoDoesEverySecret(t *testing.T) {
	t.Parallel()
	var notified atomic.Bool
	chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no such hook: "+r.URL.Path, http.StatusBadGateway)
		notified.Store(true)
	}))
	t.Cleanup(chat.Close)
	idp, withProvider := mockProvider(t)
	const webhookSecret, notifySecret = "a-webhook-secret-of-32-characters", "the-secret-path-of-a-chat-hook"
	s := startSite(t, func(cfg *app.Config) {
		withProvider(cfg)
		cfg.WebhookSecret, cfg.NotifyURL = webhookSecret, chat.URL+"/"+notifySecret
	})
	apiToken := s.NewToken(rights.Role{Name: rights.Admin, Org: rights.AllOrgs}).Token
	admin, person := s.session(apiToken), s.singleSignOn(idp, "staff")
	secrets := map[string]string{
		"upstream token": s.Sim.Token, "admin token": apptest.AdminToken, "API token": apiToken, "client secret": idp.ClientSecret,
		"notify URL": notifySecret, "webhook secret": webhookSecret,
		"session":          strings.TrimPrefix(admin["Cookie"][0], "weir_session="),
		"person's session": strings.TrimPrefix(person["Cookie"][0], "weir_session="),
	}
	search := func(where, text string) {
		t.Helper()
		for name, secret := range secrets {
			if i := strings.Index(text, secret); i >= 0 {
				t.Errorf("%s holds the %s: …%.200s", where, name, text[max(0, i-100):])
			}
		}
	}
	try := func(v visitor, line, body string) {
		t.Helper()
		r := s.send(v, line, body)
		if strings.Contains(line, "/acme/webhooks") && r.Status < http.StatusBadRequest {
			r.Body = strings.Replace(r.Body, webhookSecret, "", 2)
		}
		search(line, fmt.Sprint(r))
	}

	echo := hcpsim.Body(http.StatusUnprocessableEntity, `{"errors":[{"title":"invalid","detail":"refused Bearer `+s.Sim.Token+`"}]}`)
	s.Sim.Fail(hcpsim.AddConsumers, 1, echo)
	search("a failed change", string(s.Put("~/workspaces/ours-app/consumers/ours-net", nil).Want(http.StatusBadGateway).Body))
	s.Sim.Fail(hcpsim.ReadByName, 1, echo)
	try(admin, "POST /api/v1/orgs/acme/workspaces/new/refresh", "")
	s.Sim.Fail(hcpsim.ListTriggers.For("ours-net"), hcpsim.Always, echo)
	s.Sim.Fail("POST /*/*/notification-configurations", hcpsim.Always,
		hcpsim.Body(http.StatusUnprocessableEntity, `{"errors":[{"title":"invalid","detail":"refused the token `+webhookSecret+`"}]}`))
	s.Put("~/webhooks?select=name:*", nil).Want(http.StatusAccepted)
	s.Post("~/sync", nil).Want(http.StatusAccepted)
	s.settled()
	for path, field := range map[string]string{"~/changes": "items.0.steps.0.error", "~/workspaces/ours-net": "read.triggers.error", "~/webhooks": "items.0.error"} {
		said := s.Get(path).JSON(field).String()
		if search(path, said); !strings.Contains(said, "refused ") {
			t.Errorf("%s does not pass on what upstream said: %q", path, said)
		}
	}

	// Slips that people make.
	try(admin, "DELETE /api/v1/tokens/"+apiToken, "")
	try(visitor{}, "GET /api/v1/me?token="+apiToken, "")
	try(visitor{}, "POST /signin", "token="+s.Sim.Token)
	try(visitor{"Authorization": {"Bearer " + s.Sim.Token}}, "GET /api/v1/me", "")

	viewer := s.session(s.NewToken(rights.Role{Name: rights.Viewer, Org: rights.AllOrgs}).Token)
	for _, e := range expectations() {
		line, body := s.fill(e, "acme")
		try(s.session(apiToken), line, body)
		if strings.HasPrefix(line, http.MethodGet) {
			try(viewer, line, body)
		}
	}
	apptest.Eventually(t, "a notice to be refused", notified.Load)
	search("the metrics", string(s.Get("/metrics").Want(http.StatusOK).Body))
	s.Stop()
	search("the log", s.Logs())
	search("the database", allRows(t, s.DatabaseURL))
}

// allRows is every row of every table, as text.
func allRows(t *testing.T, databaseURL string) (rows string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	// Each row goes as text, since XML has no form for an infinite time.
	err = conn.QueryRow(t.Context(), `
		SELECT string_agg(query_to_xml(format('SELECT t::text FROM %I t', tablename), true, false, '')::text, '')
		FROM pg_tables WHERE schemaname = 'public'`).Scan(&rows)
	if err != nil || !strings.Contains(rows, "ours-net") {
		t.Fatalf("dump the database: %v", err)
	}
	return rows
}
