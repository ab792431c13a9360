package api_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/api"
	"github.com/weir/weir/internal/platform/httpguard"
)

func TestBadInputNamesItsCause(t *testing.T) {
	t.Parallel()
	c := start(t)
	for _, bad := range []struct {
		line, body   string
		status       int
		code, saying string
	}{
		{"GET /nothing", "", 404, "route_not_found", "openapi.json"},
		{"DELETE ~/workspaces", "", 405, "method_not_allowed", "It takes GET"},
		{"GET /orgs/never", "", 404, "organization_not_found", "never"},
		{"GET /orgs/*/workspaces", "", 404, "organization_not_found", ""},
		{"GET ~/workspaces/never", "", 404, "workspace_not_found", "never"},
		{"GET ~/workspaces/a%2Fb/impact", "", 404, "workspace_not_found", "a/b"},
		{"GET ~/workspaces/net/consumers/never", "", 404, "workspace_not_found", "never"},
		{"GET ~/workspaces/a%00", "", 400, "malformed_request", "NUL"},
		{"GET ~/changes/never", "", 404, "change_not_found", ""},
		{"POST ~/changes/never/undo", "", 404, "change_not_found", ""},
		{"POST ~/findings/never/dismiss?reason=x", "", 404, "finding_not_found", ""},
		{"GET ~/events?workspace=never", "", 404, "workspace_not_found", "never"},

		{"GET ~/workspaces?limit=0", "", 422, "invalid_request", "limit"},
		{"GET ~/workspaces?limit=1001", "", 422, "invalid_request", "1000"},
		{"GET ~/workspaces?limit=ten", "", 422, "invalid_request", "limit"},
		{"GET ~/workspaces?select=a&select=b", "", 422, "invalid_request", "more than once"},
		{"GET ~/workspaces?selct=a", "", 422, "invalid_request", "select"},
		{"GET ~/workspaces?select=net colour:red", "", 422, "invalid_selector", "position 5"},
		{"GET ~/findings?select=tag:", "", 422, "invalid_selector", "position"},
		{"GET ~/events?select=tag:", "", 422, "invalid_selector", "position"},
		{"GET ~/order?select=" + strings.Repeat("x", 20_000), "", 422, "invalid_selector", ""},
		{"GET ~/edges?kind=grants", "", 422, "invalid_kind", "grant"},
		{"GET ~/findings?kind=read", "", 422, "invalid_kind", "dangling_read"},
		{"GET ~/graph?format=png", "", 422, "invalid_request", "mermaid"},
		{"GET ~/order?direction=up", "", 422, "invalid_request", "destroy"},
		{"GET ~/changes?status=open", "", 422, "invalid_request", "proposed"},
		{"GET ~/events?since=yesterday", "", 422, "invalid_request", "2026-01-31"},
		{"GET ~/events?action=grant_add", "", 422, "invalid_request", "grant_added"},
		{"PUT ~/workspaces/net/consumers/web?dry_run=true", "", 422, "invalid_request", "dry_run"},
		{"PUT ~/workspaces/net/consumers/web?propose=maybe", "", 422, "invalid_request", "propose"},
		{"PUT ~/workspaces/net/consumers/web", `{"dry_run":true}`, 422, "invalid_request", "dry_run"},

		{"POST ~/changes", "", 400, "malformed_request", "JSON"},
		{"POST ~/changes", `{"steps":`, 400, "malformed_request", "not JSON"},
		{"POST ~/changes", `[]`, 422, "invalid_request", "object"},
		{"POST ~/changes", `null`, 422, "invalid_request", "steps"},
		{"POST ~/changes", `{"steps":[null]}`, 422, "invalid_request", "steps[0]"},
		{"POST ~/changes", `{"steps":[{"action":"delete","producer":"net"}]}`, 422, "invalid_request", "steps[0].action"},
		{"POST ~/changes", `{"steps":[{"action":"grant","producer":"net"}]}`, 422, "invalid_step", "consumer"},
		{"POST ~/changes", `{"steps":[],"reason":"\u0000"}`, 400, "malformed_request", `\u0000`},
		{"PATCH ~/workspaces/net/sharing", `{"consumer":["web"]}`, 422, "invalid_request", "body.consumer"},
		{"PATCH ~/workspaces/net/sharing", `{"consumers":"web"}`, 422, "invalid_request", "array"},
		{"PATCH ~/workspaces/net/sharing", `{"consumers":[null]}`, 422, "invalid_request", "consumers[0]"},
		{"PATCH ~/workspaces/net/sharing", `{"consumers":["app"],"consumers":[]}`, 400, "malformed_request", "twice"},
		{"PATCH ~/workspaces/net/sharing", `{"sharing":"private"}`, 422, "invalid_request", "explicit"},
		{"POST ~/plans", `{"intent":"widen"}`, 422, "invalid_request", "narrow"},
		{"POST ~/plans", `{"intent":"grant","producers":"net","consumers":"name:web"}`, 422, "invalid_selector", "name:"},
		{"POST /tokens", `{"name":"ci","roles":[]}`, 422, "invalid_token_request", "roles"},
		{"POST /tokens", `{"name":"ci","roles":[{"role":"viewer","org":"*"}],"expires_in_days":0}`, 422, "invalid_request", "expires_in_days"},
		{"POST /tokens", `{"name":"ci","roles":[{"role":"editor","org":"*","scopes":"project:a"}]}`, 422, "invalid_request", "scopes"},
		{"POST /bindings", `{"role":"viewer","org":"*"}`, 422, "invalid_binding", "group"},
		{"POST /bindings", `{"group":"a","role":"admin","org":"*","scope":"project:a"}`, 422, "invalid_role", "editor"},
	} {
		status, text := c.send(bad.line, "application/json", bad.body)
		var p httpguard.Document
		if err := json.Unmarshal([]byte(text), &p); err != nil || status != bad.status || p.Status != status || p.Code != bad.code ||
			!strings.Contains(p.Detail, bad.saying) {
			t.Errorf("%.80s %s: got %d %.400s, want %d %s saying %q", bad.line, bad.body, status, text, bad.status, bad.code, bad.saying)
		}
	}
	c.get("~/changes").has("total", "0")
	c.get("/events").has("total", "0")
	c.wantNoWrites()
}

