package hcpsim

import (
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const mediaType = "application/vnd.api+json"

// reply is an answer that has been worked out and not yet sent. Status 0 drops the connection.
type reply struct {
	status      int
	contentType string
	header      http.Header
	body        []byte
	truncated   bool
}

func (r reply) send(w http.ResponseWriter) {
	if r.status == 0 {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), r.header)
	if len(r.body) > 0 {
		w.Header().Set("Content-Type", r.contentType)
		w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	}
	w.WriteHeader(r.status)
	if r.truncated {
		_, _ = w.Write(r.body[:len(r.body)/2])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(r.body)
}

// object is a JSON object.
type object = map[string]any

// document is the top level of a JSON:API reply.
type document struct {
	Data     any        `json:"data"`
	Included []resource `json:"included,omitempty"`
	Links    object     `json:"links,omitempty"`
	Meta     object     `json:"meta,omitempty"`
}

type resource struct {
	ID            string `json:"id"`
	Type          string `json:"type"`
	Attributes    any    `json:"attributes,omitempty"`
	Relationships any    `json:"relationships,omitempty"`
	Links         *links `json:"links,omitempty"`
}

type links struct {
	Self          string `json:"self,omitempty"`
	Related       string `json:"related,omitempty"`
	InheritedFrom string `json:"inherited-from,omitempty"`
}

type identifier struct {
	ID   string `json:"id"`
	Type string `json:"type"`
}

type toOne struct {
	Data *identifier `json:"data"`
}

type toMany struct {
	Data []identifier `json:"data"`
}

type toLink struct {
	Links links `json:"links"`
}

// one is a relationship to that resource, or to none if the id is empty.
func one(kind, id string) *toOne {
	if id == "" {
		return &toOne{}
	}
	return &toOne{Data: &identifier{ID: id, Type: kind}}
}

func self(path string) *links { return &links{Self: apiPrefix + path} }

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// orNull makes an empty string a JSON null.
func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func each[T, R any](items []T, f func(T) R) []R {
	out := make([]R, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// encode marshals this package's own values, none of which can fail.
func encode(v any) []byte {
	body, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return body
}

func jsonReply(status int, v any) reply {
	return reply{status: status, contentType: mediaType, body: encode(v)}
}

func show(data any) reply { return jsonReply(http.StatusOK, document{Data: data}) }

func noContent() reply { return reply{status: http.StatusNoContent} }

func notFound() reply { return errorReply(http.StatusNotFound, "") }

func invalid(detail string) reply { return errorReply(http.StatusUnprocessableEntity, detail) }

func errorReply(status int, detail string) reply {
	e := object{"status": strconv.Itoa(status), "title": strings.ToLower(http.StatusText(status))}
	if status == http.StatusUnprocessableEntity {
		e["title"] = "invalid attribute"
	}
	if detail != "" {
		e["detail"] = detail
	}
	return jsonReply(status, object{"errors": []object{e}})
}

// refusal is a reply that a helper gives instead of its result.
func refusal(status int, detail string) *reply { return new(errorReply(status, detail)) }

// decode reads the request's "data" member into v.
func (c *call) decode(v any) *reply {
	var envelope struct{ Data json.RawMessage }
	if json.Unmarshal(c.body, &envelope) != nil || string(envelope.Data) == "null" || json.Unmarshal(envelope.Data, v) != nil {
		return refusal(http.StatusUnprocessableEntity, "The request body is not a JSON:API document of the expected shape")
	}
	return nil
}
