package e2e_test

import (
	"regexp"
	"strings"
)

// The callers of the walk. The editor in scope edits the producer, and the other editor its consumers.
const (
	asNobody        = "nobody"
	asViewer        = "viewer"
	asEditorOutside = "editor-out-of-scope"
	asEditorInScope = "editor-in-scope"
	asAdmin         = "admin"
	asOtherAdmin    = "admin-of-another"
	asAdminOfAll    = "admin-of-all"
)

// Who may use a route.
const (
	forAdminsOfAll = asAdminOfAll
	forAdmins      = forAdminsOfAll + " " + asAdmin
	forItsEditors  = forAdmins + " " + asEditorInScope
	forEditors     = forItsEditors + " " + asEditorOutside
	forViewers     = forEditors + " " + asViewer
	forSignedIn    = forViewers + " " + asOtherAdmin
	forAnyone      = forSignedIn + " " + asNobody
)

// expectation is a request that succeeds for those who may make it. site.fill explains the braces.
type expectation struct {
	may  string
	line string
	body string
	// status is what those who may get, where the request cannot be made to succeed here.
	status int
}

var routeIDs = regexp.MustCompile(`\{(proposal|applied|finding|token|binding|check)\}`)

// route is the line as the router lists it.
func (e expectation) route() string {
	route, _, _ := strings.Cut(e.line, "?")
	return routeIDs.ReplaceAllString(route, "{id}")
}

