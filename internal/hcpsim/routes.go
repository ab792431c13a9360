package hcpsim

import (
	"cmp"
	"net/http"
	"strings"
)

func (s *Server) routes() *http.ServeMux {
	mux := http.NewServeMux()
	open := func(pattern string, limited bool, h handler) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, limited, h) })
	}
	open("/", true, (*call).noRoute)
	open("GET /.well-known/terraform.json", false, discovery)
	open("GET /.well-known/openid-configuration", false, (*call).issuerDocument)
	open("GET /.well-known/jwks", false, (*call).signingKeys)
	open("GET "+apiPrefix+"/ping", true, ping)
	open("GET /api/state-versions/{state}/hosted_state", true, authenticated(locked((*call).downloadState)))
	open(blobRoute, false, locked((*call).downloadBlob))

	api := func(pattern string, h handler) {
		open(strings.Replace(pattern, " ", " "+apiPrefix, 1), true, authenticated(h))
	}
	for pattern, h := range lockedRoutes() {
		api(pattern, locked(h))
	}
	for pattern, h := range teamRoutes() {
		api(pattern, locked(h))
	}
	// These call the receiver, so they take the lock themselves, before and after.
	api("POST /workspaces/{workspace}/notification-configurations", (*call).createNotification)
	api("POST /projects/{project}/notification-configurations", (*call).createNotification)
	api("PATCH /notification-configurations/{notification}", (*call).updateNotification)
	api("POST /notification-configurations/{notification}/actions/verify", (*call).verifyNotification)
	s.taskRoutes(api, open)
	return mux
}

func lockedRoutes() map[string]handler {
	const consumers = " /workspaces/{workspace}/relationships/remote-state-consumers"
	return map[string]handler{
		"GET /account/details":                     (*call).account,
		"GET /organizations":                       (*call).listOrganizations,
		"GET /organizations/{org}":                 inOrg((*call).showOrganization),
		"GET /organizations/{org}/entitlement-set": inOrg((*call).showEntitlements),

		"GET /organizations/{org}/projects":              withProjects(inOrg((*call).listProjects)),
		"GET /projects/{project}":                        inProject((*call).showProject),
		"GET /projects/{project}/tag-bindings":           withBindings(inProject((*call).listProjectBindings)),
		"GET /projects/{project}/effective-tag-bindings": withBindings(inProject((*call).listProjectBindings)),

		"GET /organizations/{org}/workspaces":           inOrg((*call).listWorkspaces),
		"POST /organizations/{org}/workspaces":          inOrg((*call).createWorkspace),
		"GET /organizations/{org}/workspaces/{name}":    reading((*call).showWorkspace),
		"PATCH /organizations/{org}/workspaces/{name}":  writing((*call).updateWorkspace),
		"DELETE /organizations/{org}/workspaces/{name}": writing((*call).deleteWorkspace),
		"GET /workspaces/{workspace}":                   reading((*call).showWorkspace),
		"PATCH /workspaces/{workspace}":                 writing((*call).updateWorkspace),
		"DELETE /workspaces/{workspace}":                writing((*call).deleteWorkspace),

		"GET /workspaces/{workspace}/relationships/tags":           reading((*call).listFlatTags),
		"POST /workspaces/{workspace}/relationships/tags":          writing((*call).editFlatTags),
		"DELETE /workspaces/{workspace}/relationships/tags":        writing((*call).editFlatTags),
		"GET /workspaces/{workspace}/tag-bindings":                 withBindings(reading((*call).listBindings)),
		"PATCH /workspaces/{workspace}/tag-bindings":               withBindings(writing((*call).editBindings)),
		"GET /workspaces/{workspace}/relationships/tag-bindings":   withBindings(reading((*call).listBindings)),
		"PATCH /workspaces/{workspace}/relationships/tag-bindings": withBindings(writing((*call).editBindings)),
		"GET /workspaces/{workspace}/effective-tag-bindings":       withBindings(reading((*call).listEffectiveBindings)),

		"GET" + consumers:    withConsumers(reading((*call).listConsumers)),
		"POST" + consumers:   withConsumers(writing((*call).editConsumers)),
		"DELETE" + consumers: withConsumers(writing((*call).editConsumers)),
		"PATCH" + consumers:  withConsumers(writing((*call).editConsumers)),

		"GET /workspaces/{workspace}/run-triggers":  reading((*call).listTriggers),
		"POST /workspaces/{workspace}/run-triggers": writing((*call).createTrigger),
		"GET /run-triggers/{trigger}":               (*call).showTrigger,
		"DELETE /run-triggers/{trigger}":            (*call).deleteTrigger,

		"GET /workspaces/{workspace}/runs": reading((*call).listRuns),
		"POST /runs":                       (*call).createRun,
		"GET /runs/{run}":                  (*call).showRun,
		"POST /runs/{run}/actions/apply":   deciding((*Server).confirm),
		"POST /runs/{run}/actions/discard": deciding((*Server).discard),

		"GET /workspaces/{workspace}/all-vars":  withAllVars(reading((*call).listAllVariables)),
		"GET /workspaces/{workspace}/vars":      reading((*call).listVariables),
		"GET /workspaces/{workspace}/varsets":   reading((*call).listVariableSets),
		"GET /varsets/{set}/relationships/vars": (*call).listSetVariables,

		"GET /workspaces/{workspace}/current-state-version": reading((*call).showCurrentState),
		"GET /state-versions":                               (*call).listStates,
		"GET /state-versions/{state}/outputs":               (*call).listOutputs,
		"GET /state-versions/{state}":                       (*call).showState,

		"GET /workspaces/{workspace}/notification-configurations": (*call).listNotifications,
		"GET /projects/{project}/notification-configurations":     (*call).listNotifications,
		"GET /notification-configurations/{notification}":         (*call).showNotification,
		"DELETE /notification-configurations/{notification}":      (*call).deleteNotification,
	}
}

