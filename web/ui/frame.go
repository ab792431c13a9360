package ui

import (
	"net/url"
	"strings"
	"time"
)

// Frame is what the shell and the shared components know of a request. Templates take it as their first argument.
type Frame struct {
	URL *url.URL
	// Theme is "light", "dark", or empty to follow the system.
	Theme       string
	Demo        bool
	ReadOnly    bool
	UpstreamURL string

	// User is empty when nobody is signed in.
	User string
	// Role is the person's highest role in Org.
	Role string
	Orgs []string
	// MaySync, MayAdmin and MayManageAccess say that the person is an editor of Org, its admin, and an admin of all.
	MaySync         bool
	MayAdmin        bool
	MayManageAccess bool

	// Org is empty on a page that shows no organization.
	Org      string
	Revision int64
	Inbox    int
	Status   SyncStatus
}

// SyncStatus says how far the mirror of an organization can be trusted.
type SyncStatus struct {
	Running     bool
	Done, Total int
	// Error is why the sync fails, if it does.
	Error       string
	ListedAt    *time.Time
	CompletedAt *time.Time
	Notes       []string
	// StateOff and TriggersOff say that those are not read, and Hidden that the token may not see every workspace.
	StateOff, TriggersOff, Hidden bool
}

// staleAfter is several times the usual pause between two walks of the workspace list.
const staleAfter = 30 * time.Minute

func (s SyncStatus) stale() bool { return s.ListedAt != nil && time.Since(*s.ListedAt) > staleAfter }

// tone is the class that colours the status.
func (s SyncStatus) tone() string {
	switch {
	case s.Error != "":
		return "danger"
	case s.stale():
		return "warn"
	case s.Running || s.ListedAt == nil:
		return "info"
	}
	return "ok"
}

// Tab is one entry of a navigation bar.
type Tab struct {
	Label   string
	Href    string
	Current bool
	Count   int
}

// tabs lists the sections that the person may open.
func (f *Frame) tabs() []Tab {
	var tabs []Tab
	if f.Org != "" {
		tabs = f.orgTabs()
	} else if len(f.Orgs) > 0 {
		tabs = []Tab{{Label: "Graph", Href: "/"}}
	}
	if f.MayManageAccess {
		tabs = append(tabs, Tab{Label: "Access", Href: "/access", Current: strings.HasPrefix(f.URL.Path, "/access")})
	}
	return tabs
}

func (f *Frame) orgTabs() []Tab {
	section := f.Section()
	tabs := []Tab{
		{Label: "Graph", Href: f.Href(""), Current: section == "" && strings.HasPrefix(f.URL.Path, "/orgs/")},
		{Label: "Overview", Href: f.Href("/overview"), Current: section == "overview"},
		{Label: "Workspaces", Href: f.Href("/workspaces"), Current: section == "workspaces" || section == "order" || section == "check"},
		{Label: "Findings", Href: f.Href("/findings"), Current: section == "findings"},
		{Label: "Changes", Href: f.Href("/changes"), Current: section == "changes" || section == "plan", Count: f.Inbox},
		{Label: "History", Href: f.Href("/history"), Current: section == "history"},
		{Label: "Rules", Href: f.Href("/rules"), Current: section == "rules"},
	}
	if f.MayAdmin {
		tabs = append(tabs, Tab{Label: "Webhooks", Href: f.Href("/webhooks"), Current: section == "webhooks"})
	}
	return tabs
}

// Section is the part of the path that follows /orgs/{org}.
func (f *Frame) Section() string {
	if parts := strings.Split(f.URL.EscapedPath(), "/"); len(parts) > 3 && parts[1] == "orgs" {
		return parts[3]
	}
	return ""
}

func (f *Frame) title(page string) string {
	if f.Org == "" {
		return page + " · Weir"
	}
	return page + " · " + f.Org + " · Weir"
}

// Offer words a button that leads to a plan, by what the person can do with it: apply it, propose it, or only look.
func (f *Frame) Offer(mayEdit bool, action string) string {
	switch lower := strings.ToLower(action[:1]) + action[1:]; {
	case f.ReadOnly:
		return "Plan to " + lower
	case !mayEdit:
		return "Propose to " + lower
	}
	return action
}
