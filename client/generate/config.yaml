package: client
output: api.gen.go
generate:
  models: true
  client: true
compatibility:
  # Otherwise a new enum could rename the constants of an old one.
  always-prefix-enum-values: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  skip-enum-validate: true
  overlay:
    path: generate/overlay.yaml
    strict: false
  type-mapping:
    integer:
      default: { type: int }
      formats:
        int64: { type: int }
  struct-tags:
    tags:
      # Never omitempty: an empty list means "none", and only a nil one means "leave alone".
      - { name: json, template: "{{.FieldName}}{{if .IsOptional}},omitzero{{end}}" }
  # The stock templates write several hundred lines for each route, and change a method's
  # signature when its route gains a first parameter.
  user-templates:
    imports.tmpl: generate/imports.tmpl
    typedef.tmpl: generate/types.tmpl
    constants.tmpl: generate/constants.tmpl
    client.tmpl: generate/methods.tmpl
    client-with-responses.tmpl: generate/nothing.tmpl
    param-types.tmpl: generate/nothing.tmpl
    request-bodies.tmpl: generate/nothing.tmpl
