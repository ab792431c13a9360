package web

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
)

// digest stands in a form for what its page showed. The server works that out again and goes on only if it is
// the same, so exactly what was previewed is submitted, in a body of a few bytes whatever the size of the plan.
func digest(shown ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(shown) // Steps and strings always encode.
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

func planChanged() error {
	return problem.New(problem.Conflict, "plan_changed", "Nothing was submitted, as the plan is no longer the one that you saw. Look it over again.")
}

// warningsApart is the most warnings of one code that each get a box of their own.
const warningsApart = 5

// warningBox is one box to tick: a warning, or all of a code that has many.
type warningBox struct {
	// Key is the warning's id, or a digest of all the ids, so that a warning that arises later unticks the box.
	Key      string
	Warnings []plan.Warning
	Ticked   bool
}

// consent is what a person has put into a form that submits, approves or exports steps.
type consent struct {
	Boxes  []warningBox
	Reason string
}

// consentTo reads the form's answer to these warnings.
func (p *page) consentTo(warnings []plan.Warning) consent {
	c, byCode := consent{Reason: p.text("reason")}, map[string][]plan.Warning{}
	for _, w := range warnings {
		byCode[w.Code] = append(byCode[w.Code], w)
	}
	for _, code := range plan.Codes() {
		if alike := byCode[code]; len(alike) > warningsApart {
			c.Boxes = append(c.Boxes, warningBox{Key: code + "-" + digest(warningIDs(alike)), Warnings: alike})
			continue
		}
		for _, w := range byCode[code] {
			c.Boxes = append(c.Boxes, warningBox{Key: w.ID, Warnings: []plan.Warning{w}})
		}
	}
	for i, box := range c.Boxes {
		c.Boxes[i].Ticked = slices.Contains(p.values("acknowledge"), box.Key)
	}
	return c
}

// acknowledged lists the ids of the warnings whose boxes are ticked.
func (c consent) acknowledged() []string {
	var ids []string
	for _, box := range c.Boxes {
		if box.Ticked {
			ids = append(ids, warningIDs(box.Warnings)...)
		}
	}
	return ids
}

func warningIDs(warnings []plan.Warning) []string {
	ids := make([]string, len(warnings))
	for i, w := range warnings {
		ids[i] = w.ID
	}
	return ids
}

// inBoxTerms rewords the refusal of open warnings, which speaks of ids and codes, for a page that has boxes.
func inBoxTerms(err error) error {
	if open, ok := errors.AsType[*plan.UnacknowledgedError](err); ok {
		return problem.New(problem.Conflict, "warnings",
			"Nothing was submitted: %s still to acknowledge. Tick each box, and try again.", count(len(open.Warnings), "warning"))
	}
	return err
}

// acknowledgedTitles words the codes and ids that a change holds, one line for each code.
func acknowledgedTitles(acknowledged []string) []string {
	tally := map[string]int{}
	for _, entry := range acknowledged {
		code, _, _ := strings.Cut(entry, "-")
		tally[code]++
	}
	var titles []string
	for _, code := range plan.Codes() {
		if n := tally[code]; n == 1 {
			titles = append(titles, warningTitle(code))
		} else if n > 1 {
			titles = append(titles, warningTitle(code)+" ("+number(n)+" times)")
		}
	}
	return titles
}