func TestBodies(t *testing.T) {
	t.Parallel()
	c := start(t)
	const intent = `{"intent":"narrow","producers":"name:dns"}`
	full := intent + strings.Repeat(" ", httpguard.MaxBody-len(intent))
	for _, sent := range []struct {
		mediaType, body string
		want            int
	}{
		{"application/json", full, http.StatusOK},
		{"application/json", full + " ", http.StatusRequestEntityTooLarge},
		{"application/json; charset=utf-8", intent, http.StatusOK},
		{"", intent, http.StatusOK},
		{"application/x-www-form-urlencoded", intent, http.StatusUnsupportedMediaType},
	} {
		if status, text := c.send("POST ~/plans", sent.mediaType, sent.body); status != sent.want {
			t.Errorf("%d bytes of %q: got %d %s, want %d", len(sent.body), sent.mediaType, status, text, sent.want)
		}
	}
	if status, text := c.send("PUT ~/workspaces/net/consumers/web", "application/json", `{"propose":true,"reason":"why"}`); status != http.StatusAccepted {
		t.Errorf("a proposal in the body of a grant: got %d %s", status, text)
	}
	if status, text := c.send("POST ~/sync", "application/json", "null"); status != http.StatusAccepted {
		t.Errorf("null for an optional body: got %d %s", status, text)
	}
	c.wantNoWrites()
}

// send sends a body as it stands, and asks for a type that no route has.
func (c client) send(line, mediaType, body string) (int, string) {
	c.t.Helper()
	method, path, _ := strings.Cut(strings.Replace(line, " ~", " /orgs/acme", 1), " ")
	req := must(http.NewRequestWithContext(c.t.Context(), method, c.as.URL+api.Prefix+strings.ReplaceAll(path, " ", "%20"), strings.NewReader(body)))
	req.Header = http.Header{"Authorization": {"Bearer " + c.as.Token}, "Content-Type": {mediaType}, "Accept": {"text/html"}}
	answer, err := http.DefaultClient.Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer answer.Body.Close()
	if got := answer.Header.Get("Content-Type"); answer.StatusCode >= http.StatusBadRequest && got != httpguard.ProblemType {
		c.t.Errorf("%.80s: a problem has the type %q", line, got)
	}
	return answer.StatusCode, string(must(io.ReadAll(answer.Body)))
}
