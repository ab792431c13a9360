package verdict

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// need is how much a use depends on its output.
type need int

const (
	unused need = iota
	optional
	conditional
	required
)

func needOf(u scan.Use) need {
	switch {
	case u.Optional:
		return optional
	case u.Conditional:
		return conditional
	}
	return required
}

// remark ends a message on a use.
func (n need) remark() string {
	return map[need]string{optional: " if it is there", conditional: " under a condition"}[n]
}

// judgeUses judges the outputs that a consumer under check takes from one producer. judgeOutputs reports those that the change takes away.
func (j *judge) judgeUses(r read) {
	o, producer := j.offerOf(r.Producer), r.Producer.Name
	// The old code's greatest need of each output: in any way, from nonsensitive_values, and of each of its keys.
	needed, neededPlain, neededKey := map[string]need{}, map[string]need{}, map[[2]string]need{}
	if r.earlier != nil {
		for _, u := range slices.DeleteFunc(r.earlier.Uses(""), func(u scan.Use) bool { return u.NeverCurrent }) {
			needed[u.Output] = max(needed[u.Output], needOf(u))
			neededKey[[2]string{u.Output, u.Key}] = max(neededKey[[2]string{u.Output, u.Key}], needOf(u))
			if u.NonSensitive {
				neededPlain[u.Output] = max(neededPlain[u.Output], needOf(u))
			}
		}
	}
	// With no use on record, only a read that is itself new shows that the change adds any.
	unrecorded := r.old && (r.earlier == nil || r.earlier.OpenUsage() == topology.NoScan)
	var unverified []scan.Use
	for _, u := range r.Uses("") {
		lack, neededBefore := o.after.lack(u), needed[u.Output]
		switch lack {
		case sensitive:
			neededBefore = neededPlain[u.Output]
		case keyless:
			neededBefore = neededKey[[2]string{u.Output, u.Key}]
		}
		p := about(OutputMissing, r.Edge).at(u)
		// A producer with no old code may have taken it away in this very change.
		p.New = neededBefore < needOf(u) && (!r.old || r.earlier != nil) || u.Required() && j.scanned[r.Producer.ID] && !o.before.known
		switch {
		case o.takes(u) != present:
		case lack > mayBeNull:
			j.reportLack(p, u, lack, o)
		case !o.after.has(u.Output) && neededBefore == unused && !unrecorded:
			unverified = append(unverified, u)
		}
	}
	if unverified != nil && !isUnborn(r.Producer) {
		fix := "Run weir scan on the code of " + producer + "."
		if j.Site == "" {
			fix = "That takes an upstream token which may read the outputs or the code of " + producer + "."
		}
		j.report(about(Unresolved, r.Edge).at(unverified[0]).warning(), fix,
			"Weir cannot tell whether %s has %s, as no scan shows all of its outputs", producer, theOutputs(outputsOf(unverified)))
	}
}

// reportLack reports a use of an output that the producer's state does not give it.
func (j *judge) reportLack(p Problem, u scan.Use, why lack, o *offer) {
	producer := p.Producer.Name
	var format, fix string
	switch why {
	case keyless:
		format = "The output %[2]q of %[1]s has no key " + strconv.Quote(u.Key)
		fix = "Correct the key, or add it to the output and apply that first." + prose.Question(u.Key, strings.Fields(o.after.byName[u.Output].Keys)...)
	case null:
		p.Code, format = OutputHidden, "The output %[2]q of %[1]s is null, so its state lacks it"
		fix = "Give the output a value, or use it through try()."
	case sensitive:
		p.Code, format = OutputHidden, "The output %[2]q of %[1]s is sensitive, so nonsensitive_values lacks it"
		fix = "Take it from values instead."
	default:
		format = "%s has no output %q"
		fix = fmt.Sprintf("Correct the name, or add the output to %s and apply that first.", producer)
		if p.Producer.ID != "" && !j.scanned[p.Producer.ID] && j.Site != "" {
			fix += " If it has the output by now, run weir scan on its code."
		}
	}
	if !u.Required() {
		p, format = p.warning(), format+". This code uses it"+needOf(u).remark()
	}
	if u.Optional {
		fix = "The code falls back to its default."
	}
	if why == undeclared {
		fix += j.nearest(u.Output, o)
	}
	j.report(p, fix, format, producer, u.Output)
}
