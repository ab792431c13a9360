// Package api is the REST API. Its handlers translate between JSON and the services, and hold no rules.
package api

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/service/check"
	"github.com/weir/weir/internal/service/history"
	"github.com/weir/weir/internal/service/install"
	"github.com/weir/weir/internal/service/reconcile"
	"github.com/weir/weir/internal/service/refetch"
	"github.com/weir/weir/internal/service/reviews"
	"github.com/weir/weir/internal/service/runtask"
	"github.com/weir/weir/internal/service/scans"
	"github.com/weir/weir/internal/service/snapshot"
	"github.com/weir/weir/internal/service/syncer"
	"github.com/weir/weir/internal/service/triage"
	"github.com/weir/weir/internal/service/webhook"
)

// Prefix is the path under which the API lives.
const Prefix = "/api/v1"

// Services is what the handlers call.
type Services struct {
	Auth     *auth.Service
	Catalog  *catalog.Catalog
	Triage   *triage.Service
	History  *history.Service
	Reviews  *reviews.Service
	Scans    *scans.Service
	Refetch  *refetch.Service
	Sync     *syncer.Requests
	Plans    *change.Planner
	Changes  *change.Service
	Rules    *reconcile.Service
	Install  *install.Service
	Webhooks *webhook.Service
	Checks   *check.Service
	RunTask  *runtask.Service
	Log      *slog.Logger
}

type server struct {
	Services
	api huma.API
	// snapshot is set only by OnSnapshot.
	snapshot *snapshot.Snapshot
}

// Routes mounts the API on the root router, which must already use auth's middleware.
func Routes(root chi.Router, services Services) {
	r := chi.NewRouter()
	r.Use(requireCaller)
	r.NotFound(routeNotFound)
	r.MethodNotAllowed(methodNotAllowed(r))
	s := newServer(r, services)
	root.Post(webhook.Path, s.receiveWebhook)
	root.Post(runtask.Path, s.receiveRunTask)
	root.Mount(Prefix, r)
}

func newServer(r chi.Router, services Services) *server {
	s := &server{Services: services, api: humachi.New(r, newConfig())}
	s.organizationRoutes()
	s.workspaceRoutes()
	s.graphRoutes()
	s.accessRoutes()
	s.teamRoutes()
	s.reviewRoutes()
	s.dependencyRoutes()
	s.staleRoute()
	s.scanRoutes()
	s.checkRoutes()
	s.findingRoutes()
	s.summaryRoute()
	s.htmlReportRoutes()
	s.planRoutes()
	s.previewRoutes()
	s.outlineRoute()
	s.writeRoutes()
	s.changeRoutes()
	s.eventRoutes()
	s.rulesRoutes()
	s.installRoutes()
	s.tokenRoutes()
	s.bindingRoutes()
	s.descriptionRoute()
	refineSchemas(s.api.OpenAPI())
	return s
}

func (s *server) description() ([]byte, error) {
	description, err := json.MarshalIndent(s.api.OpenAPI(), "", "  ")
	return append(description, '\n'), err
}

func (s *server) descriptionRoute() {
	description := sync.OnceValues(s.description)
	register(s, huma.Operation{
		OperationID: "get-description", Method: http.MethodGet, Path: "/openapi.json", Tags: []string{tagServer},
		Summary: "Get this description", Responses: formats[map[string]any](s),
	}, func(context.Context, *struct{}) (*formatted, error) {
		body, err := description()
		return &formatted{ContentType: mediaJSON, Body: body}, err
	})
}

// requireCaller sits in chi, so that it also covers what huma does not route.
func requireCaller(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusal := auth.Refusal(r.Context()); refusal != nil {
			httpguard.WriteProblem(w, r, refusal)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func routeNotFound(w http.ResponseWriter, r *http.Request) {
	httpguard.WriteProblem(w, r, problem.New(problem.NotFound, "route_not_found",
		"The API has no route at this path. %s/openapi.json lists the routes.", Prefix))
}

func methodNotAllowed(routes chi.Routes) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		path := strings.TrimPrefix(r.URL.EscapedPath(), Prefix)
		methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
		allowed := strings.Join(slices.DeleteFunc(methods, func(method string) bool {
			return !routes.Match(chi.NewRouteContext(), method, path)
		}), ", ")
		w.Header().Set("Allow", allowed)
		httpguard.WriteProblem(w, r, problem.New(http.StatusMethodNotAllowed, "method_not_allowed",
			"This path does not take %s. It takes %s.", r.Method, allowed))
	}
}
