package httpguard

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/weir/weir/internal/domain/problem"
)

// ProblemType is the media type of a Document.
const ProblemType = "application/problem+json"

const pingTimeout = 2 * time.Second

// Document is a problem as RFC 9457 spells it.
type Document struct {
	Type      string `json:"type" doc:"Always about:blank: the code tells problems apart."`
	Title     string `json:"title" doc:"The name of the HTTP status."`
	Status    int    `json:"status"`
	Code      string `json:"code" doc:"Stable, for programs." example:"workspace_not_found"`
	Detail    string `json:"detail" doc:"What went wrong and what to do, for people."`
	RequestID string `json:"request_id" doc:"Finds the request in the server's log."`
}

// NewDocument describes p as the answer to the request of ctx.
func NewDocument(ctx context.Context, p *problem.Error) Document {
	return Document{
		Type: "about:blank", Title: http.StatusText(int(p.Kind)), Status: int(p.Kind),
		Code: p.Code, Detail: p.Detail, RequestID: RequestID(ctx),
	}
}

// Internal is the problem shown in place of an error that is only fit for the log. An outage of the database
// causes errors of many shapes, so it asks the database and does not study the error.
func Internal(ctx context.Context) *problem.Error {
	if req, ok := requestFrom(ctx); ok && req.pingDatabase != nil {
		ctx, cancel := context.WithTimeout(ctx, pingTimeout)
		defer cancel()
		if req.pingDatabase(ctx) != nil {
			return DatabaseDown()
		}
	}
	return problem.New(http.StatusInternalServerError, "internal",
		"Something went wrong in Weir. Try again. If it keeps happening, ask an admin to look for the request id %s in the log.", RequestID(ctx))
}

// DatabaseDown is the answer to every request that needs the database while it is out of reach.
func DatabaseDown() *problem.Error {
	return problem.New(problem.Unavailable, "database_unavailable", "Weir cannot reach its database. Try again in a moment.")
}

// WriteProblem answers with p as a problem document.
func WriteProblem(w http.ResponseWriter, r *http.Request, p *problem.Error) {
	switch p.Kind {
	case problem.Unauthenticated:
		w.Header().Set("WWW-Authenticate", `Bearer realm="weir"`)
	case problem.Throttled:
		w.Header().Set("Retry-After", "60")
	}
	w.Header().Set("Content-Type", ProblemType)
	w.WriteHeader(int(p.Kind))
	// A failed write means that the client has left.
	_ = json.NewEncoder(w).Encode(NewDocument(r.Context(), p))
}
