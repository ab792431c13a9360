package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/prose"
)

// mostAnnotations is how many errors GitHub shows of one step, and how many warnings and notices.
const mostAnnotations = 10

// The runner also takes "##[" anywhere in a line as the start of a command.
var (
	annotationText     = strings.NewReplacer("%", "%25", "\n", "%0A", "##[", "## [")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C", "##[", "## [")
)

// GitHub gives the verdict as the lines of a workflow's log: an annotation for each marked line of code, errors first.
// What GitHub would not show as an annotation follows as plain text, and a notice says so.
func (v *Verdict) GitHub(d Display) (lines []string) {
	groups, notes := v.Shown(d)
	// Every problem gets one annotation before any gets a second.
	var firsts, repeats []marked
	for _, group := range groups {
		marks := group.byMark(d)
		firsts, repeats = append(firsts, marks[0]), append(repeats, marks[1:]...)
	}
	var rest []string
	leftOut := map[Severity]int{}
	for _, severity := range []Severity{Error, Warning} {
		shown := 0
		for _, m := range slices.Concat(firsts, repeats) {
			if m.Group[0].Severity != severity {
				continue
			}
			shown++
			if shown <= mostAnnotations {
				lines = append(lines, annotation(m, d))
				continue
			}
			leftOut[severity]++
			rest = append(rest, annotationText.Replace(m.Group[0].Label()+": "+strings.Join(m.Lines(d), " | ")))
		}
	}
	if rest != nil {
		notes = append([]string{fmt.Sprintf("GitHub shows only %d annotations of a kind. The log of this step has the rest: %s and %s.",
			mostAnnotations, prose.Count(leftOut[Error], "error"), prose.Count(leftOut[Warning], "warning"))}, notes...)
	}
	// One notice holds them all, so that none is dropped.
	if len(notes) > 0 {
		cleaned := make([]string, len(notes))
		for i, note := range notes {
			cleaned[i] = prose.Clean(note)
		}
		lines = append(lines, "::notice title=Weir::"+annotationText.Replace(strings.Join(cleaned, "\n")))
	}
	return append(lines, rest...)
}

func annotation(m marked, d Display) string {
	first, lines := m.Group[0], m.Lines(d)
	command := "::" + string(first.Severity) + " title=" + annotationProperty.Replace(prose.Clean("Weir: "+string(first.Code)))
	if m.at.File != "" {
		command += fmt.Sprintf(",file=%s,line=%d", annotationProperty.Replace(prose.Clean(m.at.File)), m.at.Line)
	}
	if !first.New {
		lines = append(lines, "This problem is older than this change.")
	}
	return command + "::" + annotationText.Replace(strings.Join(lines, "\n"))
}
