overlay: 1.0.0
info: { title: Go types for the description, version: "1" }
actions:
  - description: A field whose zero value says the same as leaving it out needs no pointer.
    target: $.components.schemas.*.properties[?@.type == 'string' || @.type == 'boolean' || @.type == 'object' || @.items]
    update: { x-go-type-skip-optional-pointer: true }
  - description: No file has a line 0.
    target: $.components.schemas.*.properties.line
    update: { x-go-type-skip-optional-pointer: true }
  - description: A query parameter is a plain string.
    target: $.paths.*.*.parameters.*.schema.enum
    remove: true
  - description: A plan's steps are submitted as they are.
    target: $.components.schemas.*.properties.steps.items[?@ == '#/components/schemas/StepRequest']
    update: "#/components/schemas/Step"
  - description: An entry of same_tags is a string or a list of strings, for which Go has no better type.
    target: $.components.schemas.Intent.properties.same_tags
    update: { x-go-type: "[]any" }
  - target: $.components.schemas.Intent.properties.same_tags.items.oneOf
    remove: true
  - description: Names that would stutter.
    target: $.components.schemas.Intent.properties.intent
    update: { x-go-type-name: IntentKind }
  - target: $.components.schemas.Role.properties.role
    update: { x-go-type-name: RoleName }
  - description: These repeat the values of another enum, whose constants fit them.
    target: $.components.schemas['RoleRequest','BindingRequest','Binding','SharingRequest','StepRequest','Node','Access'].properties['role','sharing','action'].enum
    remove: true
