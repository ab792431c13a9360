//go:build shared

package hcpsim_test

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/weir/weir/internal/hcpsim"
)

// descriptionFaults are the places where the description, which is a beta, contradicts the API's documentation or its own client.
// docs/internals/simulator.md explains them.
var descriptionFaults = []string{
	"GET /organizations/{organization_name}/entitlement-set: no such operation",
	"GET /ping: no such operation",
	"GET /projects/{project_id}/tag-bindings: no such operation",
	"GET /workspaces/{workspace_id}/tag-bindings: no such operation",
	"PATCH /workspaces/{workspace_id}/tag-bindings: no such operation",
	"error errors.status: value must be a string",
}

// tour makes every kind of request, in an order in which each succeeds unless it starts with a status.
func tour(receiverURL string) []string {
	const (
		workspace = " /workspaces/{workspace_id}"
		consumers = workspace + "/relationships/remote-state-consumers"
		hook      = " /notification-configurations/{notification_configuration_id}"
		other     = ` {"data":[{"type":"workspaces","id":"{other_id}"}]}`
		tags      = ` {"data":[{"type":"tags","attributes":{"name":"new"}}]}`
		bindings  = ` {"data":[{"type":"tag-bindings","attributes":{"key":"a","value":"b"}},{"type":"tag-bindings","attributes":{"key":"alone"}}]}`
		edit      = ` {"data":{"type":"workspaces","attributes":{"description":"edited"}}}`
	)
	webhook := ` {"data":{"attributes":{"name":"n","destination-type":"generic","enabled":true,"token":"secret","url":"` + receiverURL + `","triggers":["run:completed"]}}}`
	return []string{
		"GET /ping", "GET /account/details", "GET /organizations", "GET /organizations/{organization_name}",
		"GET /organizations/{organization_name}/entitlement-set", "GET /organizations/{organization_name}/projects",
		"GET /projects/{project_id}", "GET /projects/{project_id}/tag-bindings", "GET /projects/{project_id}/effective-tag-bindings",
		"GET /organizations/{organization_name}/workspaces?page[size]=100&include=project,organization,effective_tag_bindings,current_run,current_state_version",
		"GET /organizations/{organization_name}/workspaces?page[size]=100&page[number]=2",
		`POST /organizations/{organization_name}/workspaces {"data":{"attributes":{"name":"new"}}}`,
		"GET /organizations/{organization_name}/workspaces/{workspace_name}",
		"PATCH /organizations/{organization_name}/workspaces/{workspace_name}" + edit,
		"DELETE /organizations/{organization_name}/workspaces/{workspace_name}",
		"GET" + workspace, "PATCH" + workspace + edit,
		"POST" + consumers + other, "GET" + consumers, "DELETE" + consumers + other, "PATCH" + consumers + other,
		"POST" + workspace + "/relationships/tags" + tags, "GET" + workspace + "/relationships/tags", "DELETE" + workspace + "/relationships/tags" + tags,
		"PATCH" + workspace + "/relationships/tag-bindings" + bindings, "GET" + workspace + "/relationships/tag-bindings",
		"PATCH" + workspace + "/tag-bindings" + bindings, "GET" + workspace + "/tag-bindings", "GET" + workspace + "/effective-tag-bindings",
		"POST" + workspace + `/run-triggers {"data":{"relationships":{"sourceable":{"data":{"id":"{other_id}"}}}}}`,
		"GET" + workspace + "/run-triggers?filter[run-trigger][type]=inbound", "GET /run-triggers/{id}", "DELETE /run-triggers/{id}",
		"GET" + workspace + "/all-vars", "GET" + workspace + "/vars", "GET" + workspace + "/varsets", "GET /varsets/{varset_id}/relationships/vars",
		`POST /runs {"data":{"relationships":{"workspace":{"data":{"id":"{workspace_id}"}}}}}`, "GET" + workspace + "/runs", "GET /runs/{run_id}?include=plan",
		"GET /organizations/{organization_name}/teams?include=users", "GET /organizations/{organization_name}/team-tokens",
		"GET /team-workspaces?filter[workspace][id]={database_id}", "GET /team-projects?filter[project][id]={project_id}",
		"GET" + workspace + "/current-state-version", "GET /state-versions/{state_version_id}",
		"GET /state-versions?filter[organization][name]=acme&filter[workspace][name]=eks-prod", "GET /state-versions/{state_version_id}/outputs",
		"POST /projects/{project_id}/notification-configurations" + webhook, "GET /projects/{project_id}/notification-configurations",
		"POST" + workspace + "/notification-configurations" + webhook, "GET" + workspace + "/notification-configurations",
		"GET" + hook, "PATCH" + hook + webhook, "POST" + hook + "/actions/verify", "DELETE" + hook,
		"400 GET" + workspace + "?include=nonsense", "422 POST" + consumers + " {}", "429 GET" + workspace + "?refuse=1",
		"DELETE" + workspace, "404 GET" + workspace,
	}
}

