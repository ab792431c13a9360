package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/httpguard"
)

const (
	// csvBatch is how many events a CSV holds in memory at once.
	csvBatch = 2000
	// csvBatchTimeout is how long the client may take over one batch. The whole file has no time limit.
	csvBatchTimeout = 2 * time.Minute
)

type eventPages func(ledger.Page) (ledger.List[topology.Event], error)

// history answers with one page as JSON, or with all pages as CSV.
func (s *server) history(ctx context.Context, p HistoryParams, fileName string, load eventPages) (*huma.StreamResponse, error) {
	if p.Format != "csv" {
		page, err := load(p.page())
		return &huma.StreamResponse{Body: func(out huma.Context) {
			out.SetHeader("Content-Type", mediaJSON)
			_ = s.api.Marshal(out.BodyWriter(), mediaJSON, newList(page, newEvent)) // A failed write means that the client has left.
		}}, err
	}
	// The first batch is loaded here, where an error can still be the answer.
	first, err := load(ledger.Page{Limit: csvBatch, NoTotal: true})
	return &huma.StreamResponse{Body: func(out huma.Context) {
		_, w := humachi.Unwrap(out)
		file := download(mediaCSV, fileName, nil)
		w.Header().Set("Content-Type", file.ContentType)
		w.Header().Set("Content-Disposition", file.Disposition)
		if err := streamEvents(w, first, load); err != nil {
			if ctx.Err() == nil {
				s.Log.ErrorContext(ctx, "the history CSV broke off", "error", err, "request_id", httpguard.RequestID(ctx))
			}
			// Breaking the connection keeps half a file from passing for a whole one.
			panic(http.ErrAbortHandler)
		}
	}}, err
}

func streamEvents(w http.ResponseWriter, page ledger.List[topology.Event], load eventPages) error {
	var loadErr error
	writeErr := export.EventsCSV(w, func(yield func(topology.Event) bool) {
		for loadErr == nil {
			// It fails only on writers that have no connection.
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(csvBatchTimeout))
			for _, e := range page.Items {
				if !yield(e) {
					return
				}
			}
			if page.Next == "" {
				return
			}
			page, loadErr = load(ledger.Page{Limit: csvBatch, Cursor: page.Next, NoTotal: true})
		}
	})
	return errors.Join(loadErr, writeErr)
}