func discovery(*call) reply {
	const path = apiPrefix + "/"
	return plainJSON(map[string]string{"tfe.v2": path, "tfe.v2.1": path, "tfe.v2.2": path, "state.v2": path})
}

func plainJSON(document any) reply {
	out := jsonReply(http.StatusOK, document)
	out.contentType = "application/json"
	return out
}

func ping(c *call) reply { return reply{status: cmp.Or(c.opts.PingStatus, http.StatusNoContent)} }

func (c *call) noRoute() reply {
	if c.opts.Product == ProductOTF {
		return reply{status: http.StatusNotFound, contentType: "text/plain; charset=utf-8", body: []byte("404 page not found\n")}
	}
	return notFound()
}

func authenticated(h handler) handler {
	return func(c *call) reply {
		if c.token == nil {
			return errorReply(http.StatusUnauthorized, "")
		}
		return h(c)
	}
}

func locked(h handler) handler {
	return func(c *call) reply {
		if c.r.Method == http.MethodGet {
			c.mu.RLock()
			defer c.mu.RUnlock()
		} else {
			c.mu.Lock()
			defer c.mu.Unlock()
		}
		return h(c)
	}
}

func unless(missing func(*Options) bool, h handler) handler {
	return func(c *call) reply {
		if missing(c.opts) {
			return c.noRoute()
		}
		return h(c)
	}
}

func withProjects(h handler) handler {
	return unless(func(o *Options) bool { return o.NoProjects }, h)
}

func withBindings(h handler) handler {
	return unless(func(o *Options) bool { return o.NoTagBindings }, h)
}

func withConsumers(h handler) handler {
	return unless(func(o *Options) bool { return o.NoConsumers }, h)
}

func inOrg(h func(*call, *organization) reply) handler {
	return func(c *call) reply {
		if o := c.findOrg(c.r.PathValue("org")); o != nil && c.token.belongsTo(o) {
			return h(c, o)
		}
		return notFound()
	}
}

func inProject(h func(*call, *project) reply) handler {
	return withProjects(func(c *call) reply {
		if p := c.projects[c.r.PathValue("project")]; p != nil && c.token.seesProject(p) {
			return h(c, p)
		}
		return notFound()
	})
}

// reading serves the workspace in the path to those who may read it. To the others it does not exist.
func reading(h func(*call, *workspace) reply) handler {
	return func(c *call) reply {
		w := c.workspaces[c.r.PathValue("workspace")]
		if o := c.findOrg(c.r.PathValue("org")); o != nil {
			w = o.workspaces[strings.ToLower(c.r.PathValue("name"))]
		}
		if w == nil || !c.token.reads(w) {
			return notFound()
		}
		return h(c, w)
	}
}

// writing is reading for the workspace's admins.
func writing(h func(*call, *workspace) reply) handler {
	return reading(func(c *call, w *workspace) reply {
		if !c.token.administers(w) {
			return notFound()
		}
		return h(c, w)
	})
}
