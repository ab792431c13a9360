package mirror

import "time"

// The states of a sync.
const (
	SyncIdle    = "idle"
	SyncRunning = "running"
	SyncFailing = "failing"
)

// Organization is a synced organization and how its sync stands.
type Organization struct {
	Name         string
	Workspaces   int
	FullyVisible bool
	// ListedAt is when the workspace list was last read whole.
	ListedAt *time.Time
	Sync     SyncStatus
}

// SyncStatus counts progress in workspaces: Done of Total.
type SyncStatus struct {
	State       string
	Done, Total int
	CompletedAt *time.Time
	Error       string
	Notes       []string
	// NeedsConfirmation says that most workspaces have vanished, and the sync waits for an admin to confirm that they are gone.
	NeedsConfirmation bool
}

// Reading says when a fact was last read, and why the latest attempt failed, if it did.
type Reading struct {
	At    *time.Time
	Error string
}

// Freshness holds the age of each of a workspace's facts.
type Freshness struct {
	Settings, Grants, Triggers, State, Code Reading
}

// Revisions says how far an organization has moved. No answer may come from a graph older than Published.
type Revisions struct {
	Org               string
	Latest, Published int64
	// Term moves when Postgres restarts, among other times. A crash may lose the last revisions and give
	// their numbers out again, so those of different terms do not compare.
	Term int64
}
