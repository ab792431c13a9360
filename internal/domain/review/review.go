// Package review lists the access that an audit goes through, and turns what reviewers mark into events and a plan.
package review

import (
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

// Item is one grant, or one producer's broad sharing.
type Item struct {
	Producer *topology.Workspace
	// Consumer and Grant are nil for broad sharing.
	Consumer *topology.Workspace
	Grant    *topology.Grant
	// Origin is the event that began it, and nil if it is older than Weir's history. Since is then when Weir is known to have seen it.
	Origin *topology.Event
	Since  time.Time
	// Kept is the last time that someone marked it to keep.
	Kept *topology.Event
}

// Items lists the access to these producers in their order, without its history.
func Items(g *topology.Graph, producers []*topology.Workspace) []Item {
	var items []Item
	for _, producer := range producers {
		if producer.Sharing.Broad() {
			items = append(items, Item{Producer: producer})
		}
		for _, e := range g.Out(producer) {
			if e.Kind == topology.KindGrant {
				items = append(items, Item{Producer: producer, Consumer: e.Consumer, Grant: e.Grant, Since: e.FirstSeen})
			}
		}
	}
	return items
}

// SetHistory takes the item's latest origin and keep, either of which may be nil.
func (i *Item) SetHistory(origin, kept *topology.Event, recordedSince time.Time) {
	i.Origin = origin
	// Access that was taken away and given again has not been reviewed.
	if kept != nil && (origin == nil || kept.ID > origin.ID) {
		i.Kept = kept
	}
	switch {
	case i.Grant != nil:
	case origin != nil:
		i.Since = origin.At
	default:
		i.Since = recordedSince
	}
}

// Mark names the item.
func (i Item) Mark() Mark {
	if i.Consumer == nil {
		return Mark{Producer: i.Producer.ID}
	}
	return Mark{i.Producer.ID, i.Consumer.ID}
}

// Via is what gives the access.
func (i Item) Via() topology.Via {
	if i.Grant != nil {
		return topology.ViaGrant
	}
	return topology.Via(i.Producer.Sharing)
}

// ReviewedSince reports whether the item was kept at or after t.
func (i Item) ReviewedSince(t time.Time) bool { return i.Kept != nil && !i.Kept.At.Before(t) }

// AgeDays counts the whole days since it began.
func (i Item) AgeDays(now time.Time) int { return int(max(0, now.Sub(i.Since)) / (24 * time.Hour)) }

// Evidence says whether the access is used. seen is nil where that is unknown.
func (i Item) Evidence(g *topology.Graph) (text string, seen *bool) {
	if i.Grant == nil {
		readers := g.Readership(i.Producer)
		if readers.Seen > 0 || g.Coverage().Complete {
			seen = new(readers.Seen > 0)
		}
		return readers.String(), seen
	}
	seen = g.Access(i.Producer, i.Consumer).ReadSeen
	switch {
	case seen == nil:
		return "unknown whether it is read", nil
	case *seen:
		return "read at " + strings.Join(g.Edge(topology.KindRead, i.Producer, i.Consumer).Addresses(), ", "), seen
	}
	return "no read seen", seen
}
