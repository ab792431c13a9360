package api_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/weir/weir/internal/api"
)

func TestDescriptionIsCurrent(t *testing.T) {
	if !bytes.Equal(must(os.ReadFile("../../docs/openapi.json")), must(api.Description())) {
		t.Error("docs/openapi.json is out of date: run make generate")
	}
}

func TestDescriptionIsValidOpenAPI(t *testing.T) {
	if err := must(openapi3.NewLoader().LoadFromData(must(api.Description()))).Validate(t.Context()); err != nil {
		t.Error(err)
	}
}
