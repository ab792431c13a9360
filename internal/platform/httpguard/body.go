package httpguard

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weir/weir/internal/domain/problem"
)

// MaxBody is the size of the largest request body, in bytes, unless Config.BodyLimit allows more.
const MaxBody = 1 << 20

// BodyTimeout bounds the wait for a request's body.
const BodyTimeout = 30 * time.Second

// TooLarge is the refusal of a body of more than limit bytes.
func TooLarge(limit int64) *problem.Error {
	return problem.New(problem.TooLarge, "body_too_large", "The request's body is over the limit of %d MiB. Send it in smaller parts.", limit>>20)
}

// ReadBody reads a whole body of at most limit bytes.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, *problem.Error) {
	// Setting a deadline fails only on writers that have no connection.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(BodyTimeout))
	body, err := io.ReadAll(io.LimitReader(r.Body, limit+1))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, problem.New(http.StatusRequestTimeout, "request_timeout", "The request's body took too long to arrive. Send it again.")
	case err != nil:
		return nil, problem.New(problem.Malformed, "malformed_request", "The request's body was cut off. Send it again.")
	case int64(len(body)) > limit:
		return nil, drain(w, r, limit)
	}
	_ = control.SetReadDeadline(time.Time{})
	return body, nil
}

// limitBody reads a body of unknown length at once, so that no handler acts on the first part of one that is too long.
func limitBody(w http.ResponseWriter, r *http.Request, limit int64) *problem.Error {
	switch {
	case r.ContentLength > limit:
		return drain(w, r, limit)
	case r.ContentLength >= 0, limit > MaxBody:
		return nil
	}
	body, refusal := ReadBody(w, r, limit)
	if refusal == nil {
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	return refusal
}

// drain refuses a body that is too large. Many clients read no reply until they have sent the whole request.
func drain(w http.ResponseWriter, r *http.Request, limit int64) *problem.Error {
	if r.Header.Get("Expect") == "" {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(BodyTimeout))
		_, _ = io.CopyN(io.Discard, r.Body, limit+7*MaxBody)
	}
	return TooLarge(limit)
}

// CheckForm refuses a form that does not parse, or that holds text which Postgres cannot store.
func CheckForm(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && !soundForm(r) {
			WriteProblem(w, r, problem.New(problem.Malformed, "malformed_request",
				"The form is damaged, or holds a NUL character or text that is not UTF-8. Nothing was changed. Go back and try again."))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func soundForm(r *http.Request) bool {
	if r.ParseForm() != nil {
		return false
	}
	if err := r.ParseMultipartForm(MaxBody); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return false
	}
	for _, values := range r.PostForm {
		if slices.ContainsFunc(values, unstorable) {
			return false
		}
	}
	return true
}

func unstorable(text string) bool { return !utf8.ValidString(text) || strings.ContainsRune(text, 0) }
