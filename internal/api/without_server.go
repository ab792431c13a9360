package api

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/service/check"
	"github.com/weir/weir/internal/service/history"
	"github.com/weir/weir/internal/service/refetch"
	"github.com/weir/weir/internal/service/snapshot"
	"github.com/weir/weir/internal/service/triage"
)

// OnSnapshot returns the API with a snapshot in place of a server's store, for a command to call in its own process.
// It answers the operations in snapshotNeeds, and refuses the rest with the code needs_server.
func OnSnapshot(snap *snapshot.Snapshot, log *slog.Logger) http.Handler {
	graphs := snap.Catalog()
	services := Services{
		Catalog: graphs, Triage: triage.New(nil, graphs), History: history.New(nil, graphs), Refetch: refetch.New(snap, graphs),
		Plans: change.NewPlanner(graphs, snap), Checks: check.New(nil, graphs, snap, ""), Log: log,
	}
	r := chi.NewRouter()
	r.Use(auth.AsViewer)
	r.NotFound(routeNotFound)
	newServer(r, services).snapshot = snap
	root := chi.NewRouter()
	root.Mount(Prefix, r)
	return root
}

// fetchFor has a snapshot fetch what an operation needs. A server has it all already.
func (s *server) fetchFor(ctx context.Context, operation string, input any) error {
	if s.snapshot == nil {
		return nil
	}
	fetchFirst, ok := snapshotNeeds[operation]
	if !ok {
		return needsServer("This")
	}
	if past, ok := input.(interface{ asksAboutPast() bool }); ok && past.asksAboutPast() {
		return needsServer("An answer about the past")
	}
	return fetchFirst(ctx, s.snapshot, input)
}

func (p AtParams) asksAboutPast() bool { return p.At != "" }

func needsServer(what string) error {
	return problem.New(problem.Conflict, "needs_server", "%s needs a Weir server. Set WEIR_URL and WEIR_TOKEN.", what)
}
