package tfedit

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// want is what a plan asks of one producer.
type want struct {
	export.Outcome
	// whole says that a step sets the list. If none does, a list in the code only gains granted and loses revoked,
	// so that an earlier patch which is not applied yet survives.
	whole            bool
	granted, revoked map[string]bool
	// setsMode says that a step changes the sharing mode. If none does, the code's flags are left as they are.
	setsMode bool
	at       *declaration
	// maker is the producer's tfe_workspace, if at is its settings and it has a global_remote_state that must change too.
	maker *declaration
	// followed is the whole change, if the block computes a part of it.
	followed *change
	patched  bool
	resets   []reset
}

func newWants(g *topology.Graph, steps []plan.Step) []*want {
	var wants []*want
	byID := map[string]*want{}
	for _, outcome := range export.Outcomes(g, steps) {
		w := &want{Outcome: outcome, whole: outcome.Sharing.Broad(), granted: map[string]bool{}, revoked: map[string]bool{}}
		wants, byID[w.Producer.ID] = append(wants, w), w
	}
	for _, step := range steps {
		switch w := byID[step.Producer]; step.Action {
		case plan.Grant:
			w.granted[step.Consumer] = true
			delete(w.revoked, step.Consumer)
		case plan.Revoke:
			w.revoked[step.Consumer] = true
			delete(w.granted, step.Consumer)
		case plan.SetSharing:
			w.whole, w.setsMode = w.whole || step.Consumers != nil, w.setsMode || step.Sharing != ""
		}
	}
	return wants
}

// flags gives the value that each of the two flags should have.
func (w *want) flags() map[string]bool {
	return map[string]bool{globalFlag: w.Sharing == topology.SharingGlobal, projectFlag: w.Sharing == topology.SharingProject}
}

func flagOf(mode topology.Sharing) string {
	return map[topology.Sharing]string{topology.SharingGlobal: globalFlag, topology.SharingProject: projectFlag}[mode]
}

// change is what one block lacks of a want.
type change struct {
	flags map[string]bool
	// list says that the consumer list is to be written: it loses the items at drop, and gains the ids in add.
	list bool
	drop map[int]bool
	add  []string
	// lose holds the ids of the items at drop.
	lose map[string]bool
	// computed lists the arguments that change and that the block does not write out.
	computed []string
	// broad is the mode, if the code has one that lets the new consumers read with no list.
	broad topology.Sharing
	// adopts says that the list starts from Weir's, as the code had none. unlisted holds grants that the code's list will remove.
	// Where the list is opaque, they may be among the items that cannot be told.
	adopts, opaque bool
	unlisted       map[string]bool
}

func (c change) none() bool { return len(c.flags) == 0 && !c.list }

// inBlock is the part of a want's change that is written in the block itself.
func (c change) inBlock(w *want) change {
	if w.followed == nil {
		return c
	}
	return c.without(w.followed.computed)
}

func (c change) without(arguments []string) change {
	c.flags = maps.Clone(c.flags)
	for _, name := range arguments {
		delete(c.flags, name)
		if name == consumerIDs {
			c.list, c.drop, c.add = false, nil, nil
		}
	}
	return c
}

func (c change) equal(other change) bool {
	return maps.Equal(c.flags, other.flags) && c.list == other.list && maps.Equal(c.drop, other.drop) && slices.Equal(c.add, other.add)
}

// flag returns what an instance says of a flag. One that is left out or null is not stated.
func (d *declaration) flag(name string) (value, stated, known bool) {
	if !d.states(name) {
		return false, false, true
	}
	v, _ := d.Attr(name)
	v, err := convert.Convert(v, cty.Bool)
	if err != nil || !v.IsKnown() {
		return false, true, false
	}
	return v.True(), true, true
}

