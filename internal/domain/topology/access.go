package topology

import (
	"fmt"
	"strings"
)

// Via says what lets a consumer read a producer. It is empty when nothing known does.
type Via string

// The ways in which a read is allowed.
const (
	ViaSelf    Via = "self"
	ViaGrant   Via = "grant"
	ViaProject Via = "project"
	ViaGlobal  Via = "global"
)

// Peer is a workspace at the other end of a permission.
type Peer struct {
	Workspace *Workspace
	Via       Via
}

// Coverage says whether an answer that rests on reads can be taken as whole.
type Coverage struct {
	Complete    bool
	Uninspected int
}

// Answer says whether a consumer may read a producer and whether it does. Nil means unknown.
type Answer struct {
	Allowed     *bool
	Via         Via
	ReadSeen    *bool
	Explanation string
}

// Via returns what lets consumer read producer. Empty means denied only where producer.GrantsKnown.
func (g *Graph) Via(producer, consumer *Workspace) Via {
	switch {
	case producer == consumer:
		return ViaSelf
	case producer.sharesBroadlyWith(consumer):
		return Via(producer.Sharing)
	case g.Edge(KindGrant, producer, consumer) != nil:
		return ViaGrant
	}
	return ""
}

func (w *Workspace) sharesBroadlyWith(consumer *Workspace) bool {
	return w.Sharing == SharingGlobal || w.Sharing == SharingProject && w.Project.ID == consumer.Project.ID
}

// Consumers lists by name the other workspaces that may read producer.
func (g *Graph) Consumers(producer *Workspace) []Peer {
	var peers []Peer
	if !producer.Sharing.Broad() {
		for _, e := range g.Out(producer) {
			if e.Kind == KindGrant {
				peers = append(peers, Peer{e.Consumer, ViaGrant})
			}
		}
		return peers
	}
	audience, via := g.Audience(producer, producer.Sharing), Via(producer.Sharing)
	for _, w := range audience {
		if w != producer {
			peers = append(peers, Peer{w, via})
		}
	}
	return peers
}

// Audience lists the workspaces to which a broad mode opens producer, itself included. It is nil for explicit sharing.
func (g *Graph) Audience(producer *Workspace, sharing Sharing) []*Workspace {
	switch sharing {
	case SharingGlobal:
		return g.workspaces
	case SharingProject:
		return g.Members(producer.Project.ID)
	default:
		return nil
	}
}

// Producers lists by name the other workspaces that consumer may read.
func (g *Graph) Producers(consumer *Workspace) []Peer {
	granted := map[*Workspace]bool{}
	for _, e := range g.In(consumer) {
		if e.Kind == KindGrant {
			granted[e.Producer] = true
		}
	}
	var peers []Peer
	for _, w := range g.workspaces {
		if !w.Sharing.Broad() && !granted[w] {
			continue
		}
		if via := g.Via(w, consumer); via != "" && via != ViaSelf {
			peers = append(peers, Peer{w, via})
		}
	}
	return peers
}

// Readers lists the reads of producer by consumer name. Coverage says whether there can be more.
func (g *Graph) Readers(producer *Workspace) []*Edge {
	var reads []*Edge
	for _, e := range g.Out(producer) {
		if e.Kind == KindRead {
			reads = append(reads, e)
		}
	}
	return reads
}

// Coverage is that of any answer about who reads a workspace. Sharing does not bound it:
// a run with a token of its own reads without a grant.
func (g *Graph) Coverage() Coverage {
	return Coverage{
		Complete:    len(g.uninspected) == 0 && g.Org.Listed && g.Org.FullyVisible,
		Uninspected: len(g.uninspected),
	}
}

// Access answers "may consumer read producer, and does it?".
func (g *Graph) Access(producer, consumer *Workspace) Answer {
	a := Answer{Via: g.Via(producer, consumer)}
	if a.Via != "" || producer.GrantsKnown {
		a.Allowed = new(a.Via != "")
	}
	a.Explanation = explainVia(producer, consumer, a.Via)
	if producer == consumer {
		return a
	}
	switch read, possible := g.Edge(KindRead, producer, consumer), g.PossibleRead(producer, consumer); {
	case read != nil:
		a.ReadSeen = new(true)
		a.Explanation += fmt.Sprintf(" Its %s shows a read at %s.", read.Sources()[0], strings.Join(read.Addresses(), ", "))
	case possible != nil:
		named := possible.ProducerRef()
		a.Explanation += fmt.Sprintf(" Whether it does is unknown: its %s reads %s/%s on %s, which may mean %s.",
			possible.Sources()[0], named.Organization, named.Name, named.Host, producer.Name)
	case consumer.ReadsComplete():
		a.ReadSeen = new(false)
		a.Explanation += " No read seen."
	default:
		a.Explanation += " Whether it does is unknown, as neither its state nor its code was fully inspected."
	}
	return a
}

func explainVia(producer, consumer *Workspace, via Via) string {
	p, c := producer.Name, consumer.Name
	switch {
	case via == ViaSelf:
		return "A workspace may always read its own state."
	case via == ViaGrant:
		return fmt.Sprintf("%s may read %s: it is on the consumer list.", c, p)
	case via == ViaGlobal:
		return fmt.Sprintf("%s may read %s, which is shared with the whole organization.", c, p)
	case via == ViaProject:
		return fmt.Sprintf("%s may read %s, which is shared with their project, %s.", c, p, producer.Project.Name)
	case producer.Sharing == SharingProject:
		return fmt.Sprintf("%s may not read %s, which is shared only with the project %s.", c, p, producer.Project.Name)
	case producer.GrantsKnown:
		return fmt.Sprintf("%s may not read %s: it is not on the consumer list.", c, p)
	}
	return fmt.Sprintf("Whether %s may read %s is unknown, as the consumer list has not been read.", c, p)
}
