package tfedit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// wrapping is what one instance gains when its block's expression is wrapped.
type wrapping struct {
	at    *declaration
	value string
	// joins says that the value is added to the instance's list, and does not replace it.
	joins bool
}

func (d *declaration) inOneModule() bool {
	return !slices.ContainsFunc(*d.instances, func(other *declaration) bool { return other.Module != d.Module })
}

// keyed reports whether each.key or count.index tells this instance from all others of its block.
func (d *declaration) keyed() bool { return !d.Key.IsNull() && !d.open && d.inOneModule() }

// omitted is the value that has the same effect as leaving an argument out, or empty if that is not known.
func (d *declaration) omitted(name string) string {
	if d.kind == kindCall {
		return d.defaults[name]
	}
	return "null"
}

// canWrap is false for a list that loses consumers, as they would still stand in the code.
func (arg argument) canWrap(c change) bool {
	d := arg.of
	if arg.name == consumerIDs && d.states(consumerIDs) {
		return len(c.lose) == 0 && !d.open && d.inOneModule()
	}
	return d.keyed() && (d.expression(arg.name) != nil || d.omitted(arg.name) != "")
}

func (p *patch) wrap(arg argument, w *want) {
	d := arg.of
	gain := wrapping{at: d, value: strconv.FormatBool(w.flags()[arg.name])}
	if arg.name == consumerIDs {
		gain.value, gain.joins = "["+strings.Join(p.references(w, d.Module, d.node(), w.followed.add), ", ")+"]", d.states(consumerIDs)
	}
	ofBlock := argument{d.first(), arg.name}
	p.wrapped[ofBlock] = append(p.wrapped[ofBlock], gain)
}

// writeWrapped gives single instances a value of their own with lookup, and more consumers with setunion.
func (p *patch) writeWrapped() error {
	for _, arg := range slices.SortedFunc(maps.Keys(p.wrapped), func(a, b argument) int { return cmp.Compare(a.name, b.name) }) {
		var replacing, joining []wrapping
		for _, gain := range p.wrapped[arg] {
			if gain.joins {
				joining = append(joining, gain)
			} else {
				replacing = append(replacing, gain)
			}
		}
		d := arg.of
		text, err := rewrite(p.take(d), d.newline(), func(block *draft) {
			value := d.omitted(arg.name)
			if attr := block.syntax.Body.Attributes[arg.name]; attr != nil {
				value = string(attr.Expr.Range().SliceBytes([]byte(block.text)))
			}
			if len(replacing) > 0 {
				value = byInstance(replacing, value)
			}
			if len(joining) > 0 {
				value = "setunion(" + value + ", " + byInstance(joining, "[]") + ")"
			}
			block.set(arg.name, value)
		})
		if err != nil {
			return fmt.Errorf("%s:%d: the edit would not parse: %w", d.file.path, d.line(), err)
		}
		p.replace(d, text)
	}
	return nil
}

// byInstance is an expression that gives some instances their values, and all others the fallback.
func byInstance(gains []wrapping, fallback string) string {
	d := gains[0].at
	if d.Key.IsNull() {
		return gains[0].value
	}
	var entries []string
	for _, gain := range gains {
		entries = append(entries, quote(keyText(gain.at.Key))+" = "+gain.value)
	}
	table := "{ " + entries[0] + " }"
	if len(entries) > 1 {
		indent := indentAt(d.file.text, d.Block.TypeRange.Start.Byte) + "  "
		table = "{" + d.newline() + indent + "  " + strings.Join(entries, d.newline()+indent+"  ") + d.newline() + indent + "}"
	}
	key := "each.key"
	if d.Key.Type() == cty.Number {
		key = "count.index"
	}
	return "lookup(" + table + ", " + key + ", " + fallback + ")"
}
