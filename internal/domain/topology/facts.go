package topology

import (
	"time"

	"github.com/weir/weir/internal/domain/scan"
)

// Grant is one entry on a producer's consumer list.
type Grant struct {
	ConsumerID string
	FirstSeen  time.Time
	// ChangeID is the change that made it and Rule the rule behind that; both are empty for a grant made outside.
	ChangeID string
	Rule     string
	// Witnessed says that Weir saw it being added. One that the first sync found may be of any age.
	Witnessed bool
	// ExpiresAt is nil for a grant that does not end. Once it has passed, EndedBy is the change
	// that revokes the grant, and Overdue says that Weir could only propose that.
	ExpiresAt *time.Time
	EndedBy   string
	Overdue   bool
}

// Trigger is one source of a consumer's runs.
type Trigger struct {
	ProducerID string
	FirstSeen  time.Time
}

// DataSource is the type of the data block that makes a read.
type DataSource string

// The data sources that read another workspace.
const (
	RemoteState DataSource = "terraform_remote_state"
	TFEOutputs  DataSource = "tfe_outputs"
)

// Read is one data source instance in a consumer's state or scan. Both name producers and never give their ids.
type Read struct {
	Address    string
	DataSource DataSource
	// Host is canonical. It is empty where the run supplies it, as for tfe_outputs.
	Host         string
	Organization string
	Workspace    string
	FirstSeen    time.Time
	// Scanned is nil for a read in the state that Weir downloaded.
	Scanned *scan.Read
}

// Opaque reports whether the state does not say which workspace is read.
func (r Read) Opaque() bool { return r.Organization == "" || r.Workspace == "" }

// Ownership is a resource instance whose next apply rewrites a producer's sharing.
type Ownership struct {
	ProducerID string
	Address    string
	// GlobalOnly marks a tfe_workspace whose state has global_remote_state = true, as opposed to a tfe_workspace_settings.
	// State does not show whether the code sets that flag or only records it.
	GlobalOnly bool
}

// IncidentKind says what went wrong with a change after it was sent.
type IncidentKind string

// The kinds of incident.
const (
	Reverted       IncidentKind = "reverted"
	RollbackFailed IncidentKind = "rollback_failed"
)

// Incident is a change to a producer that did not hold. It lasts until that grant or mode changes again.
type Incident struct {
	Kind     IncidentKind
	ChangeID string
	At       time.Time
	// ConsumerID is set when a grant or revoke was reverted, and Granted says that it was a grant.
	ConsumerID string
	Granted    bool
	// Sharing is the mode that the producer should have: the one set, or the one that could not be put back.
	Sharing Sharing
}
