package api

import (
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/plan"
)

// The groups of operations.
const (
	tagServer     = "Server"
	tagWorkspaces = "Workspaces"
	tagAccess     = "Access"
	tagFindings   = "Findings"
	tagChanges    = "Changes"
	tagAdmin      = "Tokens and bindings"
)

const schemaPrefix = "#/components/schemas/"

func newConfig() huma.Config {
	schemas := huma.NewMapRegistry(schemaPrefix, schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[huma.ErrorModel](), reflect.TypeFor[problemJSON]())
	schemas.RegisterTypeAlias(reflect.TypeFor[plan.SameTag](), reflect.TypeFor[sameTagJSON]())
	format := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: unmarshalBody}
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{
				Title: "Weir", Version: "1",
				Description: "Who may read each workspace's state, who does, and safe ways to change it. " +
					"Every edge runs from a producer, whose state is read, to a consumer. " +
					"Errors are RFC 9457 problem documents with a stable code. Null means unknown or none. " +
					"Later versions may add routes, fields and values of an enum.",
			},
			Servers:  []*huma.Server{{URL: Prefix}},
			Security: []map[string][]string{{"token": {}}, {"session": {}}},
			Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
				"token": {Type: "http", Scheme: "bearer", Description: "An API token, or WEIR_ADMIN_TOKEN."},
				"session": {
					Type: "apiKey", In: "cookie", Name: "weir_session",
					Description: "The dashboard's cookie. Under HTTPS its name is __Host-weir_session.",
				},
			}},
		},
		Formats:      map[string]huma.Format{mediaJSON: format, "json": format},
		Transformers: []huma.Transformer{translateRefusal},
	}
}

// sameTagJSON describes plan.SameTag, which has two forms.
type sameTagJSON struct{}

func (sameTagJSON) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString}}}}
}

// schemaName turns edgeJSON into Edge, and List[edgeJSON] into EdgeList.
func schemaName(t reflect.Type, hint string) string {
	name := strings.ReplaceAll(huma.DefaultSchemaNamer(t, hint), "JSON", "")
	if item, ok := strings.CutPrefix(name, "List"); ok {
		return item + "List"
	}
	return name
}

// refineSchemas makes the schemas of replies say what is true of them and huma cannot see: they may gain fields,
// and only a pointer is null, unless it is left out. Those of requests are used to validate, and stay.
func refineSchemas(description *huma.OpenAPI) {
	registry := description.Components.Schemas
	inRequests := map[*huma.Schema]bool{}
	for _, path := range description.Paths {
		for _, op := range []*huma.Operation{path.Get, path.Post, path.Put, path.Patch, path.Delete} {
			if op == nil {
				continue
			}
			for _, parameter := range op.Parameters {
				// It is huma's own keyword, which strict readers of OpenAPI refuse. Its message is made already.
				parameter.Schema.PatternDescription = ""
			}
			if op.RequestBody != nil {
				for _, content := range op.RequestBody.Content {
					markReachable(registry, content.Schema, inRequests)
				}
			}
		}
	}
	for name, schema := range registry.Map() {
		if !inRequests[schema] {
			refineReply(schema, registry.TypeFromRef(schemaPrefix+name))
		}
	}
}

func markReachable(registry huma.Registry, schema *huma.Schema, marked map[*huma.Schema]bool) {
	if schema == nil || marked[schema] {
		return
	}
	marked[schema] = true
	markReachable(registry, registry.SchemaFromRef(schema.Ref), marked)
	markReachable(registry, schema.Items, marked)
	for _, property := range schema.Properties {
		markReachable(registry, property, marked)
	}
}

func refineReply(schema *huma.Schema, t reflect.Type) {
	schema.AdditionalProperties = nil
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		for list := property; list.Type == huma.TypeArray; list = list.Items {
			list.Nullable = false
		}
		switch nullable := field.Type.Kind() == reflect.Pointer && options == ""; {
		case nullable && property.Type == huma.TypeArray:
			property.Nullable = true
		case nullable && property.Ref != "":
			property.AnyOf, property.Ref = []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}, ""
		case nullable && property.Enum != nil:
			property.Enum = append(property.Enum, nil)
		}
	}
}
