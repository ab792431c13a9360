// Package completion says what may follow a half-typed selector or workspace name. It does no I/O.
package completion

import (
	"slices"
	"strings"
	"unicode"

	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// most is the length of a list of suggestions.
const most = 10

// Suggestion is one way to go on.
type Suggestion struct {
	// Text replaces all that was typed.
	Text  string `json:"text"`
	Label string `json:"label"`
	Hint  string `json:"hint"`
	// More says that the term needs a value next.
	More bool `json:"more"`
}

// Workspace completes a name.
func Workspace(g *topology.Graph, typed string) []Suggestion {
	return best(strings.TrimSpace(typed), names(g, func(name string) string { return name }))
}

// Selector completes the last term of a selector.
func Selector(g *topology.Graph, typed string) []Suggestion {
	term := typed[afterLast(typed, unicode.IsSpace):]
	term = strings.TrimPrefix(term, "-")
	key, values, hasKey := strings.Cut(term, ":")
	if !hasKey {
		return prefixed(typed[:len(typed)-len(term)], terms(g, term))
	}
	value := values[afterLast(values, func(r rune) bool { return r == ',' }):]
	return prefixed(typed[:len(typed)-len(value)], best(unquote(value), valuesOf(g, strings.ToLower(key))))
}

// terms offers the keys that start with a bare word, then whole terms whose value holds it.
func terms(g *topology.Graph, word string) []Suggestion {
	hints := map[string]string{
		"name": "a name, or a glob such as net-*", "project": "by project", "tag": "a key, or key=value", "sharing": "by mode",
		"readers": "by how many known readers it has", "managed": "whether other code owns its sharing",
		"secrets":  "whether its state likely holds secrets",
		"upstream": "a workspace and what it depends on", "downstream": "a workspace and what depends on it", "around": "both directions",
		"impact": "a workspace and what a change to it affects, without unused grants",
	}
	found := []Suggestion{}
	for _, key := range selector.Keys() {
		if strings.HasPrefix(key, strings.ToLower(word)) {
			found = append(found, Suggestion{Text: key + ":", Label: key + ":", Hint: hints[key], More: true})
		}
	}
	if word == "" {
		return found
	}
	for _, key := range []string{"project", "tag", "name"} {
		values := best(unquote(word), valuesOf(g, key))
		if key != "name" {
			values = values[:min(len(values), 2)]
		}
		for _, s := range prefixed(key+":", values) {
			if key != "name" {
				s.Label = key + ":" + s.Label
			}
			found = append(found, s)
		}
	}
	return found[:min(len(found), most)]
}

func valuesOf(g *topology.Graph, key string) []Suggestion {
	var all []Suggestion
	switch key {
	case "project":
		for _, p := range g.Projects() {
			if p.Name != "" {
				all = append(all, Suggestion{Text: selector.Quote(p.Name), Label: p.Name, Hint: prose.Count(p.Workspaces, "workspace")})
			}
		}
	case "tag":
		for _, t := range g.Tags() {
			tag := topology.Tag{Key: t.Key, Value: t.Value}
			text := strings.TrimPrefix(selector.TagTerm(tag), "tag:")
			all = append(all, Suggestion{Text: text, Label: tag.String(), Hint: prose.Count(t.Workspaces, "workspace")})
		}
	case "sharing":
		for _, mode := range []topology.Sharing{topology.SharingExplicit, topology.SharingProject, topology.SharingGlobal} {
			all = append(all, Suggestion{Text: string(mode), Label: string(mode)})
		}
	case "readers":
		all = []Suggestion{{Text: "0", Label: "0", Hint: "no known reader"}, {Text: ">0", Label: ">0", Hint: "at least one"}, {Text: ">10", Label: ">10"}}
	case "managed", "secrets":
		all = []Suggestion{{Text: "true", Label: "true"}, {Text: "false", Label: "false"}}
	case "name", "upstream", "downstream", "around", "impact":
		all = names(g, selector.Quote)
	}
	return all
}

func names(g *topology.Graph, spell func(string) string) []Suggestion {
	all := make([]Suggestion, len(g.Workspaces()))
	for i, w := range g.Workspaces() {
		all[i] = Suggestion{Text: spell(w.Name), Label: w.Name, Hint: w.Project.Name}
	}
	for _, w := range g.Workspaces() {
		for _, former := range w.FormerNames {
			if now, _ := g.Successor(former); now == w {
				all = append(all, Suggestion{Text: spell(w.Name), Label: former, Hint: "now " + w.Name})
			}
		}
	}
	return all
}

// best keeps the first few whose label starts with what was typed, then those that hold it further on. It is never nil.
func best(typed string, all []Suggestion) []Suggestion {
	typed = strings.ToLower(typed)
	starting, holding := []Suggestion{}, []Suggestion{}
	for _, s := range all {
		switch at := strings.Index(strings.ToLower(s.Label), typed); {
		case at == 0 && len(starting) < most:
			starting = append(starting, s)
		case at > 0 && len(holding) < most:
			holding = append(holding, s)
		}
	}
	return append(starting, holding[:min(len(holding), most-len(starting))]...)
}

func prefixed(prefix string, suggestions []Suggestion) []Suggestion {
	suggestions = slices.Clone(suggestions)
	for i := range suggestions {
		suggestions[i].Text = prefix + suggestions[i].Text
	}
	return suggestions
}

// afterLast is the offset that follows the last separator outside quotes, or 0.
func afterLast(text string, separates func(rune) bool) int {
	var after int
	var quoted, escaped bool
	for i, r := range text {
		switch {
		case escaped:
			escaped = false
		case quoted && r == '\\':
			escaped = true
		case r == '"':
			quoted = !quoted
		case !quoted && separates(r):
			after = i + len(string(r))
		}
	}
	return after
}

func unquote(text string) string {
	return strings.NewReplacer(`\"`, `"`, `\\`, `\`, `"`, "").Replace(text)
}
