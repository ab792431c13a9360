package hcpsim

import (
	"cmp"
	"net/http"
	"strings"
)

const (
	blobRoute = "GET /v1/object/{object}"
	// A blob's URL is itself a secret, so it is marked like one.
	blobPrefix = Canary + "-blob-"
)

// Blobs serves only the state blobs. Serve it on another host and set Options.BlobURL to see where a token is sent.
func (s *Server) Blobs() http.Handler {
	mux := http.NewServeMux()
	mux.Handle(blobRoute, s)
	return mux
}

func (c *call) showCurrentState(w *workspace) reply {
	if refused := c.stateRefusal(w); refused != nil {
		return *refused
	}
	if w.state == nil {
		return notFound()
	}
	return show(c.stateResource(w.state, true))
}

func (c *call) showState() reply {
	v, refused := c.stateInPath()
	if refused != nil {
		return *refused
	}
	return show(c.stateResource(v, true))
}

func (c *call) downloadState() reply {
	v, refused := c.stateInPath()
	if refused != nil {
		return *refused
	}
	if c.opts.Download == DownloadRedirect {
		return reply{status: http.StatusFound, header: http.Header{"Location": {c.blobURL(v)}}}
	}
	return c.stateFile(v)
}

func (c *call) downloadBlob() reply {
	id, ok := strings.CutPrefix(c.r.PathValue("object"), blobPrefix)
	if v := c.liveState(id); ok && v != nil {
		return c.stateFile(v)
	} else if r := c.downloads[id]; ok && r != nil {
		return reply{status: http.StatusOK, contentType: "application/octet-stream", body: r.file(id)}
	} else if code := c.configurations[id]; ok && code != nil {
		return code.file()
	}
	return notFound()
}

func (c *call) stateFile(v *stateVersion) reply {
	return reply{status: http.StatusOK, contentType: "application/json", body: v.content(c.base().Host)}
}

// liveState returns that state version unless its workspace has been deleted.
func (c *call) liveState(id string) *stateVersion {
	if v := c.states[id]; v != nil && c.workspaces[v.workspace.id] != nil {
		return v
	}
	return nil
}

func (c *call) stateInPath() (*stateVersion, *reply) {
	v := c.liveState(c.r.PathValue("state"))
	if v == nil {
		return nil, new(notFound())
	}
	return v, c.stateRefusal(v.workspace)
}

func (c *call) stateResource(v *stateVersion, withSummary bool) resource {
	attributes := object{
		"created-at": timestamp(v.createdAt), "serial": v.serial, "size": len(v.content(c.base().Host)), "status": "finalized",
		"state-version": 4, "terraform-version": terraformVersion, "vcs-commit-sha": orNull(v.commit),
		"hosted-state-download-url": c.downloadURL(v), "hosted-json-state-download-url": nil,
	}
	if withSummary {
		summary, processed := v.summary(), c.processed(v)
		if !processed {
			summary = []resourceSummary{}
		}
		attributes["resources"], attributes["resources-processed"] = summary, processed
	}
	return resource{
		ID: v.id, Type: "state-versions", Attributes: attributes, Links: self("/state-versions/" + v.id),
		Relationships: object{"workspace": one("workspaces", v.workspace.id), "run": one("runs", v.runID)},
	}
}

func (c *call) downloadURL(v *stateVersion) string {
	path := "/api/state-versions/" + v.id + "/hosted_state"
	switch c.opts.Download {
	case DownloadRelative:
		return path
	case DownloadBlob:
		return c.blobURL(v)
	}
	return c.base().String() + path
}

func (c *call) blobURL(v *stateVersion) string {
	return cmp.Or(c.opts.BlobURL, c.base().String()) + "/v1/object/" + blobPrefix + v.id
}
