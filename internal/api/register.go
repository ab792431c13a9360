package api

import (
	"context"
	"maps"
	"mime"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/auth"
)

// The media types of replies.
const (
	mediaJSON = "application/json"
	mediaCSV  = "text/csv"
	mediaDOT  = "text/vnd.graphviz"
	mediaText = "text/plain"
)

// reply is a JSON reply with the operation's default status.
type reply[T any] struct{ Body T }

// formatted is a reply whose Body is JSON, or bytes of ContentType. Describe it with formats.
type formatted struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Disposition string `header:"Content-Disposition" hidden:"true"`
	Body        any
}

// download is a text reply that a browser saves under name.
func download(mediaType, name string, body []byte) *formatted {
	return &formatted{
		ContentType: mediaType + "; charset=utf-8",
		Disposition: mime.FormatMediaType("attachment", map[string]string{"filename": name}),
		Body:        body,
	}
}

// register adds an operation. op.Errors lists its problems beyond those of every operation.
// The handler returns the services' errors as they are.
func register[I, O any](s *server, op huma.Operation, handler func(context.Context, *I) (*O, error)) {
	op.Errors = append(op.Errors, http.StatusUnauthorized)
	if strings.HasPrefix(op.Path, orgPath) {
		op.Errors = append(op.Errors, http.StatusForbidden, http.StatusNotFound)
		op.Middlewares = append(op.Middlewares, s.before(func(ctx huma.Context) error {
			return auth.From(ctx.Context()).RequireView(ctx.Param("org"))
		}))
	}
	if op.Responses == nil {
		op.Responses = map[string]*huma.Response{}
	}
	op.Responses["default"] = &huma.Response{
		Description: "Any other problem",
		Content:     map[string]*huma.MediaType{httpguard.ProblemType: {Schema: schemaOf[problemJSON](s)}},
	}
	op.Middlewares = append(op.Middlewares, s.before(checkQuery), s.checkBody)
	// The guard and checkBody hold the limits. huma's own refuses a body of exactly its size.
	op.MaxBodyBytes, op.BodyReadTimeout = maxBodyWithSteps+1, httpguard.BodyTimeout
	huma.Register(s.api, op, func(ctx context.Context, in *I) (*O, error) {
		if err := s.fetchFor(ctx, op.OperationID, in); err != nil {
			return nil, s.problemFor(ctx, err)
		}
		out, err := handler(ctx, in)
		if err != nil {
			return nil, s.problemFor(ctx, err)
		}
		return out, nil
	})
}

// registerAdmin adds an operation for admins of all organizations.
func registerAdmin[I, O any](s *server, op huma.Operation, handler func(context.Context, *I) (*O, error)) {
	op.Tags, op.Errors = []string{tagAdmin}, append(op.Errors, http.StatusForbidden)
	op.Middlewares = append(op.Middlewares, s.before(func(ctx huma.Context) error {
		return auth.From(ctx.Context()).RequireAdmin(rights.AllOrgs)
	}))
	register(s, op, handler)
}

// before runs a check ahead of validation. The services check rights again; this only lets a 403 come before a 422.
func (s *server) before(check func(huma.Context) error) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		if err := check(ctx); err != nil {
			r, w := humachi.Unwrap(ctx)
			httpguard.WriteProblem(w, r, s.shown(ctx.Context(), err))
			return
		}
		next(ctx)
	}
}

// checkQuery refuses a parameter that is unknown or repeated. To ignore a filter would give a wrong answer.
func checkQuery(ctx huma.Context) error {
	u := ctx.URL()
	query, op := u.Query(), ctx.Operation()
	var known []string
	for _, p := range op.Parameters {
		if p.In != "query" {
			continue
		}
		if len(query[p.Name]) > 1 && p.Schema.Type != huma.TypeArray {
			return invalidRequest("The parameter %s is given more than once. Give it once.", p.Name)
		}
		known = append(known, p.Name)
		delete(query, p.Name)
	}
	if unknown := slices.Sorted(maps.Keys(query)); len(unknown) > 0 {
		return invalidRequest("This route has no query parameter %.50q.%s", unknown[0], prose.Question(unknown[0], known...))
	}
	return nil
}

func invalidRequest(format string, args ...any) error {
	return problem.New(problem.Invalid, "invalid_request", format, args...)
}

func schemaOf[T any](s *server) *huma.Schema {
	return s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

// formats describes a 200 that is a T in JSON, or text of one of the other media types.
func formats[T any](s *server, others ...string) map[string]*huma.Response {
	responses := textFormats(others...)
	responses["200"].Content[mediaJSON] = &huma.MediaType{Schema: schemaOf[T](s)}
	return responses
}

// textFormats describes a 200 that is text.
func textFormats(mediaTypes ...string) map[string]*huma.Response {
	content := map[string]*huma.MediaType{}
	for _, mediaType := range mediaTypes {
		content[mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	return map[string]*huma.Response{"200": {Description: "OK", Content: content}}
}