// compare returns the change that a block needs, or why it cannot be made.
func (p *patch) compare(d *declaration, w *want) (c change, reason string) {
	c.flags, c.drop, c.lose = map[string]bool{}, map[int]bool{}, map[string]bool{}
	broad := false
	for _, mode := range []topology.Sharing{topology.SharingGlobal, topology.SharingProject} {
		name, wanted := flagOf(mode), w.Sharing == mode
		value, stated, known := d.flag(name)
		broad = broad || value
		if !stated {
			// Left out, the flag keeps what it is upstream, or takes a module's default.
			value = w.Producer.Sharing == mode || d.defaults[name] == "true"
		}
		switch {
		case !w.setsMode && value && !wanted && !d.ignores(name):
			c.broad = mode
			return c, p.underBroadCode(w, mode)
		case !w.setsMode, !stated && !value && !wanted, stated && known && value == wanted:
			continue
		}
		if expr := d.expression(name); expr != nil && len(expr.Variables()) > 0 {
			c.computed = append(c.computed, name)
		}
		c.flags[name] = wanted
	}
	return c, p.compareList(d, w, &c, broad && w.setsMode)
}

// underBroadCode says why a change of single grants cannot be made where the code shares more widely than upstream does today.
// Turning the flag off would take access from workspaces that no plan has shown.
func (p *patch) underBroadCode(w *want, mode topology.Sharing) (reason string) {
	outside := func(id string) bool {
		consumer, found := p.g.Find(id)
		return mode == topology.SharingProject && (!found || p.isNew(id) || consumer.Project.ID != w.Producer.Project.ID)
	}
	if !w.whole && len(w.revoked) == 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(w.granted)), outside) {
		return ""
	}
	return "the code has " + flagOf(mode) + " = true, under which no consumer list counts. Apply it and narrow the workspace, or turn the flag off yourself"
}

func (p *patch) compareList(d *declaration, w *want, c *change, broad bool) (reason string) {
	expr, stated := d.expression(consumerIDs), d.states(consumerIDs)
	if !stated && w.Sharing.Broad() {
		return ""
	}
	whole, needed := w.whole, w.Consumers
	switch {
	case !whole && stated && !broad:
		needed = w.granted
	case needed == nil && !w.Sharing.Broad():
		return "Weir does not know its consumer list, and code that states a list removes everyone else"
	default:
		whole, c.adopts = true, !w.whole
	}

	items, opaque := p.items(d, expr, stated)
	listed := map[string]bool{}
	for i, id := range items {
		if id == "" {
			continue
		}
		listed[id] = true
		// A workspace that is declared and not made yet has no access for the plan to take.
		_, exists := p.g.Find(id)
		if w.Sharing.Broad() || w.revoked[id] && !needed[id] || whole && !needed[id] && (exists || strings.HasPrefix(id, "ws-")) {
			c.drop[i], c.lose[id] = true, true
		}
	}
	for _, name := range p.names(needed) {
		if id := p.id(name); !listed[id] {
			c.add = append(c.add, id)
		}
	}
	c.list = !stated || len(c.drop)+len(c.add) > 0
	if !whole {
		c.unlisted, c.opaque = maps.Clone(w.Consumers), opaque
		maps.DeleteFunc(c.unlisted, func(id string, _ bool) bool { return listed[id] || needed[id] })
	}

	mayHide := opaque && (whole || slices.ContainsFunc(slices.Collect(maps.Keys(w.revoked)), func(id string) bool { return !listed[id] }))
	if mayHide {
		return "Weir cannot tell which workspace each item of " + consumerIDs + " is"
	}
	if c.list && expr != nil && writtenList(expr) == nil && (stated || len(expr.Variables()) > 0) {
		c.computed = append(c.computed, consumerIDs)
	}
	return ""
}

// items returns the id of each item of a list, or "" where it cannot be told, which makes the list opaque.
func (p *patch) items(d *declaration, expr hclsyntax.Expression, stated bool) (ids []string, opaque bool) {
	if !stated {
		return nil, false
	}
	for _, item := range identifyAll(d.Instance, expr) {
		if _, exists := p.g.Find(item.workspace); item.assumed && !exists {
			item.workspace = ""
		}
		ids = append(ids, p.id(item.workspace))
	}
	return ids, slices.Contains(ids, "")
}