func expectations() []expectation {
	var all []expectation
	add := func(may, prefix string, requests ...string) {
		for _, request := range requests {
			method, rest, _ := strings.Cut(request, " ")
			path, body, _ := strings.Cut(rest, " ")
			all = append(all, expectation{may: may, line: method + " " + prefix + path, body: body})
		}
	}
	const (
		api, orgAPI, orgPages = "/api/v1", "/api/v1/orgs/{org}", "/orgs/{org}"

		pair  = "/workspaces/{ws}/consumers/{consumer}"
		steps = `"steps":[{"action":"grant","producer":"{ws}","consumer":"{consumer}"}]`
		grant = "/plan?action=grant&producer={ws}&consumer={consumer}"
	)
	add(forAnyone, "",
		"GET /healthz", "HEAD /healthz", "GET /readyz", "HEAD /readyz", "GET /static/*",
		"GET /signin", "POST /signin token={admin_token}", "POST /signout")
	all = append(all,
		expectation{may: forAnyone, line: "GET /signin/oidc", status: 404},
		expectation{may: forAnyone, line: "GET /signin/callback?state=x&code=x", status: 404},
		// A wrong link refuses only those who are not signed in, and an unsigned delivery everyone.
		expectation{may: forSignedIn, line: "GET /signin/link?code=wrong"},
		expectation{may: forAnyone, line: "POST /webhooks/hcp", body: "{}", status: 401},
		expectation{may: forAnyone, line: "POST /webhooks/run-task", body: "{}", status: 401},
	)
	add(forAdminsOfAll, "", "GET /metrics")

	add(forSignedIn, api, "GET /openapi.json", "GET /me", "GET /orgs")
	add(forViewers, orgAPI,
		"GET ", "GET /workspaces", "GET /workspaces/{ws}", "POST /workspaces/{ws}/refresh", "GET /tags", "GET /projects",
		"GET /edges", "GET /edges?format=csv", "GET /graph", "GET /graph?format=dot", "GET /graph?format=mermaid",
		"GET /workspaces/{ws}/consumers", "GET /workspaces/{ws}/producers", "GET /workspaces/{ws}/readers", "GET "+pair,
		"GET /workspaces/{ws}/impact", "GET /workspaces/{ws}/outputs", "GET /order", "GET /findings", "GET /findings/{finding}",
		"GET /changes", "GET /changes?producer={ws}", "GET /changes/{proposal}", "GET /events", "GET /events?format=csv",
		`POST /outline {}`, `POST /previews {`+steps+`}`, "GET /changes/{applied}/undo", `POST /plans {"intent":"align","producers":"name:*"}`,
		`POST /checks {"scans":[{"workspace":"{consumer}","complete":false,"reads":[]}]}`, "GET /checks", "POST /workspaces/{ws}/ensure",
		"GET /stale", "GET /triggers", "GET /workspaces/{ws}/teams", "GET /teams/{team}/workspaces", "GET /removals",
		"GET /review", "GET /review?format=csv", "POST /review {}", "GET /export/terraform", "GET /summary", "GET /export/report", "GET /rules", "GET /rules/versions",
		`POST /plans {"intent":"narrow","producers":"name:*"}`, `POST /plans {"intent":"rules","source":"# none"}`,
		`POST /plans?format=tfvars {"intent":"narrow","producers":"name:*"}`,
		"PUT "+pair+"?propose=true&reason=why", `POST /changes {`+steps+`,"propose":true,"reason":"why"}`)
	for _, path := range []string{orgAPI + "/workspaces/{ws}/scan", orgAPI + "/checks/{check}", orgPages + "/checks/{check}"} {
		all = append(all, expectation{may: forViewers, line: "GET " + path, status: 404})
	}
	all = append(all, expectation{may: forItsEditors, line: "POST " + orgAPI + "/changes/{applied}/cancel", status: 409})
	add(forEditors, orgAPI, "POST /sync", "GET /users/{user}/workspaces")
	add(forItsEditors, orgAPI,
		"PUT "+pair, "DELETE "+pair, `PATCH /workspaces/{ws}/sharing {"sharing":"explicit"}`, `POST /changes {`+steps+`}`,
		`PUT /workspaces/{ws}/scan {"complete":false,"reads":[]}`, "DELETE /workspaces/{ws}/scan",
		"POST /changes/{proposal}/approve", "POST /changes/{proposal}/reject", "POST /changes/{applied}/undo",
		`POST /findings/{finding}/dismiss {"reason":"why"}`, "POST /findings/{finding}/reopen")
	add(forAdmins, orgAPI,
		"POST /sync?confirm_missing=true", "PUT /rules # saved", `POST /rules/apply {"source":"# applied"}`,
		"GET /webhooks", "PUT /webhooks?select=project:shop", "DELETE /webhooks?select=project:shop",
		"GET /run-task", "PUT /run-task?select=project:shop", "DELETE /run-task?select=project:shop")
	add(forAdminsOfAll, api,
		"GET /tokens", `POST /tokens {"name":"ci","roles":[{"role":"viewer","org":"acme"}]}`, "DELETE /tokens/{token}",
		"GET /bindings", `POST /bindings {"group":"staff","role":"viewer","org":"acme"}`, "DELETE /bindings/{binding}",
		"GET /events", "GET /events?format=csv")

	add(forSignedIn, "", "GET /")
	add(forViewers, orgPages,
		"GET /", "GET /panel?show={ws}", "GET /export?format=csv", "GET /export?format=dot", "GET /export?format=mermaid",
		"GET /overview", "GET /evidence", "GET /migration", "GET /workspaces", "GET /workspaces/{ws}", "POST /workspaces/{ws}/refresh", "GET /order",
		"GET /check?producer={ws}&consumer={consumer}", "GET /suggest?text=tag:", "GET /status", "GET /live", "GET /history",
		"GET "+grant, "GET /plan?undo={applied}", "GET /plan?finding={finding}", "POST "+grant+" do=propose&reason=why&{plan_form}",
		"GET /review", "POST /review reason=", "GET /compare", "GET /checks", "GET /terraform", "GET /changes", "GET /changes/{proposal}", "GET /findings", "GET /findings/{finding}",
		"GET /rules", "POST /rules do=preview&source=%23")
	add(forEditors, orgPages, "POST /sync")
	add(forItsEditors, orgPages,
		"POST "+grant+" do=apply&{plan_form}", "POST /changes/{proposal} do=approve", "POST /changes/{proposal} do=reject",
		"POST /findings/{finding} do=dismiss&reason=why", "POST /findings/{finding} do=reopen")
	add(forAdmins, orgPages,
		"POST /sync confirm_missing=true", "POST /rules do=save&{rules_form}",
		"GET /webhooks", "POST /webhooks do=install&target=project:shop", "POST /webhooks do=remove&target=project:shop",
		"GET /webhooks/run-task", "POST /webhooks/run-task do=install&target=project:shop", "POST /webhooks/run-task do=remove&target=project:shop")
	add(forAdminsOfAll, "/access",
		"GET ", "POST  do=create&name=ci&days=1&role=viewer&org=acme&scope=", "POST  do=revoke&id={token}",
		"GET /bindings", "POST /bindings do=create&kind=group&subject=staff-2&role=viewer&org=acme&scope=",
		"POST /bindings do=remove&id={binding}", "GET /events")
	return all
}
