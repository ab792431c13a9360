package drawing

import (
	"strings"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// Tone is how much a remark should worry its reader.
type Tone string

// The tones. Red is kept for what breaks a run.
const (
	Plain  Tone = "muted"
	Warn   Tone = "warn"
	Danger Tone = "danger"
)

// Remark is a line of small text under a node's label.
type Remark struct {
	Text string `json:"text"`
	Tone Tone   `json:"tone"`
}

func (n *Node) remark(tone Tone, text string) {
	if text != "" {
		n.Remarks = append(n.Remarks, Remark{text, tone})
	}
}

// remark puts on each node what no line shows: broad sharing, unknown facts, and the worst among its own edges.
func (b *builder) remark() {
	for _, n := range b.Nodes {
		n.remark(Plain, n.Detail)
		// Where groups are many, each has room for only the worst that it holds.
		if worse := n.consumes.of(Denied)+n.consumes.of(Missing)+n.consumes.of(Unread) > 0; !worse || n.Shape != Group || len(b.Nodes) <= alwaysReadable/2 {
			n.remark(Warn, b.sharing(n))
		}
		if b.graph.SeesReads() && b.options.Kinds.Has(topology.KindRead) {
			n.remark(Plain, n.unknown("reads", (*topology.Workspace).ReadsComplete))
		}
		if b.options.Kinds.Has(topology.KindGrant) {
			n.remark(Plain, n.unknown("grants", func(w *topology.Workspace) bool { return w.GrantsKnown }))
		}
		for _, m := range []Meaning{Cut, Denied, Missing} {
			if n.consumes.of(m) > 0 {
				n.Alarm = true
				n.remark(Danger, n.consumes.words(m))
			}
		}
		if n.Shape == Group && !n.Alarm && n.consumes.of(Unread) > 0 {
			n.remark(Warn, n.consumes.words(Unread))
		}
		if total := n.beyond.total(); total > 0 {
			n.Beyond = &Beyond{Text: "+" + prose.Number(total), Tone: Plain, Summary: "beyond this view: " + n.beyond.summary()}
			if n.beyond.of(Denied)+n.beyond.of(Missing) > 0 {
				n.Beyond.Tone = Danger
			}
		}
	}
}

// sharing words broad sharing, or the change of mode that a plan makes.
func (b *builder) sharing(n *Node) string {
	if n.Shape == Workspace {
		w := n.Members[0]
		if b.effect != nil && b.effect.modeOf(w) != w.Sharing {
			return string(w.Sharing) + " → " + string(b.effect.modeOf(w))
		}
		if w.Sharing.Broad() {
			return string(w.Sharing) + " sharing"
		}
		return ""
	}
	var parts []string
	for _, mode := range []topology.Sharing{topology.SharingGlobal, topology.SharingProject} {
		if count := n.count(func(w *topology.Workspace) bool { return w.Sharing == mode }); count > 0 {
			parts = append(parts, prose.Number(count)+" "+string(mode))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "sharing: " + strings.Join(parts, ", ")
}

func (n *Node) unknown(facts string, known func(*topology.Workspace) bool) string {
	switch lacking := len(n.Members) - n.count(known); lacking {
	case 0:
		return ""
	case len(n.Members):
		return facts + " unknown"
	default:
		return facts + " unknown for " + prose.Number(lacking)
	}
}

func (n *Node) count(test func(*topology.Workspace) bool) (count int) {
	for _, w := range n.Members {
		if test(w) {
			count++
		}
	}
	return count
}
