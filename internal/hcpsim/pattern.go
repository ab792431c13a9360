package hcpsim

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Pattern picks requests, as "METHOD /path?query". Each part may be left out, so "" picks all.
//
// Methods are separated by "|". The path leaves out /api/v2; in it "*" stands for any text within a segment, "**" for
// any text at all, and "{name}" for the id of that workspace. The query lists parameters that must have those values.
type Pattern string

// The requests that tests pick most.
const (
	ListWorkspaces  Pattern = "GET /organizations/*/workspaces"
	ReadWorkspace   Pattern = "GET /workspaces/*"
	ReadByName      Pattern = "GET /organizations/*/workspaces/*"
	UpdateWorkspace Pattern = "PATCH /workspaces/*"
	ListConsumers   Pattern = "GET /workspaces/*/relationships/remote-state-consumers"
	AddConsumers    Pattern = "POST /workspaces/*/relationships/remote-state-consumers"
	RemoveConsumers Pattern = "DELETE /workspaces/*/relationships/remote-state-consumers"
	ListTriggers    Pattern = "GET /workspaces/*/run-triggers"
	CurrentState    Pattern = "GET /workspaces/*/current-state-version"
	DownloadState   Pattern = "GET /api/state-versions/*/hosted_state"
	DownloadCode    Pattern = "GET /configuration-versions/*/download"
	ListVariables   Pattern = "GET /workspaces/*/all-vars"
	ListRuns        Pattern = "GET /workspaces/*/runs"
	ReadRun         Pattern = "GET /runs/*"
	CreateRun       Pattern = "POST /runs"
	ConfirmRun      Pattern = "POST /runs/*/actions/apply"
	ReadBlob        Pattern = "GET /v1/object/*"
	Writes          Pattern = "POST|PATCH|PUT|DELETE"
	Everything      Pattern = ""
)

// For narrows a pattern under /workspaces/* to one workspace.
func (p Pattern) For(workspace string) Pattern {
	if !strings.Contains(string(p), "/workspaces/*") || strings.Contains(string(p), "/organizations/") {
		panic("hcpsim: the pattern " + string(p) + " has no workspace id in its path")
	}
	return Pattern(strings.Replace(string(p), "/workspaces/*", "/workspaces/{"+workspace+"}", 1))
}

type matcher struct {
	methods []string
	path    *regexp.Regexp
	query   url.Values
}

var patternParts = regexp.MustCompile(`\*\*|\*|\{[^}]*\}|[^*{]+`)

func (s *Server) compile(p Pattern) matcher {
	var m matcher
	rest, query, _ := strings.Cut(string(p), "?")
	m.query, _ = url.ParseQuery(query)
	methods, path := rest, "**"
	if i := strings.IndexAny(rest, "/*"); i >= 0 {
		methods, path = rest[:i], strings.TrimPrefix(rest[i:], apiPrefix)
	}
	m.methods = strings.FieldsFunc(methods, func(r rune) bool { return r == '|' || r == ' ' })
	m.path = regexp.MustCompile("^" + patternParts.ReplaceAllStringFunc(path, func(part string) string {
		switch {
		case part == "**":
			return ".*"
		case part == "*":
			return "[^/]*"
		case part[0] == '{':
			return s.ID(part[1 : len(part)-1])
		}
		return regexp.QuoteMeta(part)
	}) + "$")
	return m
}

func (m matcher) matches(r Request) bool {
	if len(m.methods) > 0 && !slices.Contains(m.methods, r.Method) || !m.path.MatchString(r.Path) {
		return false
	}
	for name, values := range m.query {
		if r.Query().Get(name) != values[0] {
			return false
		}
	}
	return true
}
