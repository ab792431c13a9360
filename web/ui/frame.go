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
	// Scopes select what an editor may change. There are none if that is the whole organization.
	Scopes []string
	Orgs   []string
	// MaySync, MayAdmin and MayManageAccess say that the person is an editor of Org, its admin, and an admin of all.
	MaySync         bool
	MayAdmin        bool
	MayManageAccess bool

	// Org is empty where the shell shows no organization.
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
	Error string
	// Unconfirmed says that the sync waits for an admin to confirm that many workspaces are gone.
	Unconfirmed bool
	ListedAt    *time.Time
	CompletedAt *time.Time
	Notes       []string
	// StateOff and TriggersOff say that those are not read, and Hidden that the token may not see every workspace.
	StateOff, TriggersOff, Hidden bool
	// CodeOn says that code is read from upstream.
	CodeOn bool
	// TeamsOn says that teams are read.
	TeamsOn bool
	// ReadsOff says that state is not read and no workspace has a scan either.
	ReadsOff bool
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

// section is the part of the path that follows /orgs/{org}.
func (f *Frame) section() string {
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
