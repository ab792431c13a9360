package api_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/weir/weir/internal/api"
	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

type object = map[string]any

func reads(producers ...string) *hcpsim.State {
	state := &hcpsim.State{}
	for _, name := range producers {
		state.Reads = append(state.Reads, hcpsim.Read{Workspace: name, Name: name})
	}
	return state
}

// estate has each mode and each kind of edge, a grant with no read, a read with no grant, and a read of nothing.
func estate() hcpsim.Org {
	prod := map[string]string{"env": "prod"}
	return hcpsim.Org{
		Name:     "acme",
		Projects: []hcpsim.Project{{Name: "payments", Tags: map[string]string{"team": "pay"}}},
		Workspaces: []hcpsim.Workspace{
			{Name: "net", Project: "platform", Tags: prod, Consumers: []string{"app", "idle"}, State: reads()},
			{Name: "dns", Project: "platform", Sharing: hcpsim.Global, State: reads()},
			{Name: "app", Project: "payments", Tags: prod, FlatTags: []string{"service"}, TriggeredBy: []string{"net"}, State: reads("net", "dns")},
			{Name: "idle", Project: "payments", State: reads()},
			{Name: "ledger", Project: "payments", Tags: prod, State: reads("app", "mysql")},
			{Name: "db", Project: "payments", Sharing: hcpsim.InProject, State: reads()},
			{Name: "web", Project: "shop", Tags: map[string]string{"env": "dev"}},
		},
	}
}

// client holds every reply against the OpenAPI description.
type client struct {
	t    *testing.T
	weir *apptest.Weir
	sim  *hcpsimtest.Sim
	as   apptest.Client
}

func start(t *testing.T, configure ...func(*app.Config)) client {
	t.Helper()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(estate())
	weir := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) {
		for _, edit := range configure {
			edit(cfg)
		}
	}})
	return client{t, weir, sim, weir.Client}
}

func (c client) with(role rights.RoleName, scope string) client {
	c.as = c.weir.NewToken(rights.Role{Name: role, Org: "acme", Scope: scope})
	return c
}

type reply struct {
	*apptest.Reply
	t       *testing.T
	request string
}

// do takes a request line such as "GET ~/tags" or "GET /me".
func (c client) do(line string, body any, status int) reply {
	c.t.Helper()
	method, path, _ := strings.Cut(strings.Replace(line, " ~", " /orgs/acme", 1), " ")
	r := reply{c.as.Do(method, api.Prefix+strings.ReplaceAll(path, " ", "%20"), body), c.t, line}
	if r.Status != status {
		c.t.Fatalf("%s: got %d %s, want %d", line, r.Status, r.Body, status)
	}
	path, _, _ = strings.Cut(path, "?")
	if err := described().check(method, path, r.Reply); err != nil {
		c.t.Errorf("%s is not as described: %v", line, err)
	}
	return r
}

func (c client) get(path string) reply {
	c.t.Helper()
	return c.do("GET "+path, nil, http.StatusOK)
}

// refused wants a problem with this status and code, whose detail holds saying.
func (c client) refused(line string, body any, status int, code, saying string) reply {
	c.t.Helper()
	r := c.do(line, body, status)
	if detail := r.text("detail"); r.Code() != code || !strings.Contains(detail, saying) {
		c.t.Errorf("%s: got %s %q, want %s saying %q", line, r.Code(), detail, code, saying)
	}
	return r
}

// has compares the JSON at a gjson path.
func (r reply) has(path, want string) reply {
	r.t.Helper()
	if got := r.JSON(path + "|@ugly").Raw; got != want {
		r.t.Errorf("%s: %s is %s, want %s", r.request, path, got, want)
	}
	return r
}

func (r reply) text(path string) string { return r.JSON(path).String() }

func (r reply) contains(parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !bytes.Contains(r.Body, []byte(part)) {
			r.t.Errorf("%s lacks %q:\n%s", r.request, part, r.Body)
		}
	}
}

func (r reply) rows() [][]string {
	r.t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(r.Body)).ReadAll()
	if err != nil {
		r.t.Fatal(err)
	}
	return rows[1:]
}

func (c client) wantUpstream(producer, consumers string) {
	c.t.Helper()
	if got := strings.Join(c.sim.Consumers(producer), " "); got != consumers {
		c.t.Errorf("upstream, %s has the consumers %q, want %q", producer, got, consumers)
	}
}

func (c client) wantNoWrites() {
	c.t.Helper()
	if writes := c.sim.Requests(hcpsim.Writes); len(writes) > 0 {
		c.t.Errorf("sent upstream: %+v", writes)
	}
}

// description validates replies.
type description struct {
	mu       sync.Mutex
	routes   *chi.Mux
	compiler *jsonschema.Compiler
	Paths    map[string]map[string]struct {
		Responses map[string]struct{ Content map[string]any }
	}
}

var described = sync.OnceValue(func() *description {
	d := &description{routes: chi.NewRouter(), compiler: jsonschema.NewCompiler()}
	text := must(api.Description())
	must(0, json.Unmarshal(text, d))
	must(0, d.compiler.AddResource("weir:api", must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))))
	for path := range d.Paths {
		d.routes.Handle(path, http.NotFoundHandler())
	}
	return d
})

func (d *description) check(method, path string, r *apptest.Reply) error {
	route, method, status := d.routes.Find(chi.NewRouteContext(), method, path), strings.ToLower(method), strconv.Itoa(r.Status)
	responses := d.Paths[route][method].Responses
	if _, listed := responses[status]; !listed && r.Status >= http.StatusBadRequest {
		status = "default"
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	response, listed := responses[status]
	switch {
	case responses == nil && r.Status >= http.StatusBadRequest, listed && len(r.Body) == 0:
		return nil
	case response.Content[mediaType] == nil:
		return fmt.Errorf("it has no reply %d of type %q", r.Status, mediaType)
	case !strings.HasSuffix(mediaType, "json"):
		return nil
	}
	token := func(s string) string { return url.PathEscape(strings.ReplaceAll(s, "/", "~1")) }
	d.mu.Lock()
	defer d.mu.Unlock()
	schema := must(d.compiler.Compile(fmt.Sprintf("weir:api#/paths/%s/%s/responses/%s/content/%s/schema", token(route), method, status, token(mediaType))))
	return schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(r.Body))))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
