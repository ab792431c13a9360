// Package client is a typed client of the whole API of Weir, which shows who may read each Terraform
// workspace's state beside who does, and changes that safely.
//
// Each route is a method of [Client], named after its operation in the API's description. A method takes the
// parts of the route's path, then its body if it needs one, and last a pointer to its optional parameters,
// which may be nil. A list has a twin that ends in All and fetches every page. A route that can answer with
// text, such as CSV or Terraform code, has a method that ends in Text.
//
// A request that Weir refuses gives a [*Problem]. A write that Weir accepts gives a [Change] and no error,
// even if the change then fails: pass it to [Client.WaitForChange] to learn how it ended.
//
// Later versions add methods, fields and constants, and never rename or remove one. So write structs with
// field names, and expect values of an enum that have no constant yet. In a request, a nil list means
// "leave it alone" and an empty one means "none". In a reply, a nil pointer means unknown or none.
package client

//go:generate go tool -modfile=generate/tool.mod oapi-codegen -config generate/config.yaml ../docs/openapi.json
