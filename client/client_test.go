package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func serve(t *testing.T, handler http.Handler, config client.Config) *client.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	config.URL = server.URL + "/api/v1/"
	return must(client.New(config))
}

func TestEveryOperationHasAMethod(t *testing.T) {
	methods := map[string]bool{}
	for method := range reflect.TypeFor[*client.Client]().Methods() {
		methods[strings.TrimSuffix(strings.ToLower(method.Name), "text")] = true
	}
	operations := gjson.GetBytes(must(os.ReadFile("../docs/openapi.json")), "paths.@dig:operationId").Array()
	for _, id := range operations {
		if !methods[strings.ReplaceAll(id.String(), "-", "")] {
			t.Errorf("%s has no method: run go generate ./client", id)
		}
	}
	if len(operations) == 0 {
		t.Error("the description has no operations")
	}
}

func TestAgainstAServer(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "db", "net")
	sim.Grant("net", "app")
	w := apptest.Start(t, apptest.Options{Sim: sim})
	ctx, weir := t.Context(), must(client.New(client.Config{URL: w.URL, Token: w.Token}))

	all := must(weir.ListWorkspacesAll(ctx, "acme", &client.ListWorkspacesParams{Limit: 1}))
	if len(all.Items) != 3 || all.Items[2].Name != "net" || all.NextCursor != nil {
		t.Errorf("all pages hold %+v", all)
	}
	if csv := must(weir.ListEdgesText(ctx, "acme", &client.ListEdgesParams{Format: "csv", Kind: []string{"grant", "read"}})); !strings.Contains(csv.Body, "app") {
		t.Errorf("the CSV is %q", csv.Body)
	}
	if _, err := weir.ListEdges(ctx, "acme", &client.ListEdgesParams{Format: "csv"}); err == nil {
		t.Error("text was taken for JSON")
	}
	must(weir.SaveRules(ctx, "acme", "# None.\n", nil))
	if _, err := weir.ApplyRules(ctx, "acme", client.RulesApply{Source: "# Other.\n", Base: new(0)}, nil); client.ErrorCode(err) == "" {
		t.Errorf("a base of 0 was left out: %v", err)
	}
	if err := weir.RevokeToken(ctx, must(weir.CreateToken(ctx, client.TokenRequest{
		Name: "ci", Roles: []client.RoleRequest{{Role: client.RoleNameViewer, Org: "acme"}},
	}, nil)).ID, nil); err != nil {
		t.Error(err)
	}
	if _, err := weir.GetWorkspace(ctx, "acme", "net/consumers?x#", nil); client.ErrorCode(err) != "workspace_not_found" {
		t.Errorf("a name with a slash gives %v", err)
	}
	if _, err := weir.Revoke(ctx, "acme", "net", "", nil); err == nil || !strings.Contains(err.Error(), "{consumer}") {
		t.Errorf("an empty name gives %v", err)
	}

	must(weir.SetSharing(ctx, "acme", "net", client.SharingRequest{Sharing: client.StepSharingExplicit}, nil))
	apptest.Equal(t, "after a nil list", sim.Consumers("net"), "app")
	must(weir.SetSharing(ctx, "acme", "net", client.SharingRequest{Consumers: []string{}}, nil))
	apptest.Equal(t, "after an empty list", sim.Consumers("net"))

	sim.Fail(hcpsim.AddConsumers.For("net"), hcpsim.Always, hcpsim.Status(http.StatusUnprocessableEntity))
	change, err := weir.WaitForChange(ctx, "acme", must(weir.Grant(ctx, "acme", "net", "db", nil)), nil)
	if _, failed := errors.AsType[*client.ChangeError](err); !failed || change.Status != client.ChangeStatusFailed {
		t.Errorf("a failed change gives %v", err)
	}

	// The proxy adds what a newer client might send.
	newer := serve(t, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(must(url.Parse(w.URL)))
		r.Out.URL.RawQuery = "flavour=x"
	}}, client.Config{Token: w.Token})
	if _, err := newer.ListWorkspaces(ctx, "acme", nil); client.ErrorCode(err) != "invalid_request" || !strings.Contains(err.Error(), "flavour") {
		t.Errorf("a parameter that the server does not know gives %v", err)
	}
}

func reply(status int, mediaType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestAnswersThatAreNotWeirs(t *testing.T) {
	for name, handler := range map[string]http.Handler{
		"a redirect":      http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect),
		"a sign-in page":  reply(http.StatusOK, "text/html", "<p>Sign in"),
		"a proxy's error": reply(http.StatusBadGateway, "application/json", `{"message":"no upstream"}`),
	} {
		weir := serve(t, handler, client.Config{HTTPClient: http.DefaultClient})
		_, write := weir.Grant(t.Context(), "acme", "net", "app", nil)
		_, text := weir.GetRulesText(t.Context(), "acme", nil)
		for _, err := range []error{write, text, weir.RevokeToken(t.Context(), "id", nil)} {
			if !errors.Is(err, client.ErrNotWeir) {
				t.Errorf("%s gives %v", name, err)
			}
		}
	}
}

func TestWaitOutlastsARestartButNotARefusal(t *testing.T) {
	change := func(status string) http.HandlerFunc {
		return reply(http.StatusOK, "application/json", fmt.Sprintf(`{"id":"c","status":%q}`, status))
	}
	replies := make(chan http.HandlerFunc, 4)
	replies <- reply(http.StatusServiceUnavailable, "text/plain", "restarting")
	replies <- change("applying")
	replies <- change("applied")
	replies <- reply(http.StatusUnauthorized, "application/problem+json", `{"status":401,"code":"expired","detail":"Expired."}`)
	weir := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (<-replies)(w, r) }), client.Config{})

	queued, polls := &client.Change{ID: "c", Status: client.ChangeStatusQueued}, 0
	params := &client.WaitParams{Interval: time.Millisecond, Progress: func(*client.Change) { polls++ }}
	if got := must(weir.WaitForChange(t.Context(), "acme", queued, params)); got.Status != client.ChangeStatusApplied || polls != 3 {
		t.Errorf("it is %s after %d polls", got.Status, polls)
	}
	if _, err := weir.WaitForChange(t.Context(), "acme", queued, params); client.ErrorCode(err) != "expired" {
		t.Errorf("a refusal gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := weir.WaitForChange(ctx, "acme", queued, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gives %v", err)
	}
}
