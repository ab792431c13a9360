package mirror

import "github.com/weir/weir/internal/domain/topology"

// Sighting is one look at a workspace upstream, with what it tells of the need to inspect its state.
type Sighting struct {
	topology.Settings
	// AskState says that the object cannot tell whether there is a state, so State means nothing.
	AskState bool
	// NoReads says that a summary of State shows nothing that Weir looks for.
	NoReads bool
}

// ConsumerList is one look at a producer's grants.
type ConsumerList struct {
	Consumers []topology.Settings
	// Hidden holds consumers that left the list by being deleted or no longer visible, not by a revoke.
	Hidden []string
}

// IDs lists the consumers' ids.
func (l ConsumerList) IDs() []string {
	ids := make([]string, len(l.Consumers))
	for i, c := range l.Consumers {
		ids[i] = c.ID
	}
	return ids
}

// Lacks returns those of ids that are not on the list.
func (l ConsumerList) Lacks(ids []string) []string { return topology.Without(ids, l.IDs()) }

// AccessSighting is a producer's mode and its grants, read together. The list is empty under broad sharing.
type AccessSighting struct {
	Sighting
	List ConsumerList
}

// Inspection is what Weir keeps of one state version. The zero value says that there is no state.
type Inspection struct {
	Version topology.StateVersion
	Reads   []topology.Read
	Owns    []topology.Ownership
}
