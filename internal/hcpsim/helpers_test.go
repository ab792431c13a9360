package hcpsim_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-tfe"
	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// start serves a simulator with the workspaces net and app, and returns an unaltered go-tfe client of its owner.
func start(t *testing.T, options hcpsim.Options) (*hcpsimtest.Sim, *tfe.Client) {
	t.Helper()
	sim := hcpsimtest.Start(t, options)
	sim.AddWorkspaces("net", "app")
	return sim, client(t, sim, sim.Token)
}

func client(t *testing.T, sim *hcpsimtest.Sim, token string) *tfe.Client {
	t.Helper()
	c, err := tfe.NewClient(&tfe.Config{Address: sim.URL, Token: token, HTTPClient: sim.Client})
	succeed(t, err)
	return c
}

type reply struct {
	status int
	header http.Header
	gjson.Result
}

// send makes a request that go-tfe cannot, or would hide the answer to. The request is "METHOD /path" under /api/v2.
func send(sim http.Handler, token, request, body string) reply {
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, "/api/v2"+path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+token)
	w := httptest.NewRecorder()
	sim.ServeHTTP(w, r)
	content, _ := io.ReadAll(w.Body)
	return reply{w.Code, w.Header(), gjson.ParseBytes(content)}
}

func get(sim http.Handler, path string) reply { return send(sim, hcpsim.OwnerToken, "GET "+path, "") }

func names(workspaces []*tfe.Workspace) (list []string) {
	for _, w := range workspaces {
		list = append(list, w.Name)
	}
	slices.Sort(list)
	return list
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func failsWith(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("want an error with %q, got: %v", text, err)
	}
}

const notFound = "resource not found"