func TestRepliesFollowTheAPIDescription(t *testing.T) {
	shared := os.Getenv("WEIR_TEST_SHARED")
	if shared == "" {
		t.Fatal("the description is HashiCorp's; set WEIR_TEST_SHARED to the folder that holds hcp-openapi.json")
	}
	t.Parallel()
	description := must(openapi3.NewLoader().LoadFromFile(filepath.Join(shared, "hcp-openapi.json")))
	sim := hcpsim.New(hcpsim.Options{})
	defer sim.Close()
	sim.Load(hcpsim.Demo())
	sim.SetVariables("payments-api-prod", hcpsim.Variable{Key: "own", Sensitive: true})
	sim.AddVariableSet(hcpsim.VariableSet{Name: "all", Global: true, Variables: []hcpsim.Variable{{Key: "SHARED", Env: true}}})
	sim.Fail("?refuse=1", 1, hcpsim.TooManyRequests("1"))
	values := map[string]string{
		"{organization_name}": "acme", "{project_id}": sim.ProjectID("payments"), "{workspace_name}": "new",
		"{workspace_id}": sim.ID("payments-api-prod"), "{other_id}": sim.ID("sso"), "{database_id}": sim.ID("payments-db-prod"),
	}
	parameterOf := map[string]string{"run-triggers": "{id}", "runs": "{run_id}", "varsets": "{varset_id}", "state-versions": "{state_version_id}", "notification-configurations": "{notification_configuration_id}"}
	fill := func(text string) string {
		return regexp.MustCompile(`\{\w+\}`).ReplaceAllStringFunc(text, func(name string) string { return values[name] })
	}

	faults := map[string]bool{}
	url, _ := receiver(t)
	for _, step := range tour(url) {
		parts := regexp.MustCompile(`^(\d*) ?(\w+) ([^ ?]+)(\S*) ?(.*)`).FindStringSubmatch(step)
		status, method, path := parts[1], parts[2], parts[3]
		got := send(sim, hcpsim.OwnerToken, method+" "+fill(path+parts[4]), fill(parts[5]))
		if status != got.Get("errors.0.status").String() {
			t.Fatalf("%s answered %d %s", step, got.status, got.Raw)
		}
		values[parameterOf[got.Get("data.type").Str]] = got.Get("data.id").Str
		values[parameterOf[got.Get("data.0.type").Str]] = got.Get("data.0.id").Str
		for _, fault := range departures(description, method, path, got) {
			faults[fault] = true
		}
	}
	equal(t, "departures from the description", slices.Sorted(maps.Keys(faults)), descriptionFaults)
}

func departures(description *openapi3.T, method, path string, got reply) []string {
	item := description.Paths.Value(path)
	if item == nil || item.GetOperation(method) == nil {
		return []string{method + " " + path + ": no such operation"}
	}
	responses := item.GetOperation(method).Responses
	response := responses.Status(got.status)
	if response == nil && got.status >= 400 {
		response = responses.Default()
	}
	if response == nil {
		return []string{method + " " + path + ": no such status"}
	}
	content := response.Value.Content.Get(got.header.Get("Content-Type"))
	switch {
	case !got.Exists() && len(response.Value.Content) == 0:
		return nil
	case content == nil || !got.Exists():
		return []string{method + " " + path + ": no such content"}
	}
	faults := violations(cmp.Or(got.Get("data.type").Str, got.Get("data.0.type").Str, "error"), content.Schema.Value.VisitJSON(got.Value(), openapi3.MultiErrors()))
	// The description leaves included objects open, but has a schema for each type.
	for _, included := range got.Get("included").Array() {
		kind := included.Get("type").Str
		faults = append(faults, violations(kind, description.Components.Schemas[kind].Value.VisitJSON(included.Value(), openapi3.MultiErrors()))...)
	}
	return faults
}

// violations names each by the type of the object and the place in it, so that one fault of a schema counts once.
func violations(kind string, err error) (faults []string) {
	if many, ok := err.(openapi3.MultiError); ok { //nolint:errorlint // A SchemaError may wrap one too, and is wanted whole.
		for _, err := range many {
			faults = append(faults, violations(kind, err)...)
		}
	} else if e, ok := errors.AsType[*openapi3.SchemaError](err); ok {
		place := slices.DeleteFunc(e.JSONPointer(), func(part string) bool { return part == "data" || strings.Trim(part, "0123456789") == "" })
		faults = append(faults, kind+" "+strings.Join(place, ".")+": "+e.Reason)
	} else if err != nil {
		faults = append(faults, kind+": "+err.Error())
	}
	return faults
}
