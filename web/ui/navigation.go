package ui

import (
	"slices"
	"strings"
)

// navGroup is one entry of the top bar. It leads to its first page, and lists all its pages in a row below the bar.
type navGroup struct {
	label string
	pages []navPage
}

type navPage struct {
	label string
	// section is the part of the path that follows /orgs/{org}, and also lists other sections that count as this page.
	section string
	also    []string
	// path takes the place of section for a page that belongs to no organization.
	path string
	// keepsSearch carries the search over from the group's other pages that have it too.
	keepsSearch bool
	// shown is nil for a page that everyone may open.
	shown func(*Frame) bool
}

// inboxGroup is the group that counts the proposals which wait for the person.
const inboxGroup = "Changes"

// navigation lists every page that the shell links to. A new page needs one line here.
var navigation = []navGroup{
	{"Graph", []navPage{
		{label: "Graph"},
	}},
	{"Workspaces", []navPage{
		{label: "All workspaces", section: "workspaces", keepsSearch: true},
		{label: "Apply order", section: "order", keepsSearch: true},
		{label: "Can A read B?", section: "check"},
	}},
	{"Health", []navPage{
		{label: "Overview", section: "overview"},
		{label: "Findings", section: "findings"},
		{label: "Checks", section: "checks"},
		{label: "Evidence", section: "evidence"},
		{label: "Review", section: "review"},
		{label: "Migration", section: "migration"},
	}},
	{inboxGroup, []navPage{
		{label: "Changes", section: "changes", also: []string{"plan", "terraform"}},
		{label: "Rules", section: "rules"},
		{label: "History", section: "history"},
		{label: "Compare dates", section: "compare"},
	}},
	{"Admin", []navPage{
		{label: "Access", path: "/access", shown: func(f *Frame) bool { return f.MayManageAccess }},
		{label: "Webhooks", section: "webhooks", shown: func(f *Frame) bool { return f.MayAdmin }},
	}},
}

// Tab is one entry of a navigation bar.
type Tab struct {
	Label   string
	Href    string
	Current bool
	Count   int
}

// tabs lists the groups that the person may open, and the pages of the one that they are in.
func (f *Frame) tabs() (groups, pages []Tab) {
	if f.Org == "" && len(f.Orgs) > 0 {
		groups = []Tab{{Label: "Graph", Href: "/"}}
	}
	for _, group := range navigation {
		tabs := group.tabs(f)
		if len(tabs) == 0 {
			continue
		}
		current := slices.ContainsFunc(tabs, func(t Tab) bool { return t.Current })
		if current {
			pages = tabs
		}
		start, _, _ := strings.Cut(tabs[0].Href, "?")
		groups = append(groups, Tab{Label: group.label, Href: start, Current: current})
	}
	return groups, pages
}

func (g navGroup) tabs(f *Frame) []Tab {
	var search string
	if slices.ContainsFunc(g.pages, func(p navPage) bool { return p.keepsSearch && p.current(f) }) {
		search = f.URL.Query().Get("select")
	}
	var tabs []Tab
	for _, p := range g.pages {
		if (f.Org != "" || p.path != "") && (p.shown == nil || p.shown(f)) {
			tabs = append(tabs, Tab{Label: p.label, Href: p.href(f, search), Current: p.current(f)})
		}
	}
	return tabs
}

func (p navPage) href(f *Frame, search string) string {
	switch {
	case p.path != "":
		return p.path
	case p.section == "":
		return f.Href("")
	case p.keepsSearch:
		return f.Href("/"+p.section, "select", search)
	}
	return f.Href("/" + p.section)
}

func (p navPage) current(f *Frame) bool {
	if p.path != "" {
		return strings.HasPrefix(f.URL.Path, p.path)
	}
	return strings.HasPrefix(f.URL.Path, "/orgs/") && (f.section() == p.section || slices.Contains(p.also, f.section()))
}
