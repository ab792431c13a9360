package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/platform/httpguard"
)

// maxBodyWithSteps has room for plan.MaxSteps steps, each with the longest names of workspaces and of a rule.
const maxBodyWithSteps = 16 << 20

// takesLists matches the requests that may be that large, and longLists are the only fields that get the extra room.
var (
	takesLists = regexp.MustCompile(`^(POST ` + Prefix + `/orgs/[^/]+/(changes|checks|previews|rules/apply)|PUT ` + Prefix + `/orgs/[^/]+/workspaces/[^/]+/scan)$`)
	longLists  = []string{"steps", "reads", "outputs", "unresolved", "cleared", "owns", "declares", "moved", "forgotten", "untaken", "scans", "base", "unchanged", "plan"}
)

// Serves reports whether r is for the API or the webhook, and not for the dashboard.
func Serves(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, Prefix+"/") || strings.HasPrefix(r.URL.Path, "/webhooks/")
}

// BodyLimit is the size of the largest body that r may have.
func BodyLimit(r *http.Request) int64 {
	if takesLists.MatchString(r.Method + " " + r.URL.Path) {
		return maxBodyWithSteps
	}
	return httpguard.MaxBody
}

// checkBody refuses, ahead of huma, a JSON body that is over a limit or cannot be stored.
func (s *server) checkBody(ctx huma.Context, next func(huma.Context)) {
	expected := ctx.Operation().RequestBody
	if expected == nil || expected.Content[mediaJSON] == nil {
		next(ctx)
		return
	}
	r, w := humachi.Unwrap(ctx)
	faults, err := s.readAndScreen(w, r, expected.Content[mediaJSON].Schema)
	if err == nil {
		next(ctx)
		return
	}
	p := s.problemFor(ctx.Context(), err)
	p.Errors = faults
	ctx.SetHeader("Content-Type", httpguard.ProblemType)
	ctx.SetStatus(p.Status)
	_ = json.NewEncoder(ctx.BodyWriter()).Encode(p) // A failed write means that the client has left.
}

func (s *server) readAndScreen(w http.ResponseWriter, r *http.Request, schema *huma.Schema) ([]faultJSON, error) {
	data, refusal := httpguard.ReadBody(w, r, BodyLimit(r))
	if refusal != nil {
		return nil, refusal
	}
	r.Body = io.NopCloser(bytes.NewReader(data))
	// What is not JSON is left to huma, which says where it goes wrong.
	var body gjson.Result
	if json.Valid(data) {
		body = gjson.ParseBytes(data)
	}
	rest := len(data)
	for _, name := range longLists {
		rest -= len(body.Get(name).Raw)
	}
	if rest > httpguard.MaxBody {
		return nil, httpguard.TooLarge(httpguard.MaxBody)
	}
	if body.Type == gjson.Null {
		return nil, nil
	}
	return screenBody(s.api.OpenAPI().Components.Schemas, schema, body)
}

// unmarshalBody is json.Unmarshal that says where a body goes wrong.
func unmarshalBody(data []byte, v any) error {
	// Clients send null for a body that they leave out.
	if string(bytes.TrimSpace(data)) == "null" {
		data = []byte("{}")
	}
	err := json.Unmarshal(data, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not JSON at byte %d: %w", syntax.Offset, err)
	}
	return err
}
