package compat_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/api/compat"
)

const base = `{
"servers": [{"url": "/api/v1"}],
"paths": {"/a": {"post": {
	"operationId": "create", "summary": "Create",
	"parameters": [{"in": "query", "name": "limit", "schema": {"type": "integer", "default": 100, "minimum": 1, "maximum": 1000}}],
	"requestBody": {"required": false, "content": {"application/json": {"schema": {"$ref": "#/components/schemas/In"}}}},
	"responses": {"200": {"headers": {"Location": {}}, "content": {"text/csv": {}, "application/json": {"schema": {"$ref": "#/components/schemas/Out"}}}}}
}}},
"components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}, "schemas": {
	"In": {"type": "object", "additionalProperties": false, "required": ["to"], "properties": {
		"to": {"type": "string", "enum": ["explicit", "project"]}, "keep": {"type": ["string", "null"]}}},
	"Out": {"type": "object", "required": ["at"], "properties": {
		"at": {"type": "string", "format": "date-time"}, "via": {"enum": ["grant", "global"]}, "error": {"type": ["null", "string"]},
		"names": {"type": "object", "additionalProperties": {"type": "boolean"}},
		"steps": {"type": "array", "items": {"type": "number"}},
		"self": {"$ref": "#/components/schemas/Out"},
		"undo": {"anyOf": [{"$ref": "#/components/schemas/Ref"}, {"type": "null"}]}}},
	"Ref": {"type": "object", "properties": {"id": {}}}
}}}`

func breaksOf(t *testing.T, old, replacement string) string {
	t.Helper()
	if !strings.Contains(base, old) {
		t.Fatalf("the description has no %s", old)
	}
	breaks, err := compat.Breaks([]byte(base), []byte(strings.ReplaceAll(base, old, replacement)))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(breaks, "\n")
}

func TestBreakingChangesAreFound(t *testing.T) {
	for _, c := range [][3]string{
		{`/api/v1`, `/api/v2`, "the API has moved"},
		{`"bearer"`, `"basic"`, "the credential token has changed"},
		{`"/a"`, `"/b"`, "POST /a is gone"},
		{`"post"`, `"put"`, "POST /a is gone"},
		{`"create"`, `"make"`, "is no longer called create"},
		{`"limit"`, `"size"`, "query parameter limit is gone"},
		{`"name": "limit"`, `"name": "limit", "required": true`, "limit has become required"},
		{`"parameters": [`, `"parameters": [{"in": "header", "name": "If-Match", "required": true}, `, "If-Match has become required"},
		{`"maximum": 1000`, `"maximum": 999`, "limit accepts less"},
		{`"minimum": 1,`, `"minimum": 2,`, "limit accepts less"},
		{`"default": 100`, `"default": 50`, "had the default 100 and has 50"},
		{`"required": false`, `"required": true`, "body has become required"},
		{`["to"]`, `["to", "keep"]`, "$.keep has become required"},
		{`"keep"`, `"also"`, "$.keep is gone"},
		{`["string", "null"]`, `"string"`, "$.keep was [string null] and is [string]"},
		{`["string", "null"]`, `["string", "null"], "maxLength": 9`, "$.keep accepts less"},
		{`["string", "null"]`, `["string", "null"], "enum": ["a"]`, "$.keep accepts less"},
		{`, "project"`, ``, "$.to has lost the value project"},
		{`"200"`, `"201"`, "POST /a 200 is gone"},
		{`"Location"`, `"Link"`, "header Location is gone"},
		{`"text/csv": {}, `, ``, "text/csv is gone"},
		{`["at"]`, `[]`, "$.at may be left out"},
		{`"string", "format"`, `["string", "null"], "format"`, "$.at was [string] and is [string null]"},
		{`"date-time"`, `"date"`, `$.at had the format "date-time"`},
		{`"grant", `, `"explicit", `, "$.via has lost the value grant"},
		{`"boolean"`, `"string"`, "$.names.* was [boolean]"},
		{`{"type": "number"}`, `{}`, "$.steps[] was [number]"},
		{`"id"`, `"key"`, "$.undo.id is gone"},
		{`"self": {"$ref": "#/components/schemas/Out"}`, `"self": {"anyOf": [{"$ref": "#/components/schemas/Out"}, {"type": "null"}]}`, "$.self was [object] and is [object null]"},
	} {
		if got := breaksOf(t, c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%s → %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestAdditionsBreakNothing(t *testing.T) {
	for _, c := range [][2]string{
		{`"Create"`, `"Make one"`},
		{`Out`, `Result`},
		{`"paths": {`, `"paths": {"/b": {"get": {}}, `},
		{`"parameters": [`, `"parameters": [{"in": "query", "name": "cursor"}, `},
		{`"maximum": 1000`, `"maximum": 2000`},
		{`["to"]`, `[]`},
		{`"keep":`, `"also": {}, "keep":`},
		{`"project"`, `"project", "global"`},
		{`"global"]`, `"global", "self"]`},
		{`["at"]`, `["at", "via"]`},
		{`["null", "string"]`, `"string"`},
		{`"responses": {`, `"responses": {"409": {}, `},
	} {
		if got := breaksOf(t, c[0], c[1]); got != "" {
			t.Errorf("%s → %s: got %q", c[0], c[1], got)
		}
	}
}

func TestAnEmptyDescriptionIsNoBaseline(t *testing.T) {
	for _, before := range []string{"", "{}"} {
		if _, err := compat.Breaks([]byte(before), []byte(base)); err == nil {
			t.Errorf("%q passes", before)
		}
	}
}
