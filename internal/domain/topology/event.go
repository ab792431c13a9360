package topology

import "time"

// EventAction says what happened.
type EventAction string

// What happens to workspaces. Unless the event is about an edge, the workspace is its Producer.
const (
	GrantAdded        EventAction = "grant_added"
	GrantRemoved      EventAction = "grant_removed"
	SharingChanged    EventAction = "sharing_changed"
	TriggerAdded      EventAction = "trigger_added"
	TriggerRemoved    EventAction = "trigger_removed"
	ProjectMoved      EventAction = "project_moved"
	TagsChanged       EventAction = "tags_changed"
	WorkspaceAdded    EventAction = "workspace_added"
	WorkspaceRenamed  EventAction = "workspace_renamed"
	WorkspaceGone     EventAction = "workspace_gone"
	WorkspaceReturned EventAction = "workspace_returned"
)

// What happens to teams. The values start with the team's name. An event about a team's access to one workspace has that as its Producer.
const (
	TeamAdded         EventAction = "team_added"
	TeamRemoved       EventAction = "team_removed"
	TeamRenamed       EventAction = "team_renamed"
	TeamAccessChanged EventAction = "team_access_changed"
	TeamMemberAdded   EventAction = "team_member_added"
	TeamMemberRemoved EventAction = "team_member_removed"
)

// What happens in Weir itself.
const (
	ExpiryChanged    EventAction = "expiry_changed"
	AccessKept       EventAction = "access_kept"
	FindingDismissed EventAction = "finding_dismissed"
	FindingReopened  EventAction = "finding_reopened"
	RulesSaved       EventAction = "rules_saved"
	WebhookInstalled EventAction = "webhook_installed"
	WebhookRemoved   EventAction = "webhook_removed"
	RunTaskInstalled EventAction = "run_task_installed"
	RunTaskRemoved   EventAction = "run_task_removed"
	TokenCreated     EventAction = "token_created"
	TokenRevoked     EventAction = "token_revoked"
	BindingCreated   EventAction = "binding_created"
	BindingRemoved   EventAction = "binding_removed"
)

// OrgActions lists what an organization's history can hold.
func OrgActions() []EventAction {
	return []EventAction{
		GrantAdded, GrantRemoved, SharingChanged, TriggerAdded, TriggerRemoved, ProjectMoved, TagsChanged,
		WorkspaceAdded, WorkspaceRenamed, WorkspaceGone, WorkspaceReturned,
		TeamAdded, TeamRemoved, TeamRenamed, TeamAccessChanged, TeamMemberAdded, TeamMemberRemoved,
		ExpiryChanged, AccessKept, FindingDismissed, FindingReopened, RulesSaved, WebhookInstalled, WebhookRemoved, RunTaskInstalled, RunTaskRemoved,
	}
}

// AdminActions lists what the history of tokens and bindings can hold.
func AdminActions() []EventAction {
	return []EventAction{TokenCreated, TokenRevoked, BindingCreated, BindingRemoved}
}

// Source says whether an event was made through Weir or seen upstream.
type Source string

// The sources of events.
const (
	SourceWeir    Source = "weir"
	SourceOutside Source = "outside"
)

// Event is one line of history. Its refs keep the names of the time; empty strings stand for none.
type Event struct {
	ID       int64
	At       time.Time
	Action   EventAction
	Source   Source
	Actor    string
	Producer *Ref
	Consumer *Ref
	Before   string
	After    string
	ChangeID string
	Reason   string
	Approver string
	// LikelySource is set on a change of access that was made outside, if code owns the producer's sharing.
	LikelySource *LikelySource
}

// LikelySource is the workspace whose code owns a producer's sharing. That it made a change is inferred: upstream does not say.
type LikelySource struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// RunID is its latest run that Weir knew of, if any.
	RunID string `json:"run_id"`
}

// String words it for history.
func (s *LikelySource) String() string {
	if s.RunID == "" {
		return "likely " + s.Name + " (inferred)"
	}
	return "likely " + s.Name + ", " + s.RunID + " (inferred)"
}
