package hcpsim

import (
	"cmp"
	"context"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"testing/fstest"
)

// Code describes a configuration version. It comes from a repository if its workspace has one, and is an upload otherwise.
type Code struct {
	// Files are packed for each download. Archive, if it is set, is served in their place, and need not be a tar.gz.
	Files   fs.FS `json:"-"`
	Archive []byte
	// Commit is for a workspace that has a repository. By default each version has one of its own.
	Commit string
}

// Files returns Code.Files that hold these texts, by path.
func Files(texts map[string]string) fs.FS {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return files
}

type configuration struct {
	Code
	id        string
	workspace *workspace
	// repository is empty for an upload.
	repository, branch string
	archived           bool
}

// PushCode makes code the workspace's current configuration version, and queues a run of it, which FinishRun applies.
// While another run is active it queues none. It returns once the receivers of notifications have answered.
func (s *Server) PushCode(ref string, code Code) []Delivery {
	return s.announce(context.Background(), func() []message {
		w := s.must(ref)
		s.storeCode(w, code)
		if w.run.active() {
			return nil
		}
		return s.advance(w, "pending")
	})
}

// ArchiveCode archives a workspace's current configuration version, so that nobody can download it.
func (s *Server) ArchiveCode(ref string) {
	defer s.write()()
	s.must(ref).code.archived = true
}

// RefuseCode makes the server answer 404 to each download of a workspace's code, until allow is called.
func (s *Server) RefuseCode(ref string) (allow func()) {
	set := func(refused bool) {
		defer s.write()()
		s.must(ref).codeRefused = refused
	}
	set(true)
	return func() { set(false) }
}

// storeCode makes a version current. Upstream archives one from a repository once it has been replaced.
func (s *Server) storeCode(w *workspace, code Code) {
	if w.code != nil && w.code.repository != "" {
		w.code.archived = true
	}
	// The id is not drawn from newID, so that code does not change the ids of what is made after it.
	v := &configuration{Code: code, id: "cv-" + digest(w.id, strconv.Itoa(len(s.configurations))), workspace: w}
	v.repository = w.repository
	if v.repository == "" {
		v.Commit = ""
	} else {
		v.Commit, v.branch = cmp.Or(code.Commit, commitOf(v.id)), w.branch
	}
	s.configurations[v.id], w.code = v, v
}

func (v *configuration) identifier() string {
	if v == nil {
		return ""
	}
	return v.id
}

func (v *configuration) ingressID() string {
	if v.repository == "" {
		return ""
	}
	return "ia-" + strings.TrimPrefix(v.id, "cv-")
}

func (v *configuration) resource() resource {
	attributes := object{"status": "uploaded", "source": "tfe-api", "speculative": false, "provisional": false, "auto-queue-runs": true}
	if v.archived {
		attributes["status"] = "archived"
	}
	if v.repository != "" {
		attributes["source"] = "github"
	}
	return resource{
		ID: v.id, Type: "configuration-versions", Attributes: attributes, Links: self("/configuration-versions/" + v.id),
		Relationships: object{"ingress-attributes": one("ingress-attributes", v.ingressID())},
	}
}

func (v *configuration) ingressResource() resource {
	page := "https://git.example.com/" + v.repository
	return resource{ID: v.ingressID(), Type: "ingress-attributes", Attributes: object{
		"identifier": v.repository, "clone-url": page + ".git", "commit-sha": v.Commit, "commit-url": page + "/commit/" + v.Commit,
		"commit-message": Canary + "-commit-message", "branch": cmp.Or(v.branch, "main"), "on-default-branch": v.branch == "", "is-pull-request": false,
	}}
}

// configurationInPath returns nil for a version that the caller may not see.
func (c *call) configurationInPath() *configuration {
	v := c.configurations[c.r.PathValue("configuration")]
	if v == nil || c.workspaces[v.workspace.id] == nil || !c.token.reads(v.workspace) {
		return nil
	}
	return v
}

func (c *call) showConfiguration() reply {
	v := c.configurationInPath()
	if v == nil {
		return notFound()
	}
	doc := document{Data: v.resource()}
	if v.repository != "" && strings.ReplaceAll(c.query.Get("include"), "-", "_") == "ingress_attributes" {
		doc.Included = []resource{v.ingressResource()}
	}
	return jsonReply(http.StatusOK, doc)
}

func (c *call) downloadConfiguration() reply {
	id := c.r.PathValue("configuration")
	if c.downloads[id] != nil {
		return c.redirectToRunFile(id, http.StatusFound)
	}
	v := c.configurationInPath()
	if v == nil || v.archived || v.workspace.codeRefused || c.opts.OnlyAdminsDownloadCode && !c.token.administers(v.workspace) {
		return notFound()
	}
	return reply{status: http.StatusFound, header: http.Header{"Location": {cmp.Or(c.opts.BlobURL, c.base().String()) + "/v1/object/" + blobPrefix + id}}}
}

func (v *configuration) file() reply {
	archive := v.Archive
	if archive == nil {
		var err error
		if archive, err = Pack(v.Files); err != nil {
			return errorReply(http.StatusInternalServerError, "The simulator could not pack the code: "+err.Error())
		}
	}
	return reply{status: http.StatusOK, contentType: "application/octet-stream", body: archive}
}
