package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/service/runtask"
	"github.com/weir/weir/internal/service/webhook"
)

const deliveryTimeout = 30 * time.Second

// receiveWebhook lies outside the API's prefix: its signature stands in for credentials.
func (s *server) receiveWebhook(w http.ResponseWriter, r *http.Request) {
	s.receive(w, r, s.Webhooks.Receive, webhook.SignatureHeader)
}

func (s *server) receiveRunTask(w http.ResponseWriter, r *http.Request) {
	s.receive(w, r, s.RunTask.Receive, runtask.SignatureHeader)
}

func (s *server) receive(w http.ResponseWriter, r *http.Request, take func(context.Context, []byte, string) error, signatureHeader string) {
	// It fails only on writers that have no connection.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(deliveryTimeout))
	body, err := io.ReadAll(r.Body)
	if err != nil {
		err = problem.New(problem.Malformed, "malformed_request", "The request's body was cut off. Send it again.")
	} else {
		err = take(r.Context(), body, r.Header.Get(signatureHeader))
	}
	if err != nil {
		httpguard.WriteProblem(w, r, s.shown(r.Context(), err))
		return
	}
	w.WriteHeader(http.StatusOK)
}
