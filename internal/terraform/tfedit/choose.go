package tfedit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// choose finds the one declaration that decides a producer's sharing, or leaves the producer to a person.
func (p *patch) choose(w *want) {
	found := p.candidates(w)
	if len(found) == 0 {
		var reason string
		w.at, reason = p.notFound(w)
		p.leave(w, reason)
		return
	}
	// Settings decide if there are any, then a module's arguments.
	slices.SortStableFunc(found, func(a, b *declaration) int { return int(b.kind) - int(a.kind) })
	w.at = found[0]
	for _, other := range found[1:] {
		if w.maker == nil && w.canChangeFlagOf(other) {
			w.maker = other
		} else if other.kind == w.at.kind || other.contradicts(w) {
			p.leave(w, fmt.Sprintf("%s at %s:%d declares it too, and the two would undo each other", other.Address, other.file.path, other.line()))
			return
		}
	}
	if w.at.kind == kindWorkspace {
		if reason := p.settingsElsewhere(w); reason != "" {
			p.leave(w, reason)
			return
		}
	}
	p.chosen[w.at] = w
}

// candidates are the declarations of the producer's name or, failing one that states sharing, those at its owner's address.
func (p *patch) candidates(w *want) []*declaration {
	found := slices.DeleteFunc(slices.Clone(p.declared[w.Producer.ID]), func(d *declaration) bool { return d.kind < kindWorkspace })
	owners := p.g.Owners(w.Producer)
	owns := func(d *declaration) bool {
		return slices.ContainsFunc(owners, func(o topology.Owner) bool {
			return o.Address == d.Address || d.kind == kindCall && strings.HasPrefix(o.Address, d.Address+".")
		})
	}
	if len(owners) == 0 {
		return found
	}
	if !slices.ContainsFunc(found, owns) {
		for _, d := range p.code.unnamed {
			if d.in(p.g.Org.Name) && owns(d) {
				found = append(found, d)
			}
		}
	}
	if i := slices.IndexFunc(found, owns); i >= 0 {
		// Another module call may merely have the same name.
		owner := found[i]
		found = slices.DeleteFunc(found, func(d *declaration) bool { return d.kind == owner.kind && !owns(d) })
	}
	return found
}

// contradicts reports whether a block that is not edited would take back what is wanted.
func (d *declaration) contradicts(w *want) bool {
	return d.flagsContradict(w) || d.ownsList()
}

func (d *declaration) flagsContradict(w *want) bool {
	for name, wanted := range w.flags() {
		if value, stated, known := d.flag(name); stated && (!known || value != wanted) && !d.ignores(name) {
			return true
		}
	}
	return false
}

func (d *declaration) ownsList() bool { return d.states(consumerIDs) && !d.ignores(consumerIDs) }

// canChangeFlagOf reports whether only the flag of a tfe_workspace is in the way of its settings block, and may be edited.
func (w *want) canChangeFlagOf(maker *declaration) bool {
	return w.setsMode && w.at.kind == kindSettings && maker.kind == kindWorkspace &&
		maker.flagsContradict(w) && !maker.ownsList() && maker.fixed() == "" && !maker.open
}

// settingsElsewhere looks for a tfe_workspace_settings of the producer that could not be matched, which an edit would fight.
func (p *patch) settingsElsewhere(w *want) (reason string) {
	for _, o := range p.g.Owners(w.Producer) {
		if strings.Contains(o.Address, settingsType+".") {
			return fmt.Sprintf("%s in the workspace %s owns its sharing, and is not in this directory", o.Address, o.Workspace.Name)
		}
	}
	for _, d := range p.code.unnamed {
		for in := w.at.Instance; in != nil; in = in.Module.Call {
			if d.kind == kindSettings && d.Module == in.Module && p.scope(d.Module).reaches(d.node(), in.Block.Address) {
				return fmt.Sprintf("%s at %s:%d may hold its settings, and Weir cannot work out which workspace that block is for", d.Address, d.file.path, d.line())
			}
		}
	}
	return ""
}
