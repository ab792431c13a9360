package consent

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/web/ui"
)

// Digest stands in a form for what its page showed. The server works that out again and goes on only if it is
// the same, so exactly what was previewed is submitted, in a body of a few bytes whatever the size of the plan.
func Digest(shown ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(shown) // Steps and strings always encode.
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// PlanChanged refuses a form whose Digest is not that of the plan as it stands.
func PlanChanged() error {
	return problem.New(problem.Conflict, "plan_changed", "Nothing was submitted, because the plan has changed since you saw it. Check the new plan and try again.")
}

// warningsApart is the most warnings of one code that each get a box of their own.
const warningsApart = 5

// WarningBox is one box to tick: a warning, or all of a code that has many.
type WarningBox struct {
	// Key is the warning's id, or a digest of all the ids, so that a warning that arises later unticks the box.
	Key      string
	Warnings []plan.Warning
	Ticked   bool
}

// Consent is what a person has put into a form that submits, approves or exports steps.
type Consent struct {
	Boxes  []WarningBox
	Reason string
}

// To reads the form's answer to these warnings.
func To(p *ui.Page, warnings []plan.Warning) Consent {
	c, byCode := Consent{Reason: p.Text("reason")}, map[string][]plan.Warning{}
	for _, w := range warnings {
		byCode[w.Code] = append(byCode[w.Code], w)
	}
	for _, code := range plan.Codes() {
		if alike := byCode[code]; len(alike) > warningsApart {
			c.Boxes = append(c.Boxes, WarningBox{Key: code + "-" + Digest(warningIDs(alike)), Warnings: alike})
			continue
		}
		for _, w := range byCode[code] {
			c.Boxes = append(c.Boxes, WarningBox{Key: w.ID, Warnings: []plan.Warning{w}})
		}
	}
	for i, box := range c.Boxes {
		c.Boxes[i].Ticked = slices.Contains(p.Values("acknowledge"), box.Key)
	}
	return c
}

// Acknowledged lists the ids of the warnings whose boxes are ticked.
func (c Consent) Acknowledged() []string {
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

// InBoxTerms rewords the refusal of open warnings, which speaks of ids and codes, for a page that has boxes.
func InBoxTerms(err error) error {
	if open, ok := errors.AsType[*plan.UnacknowledgedError](err); ok {
		return problem.New(problem.Conflict, "warnings",
			"Nothing was submitted: %s still to acknowledge. Tick each box, and try again.", ui.Count(len(open.Warnings), "warning"))
	}
	return err
}

// AcknowledgedTitles words the codes and ids that a change holds, one line for each code.
func AcknowledgedTitles(acknowledged []string) []string {
	tally := map[string]int{}
	for _, entry := range acknowledged {
		code, _, _ := strings.Cut(entry, "-")
		tally[code]++
	}
	var titles []string
	for _, code := range plan.Codes() {
		if n := tally[code]; n == 1 {
			titles = append(titles, WarningTitle(code))
		} else if n > 1 {
			titles = append(titles, WarningTitle(code)+" ("+ui.Number(n)+" times)")
		}
	}
	return titles
}
