package verdict

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/prose"
)

// mostPlaces is how many places a group lists before it counts the rest.
const mostPlaces = 12

// Display says how much of a verdict to show, and from where.
type Display struct {
	// Repository is the one under check. A position in another is shown with its repository, and marks no file.
	Repository string
	// All shows the problems that are older than the change too, and cuts no list short.
	All bool
}

func (d Display) holds(p Position) bool {
	return p.Repository == "" || strings.EqualFold(p.Repository, d.Repository)
}

// mark is the line of the code under check at which to show a problem: the consumer's, or else the one that is to blame. It may be zero.
func (d Display) mark(p *Problem) Position {
	for _, at := range []*Position{&p.Position, p.Cause} {
		if at != nil && at.File != "" && d.holds(*at) {
			return Position{at.Repository, at.File, max(at.Line, 1)}
		}
	}
	return Position{}
}

// Shown gives the groups to show, and the notes. One of those counts what is left out.
func (v *Verdict) Shown(d Display) (groups []Group, notes []string) {
	if d.All || v.Old == 0 {
		return v.Groups(), v.Notes
	}
	groups = slices.DeleteFunc(v.Groups(), func(g Group) bool { return !g[0].New })
	return groups, append(slices.Clone(v.Notes), "Left out, as older than this change: "+prose.Count(v.Old, "warning")+". To list all, run weir check --all.")
}

// Group is the repeats of one problem. The first one's message and fix speak for all.
type Group []Problem

// Groups gathers the problems.
func (v *Verdict) Groups() (groups []Group) {
	for _, p := range v.Problems {
		// The verdicts that an earlier release stored have no groups.
		if n := len(groups) - 1; n >= 0 && groups[n][0].Group == p.Group && (p.Group != 0 || groups[n][0].Message == p.Message && groups[n][0].Fix == p.Fix) {
			groups[n] = append(groups[n], p)
		} else {
			groups = append(groups, Group{p})
		}
	}
	return groups
}

// Label is the severity as it heads a problem.
func (p *Problem) Label() string {
	return [...]string{"Error", "Warning", "Warning (not new)"}[p.rank()]
}

// Likewise is a sentence that names the other workspaces of which the first message is true, or is empty.
func (g Group) Likewise(d Display) string {
	var others []string
	seen := map[string]bool{g[0].subject(): true, "": true}
	for _, p := range g {
		if subject := p.subject(); !seen[subject] {
			seen[subject], others = true, append(others, subject)
		}
	}
	if others == nil {
		return ""
	}
	return "The same goes for " + d.list(others) + "."
}

// subject is the workspace or the pair that the message names.
func (p *Problem) subject() string {
	var names []string
	words := strings.FieldsFunc(p.Message, func(r rune) bool { return r == ' ' || r == ',' })
	if p.Consumer != nil && slices.Contains(words, p.Consumer.Name) {
		names = append(names, p.Consumer.Name)
	}
	if p.Producer != nil && slices.Contains(words, p.Producer.Name) {
		names = append(names, p.Producer.Name)
	}
	return strings.Join(names, " reading ")
}

// list sorts names, and cuts them short unless d.All.
func (d Display) list(names []string) string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if n := len(names) - 1; d.All && n > 0 {
		return strings.Join(names[:n], ", ") + " and " + names[n]
	}
	return plan.List(names)
}

// Fixes gives the first problem's fix or, with All, each that differs.
func (g Group) Fixes(d Display) (fixes []Problem) {
	seen := map[string]bool{}
	for _, p := range g {
		if !seen[p.Fix] && (d.All || fixes == nil) {
			seen[p.Fix], fixes = true, append(fixes, p)
		}
	}
	return fixes
}

// Place is where some workspaces have a problem. Where may be empty.
type Place struct{ Where, Workspaces string }

// Places lists the positions of a group, by repository, each with its workspaces. Those whose reads are unknown come last.
func (g Group) Places(d Display) (places []Place) {
	names := map[Position][]string{}
	for _, p := range g {
		if p.Consumer != nil {
			names[p.Position] = append(names[p.Position], p.Consumer.Name)
		}
	}
	positions := slices.SortedFunc(maps.Keys(names), func(a, b Position) int {
		return cmp.Or(cmp.Compare(a.Repository, b.Repository), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	for i, at := range positions {
		if i == mostPlaces && !d.All {
			places = append(places, Place{Workspaces: "and " + prose.Number(len(positions)-i) + " more"})
			break
		}
		where := at.FileLine()
		if !d.holds(at) {
			where = strings.TrimSpace(at.Repository + " " + where)
		}
		places = append(places, Place{where, d.list(names[at])})
	}
	return append(places, g.UnseenPlaces(d)...)
}

// UnseenPlaces lists the workspaces whose reads are unknown. With All it does so by repository.
func (g Group) UnseenPlaces(d Display) (places []Place) {
	names := map[string][]string{}
	for _, p := range g {
		for _, w := range p.Unseen {
			where := "reads unknown"
			if d.All {
				where += ", in " + cmp.Or(w.Repository, "no repository")
			}
			names[where] = append(names[where], w.Name)
		}
	}
	for _, where := range slices.Sorted(maps.Keys(names)) {
		places = append(places, Place{where, d.list(names[where])})
	}
	return places
}

// IsCut reports whether Display.All would show more of the group.
func (g Group) IsCut(d Display) bool {
	isCut := func(text string) bool { return strings.HasSuffix(strings.TrimSuffix(text, "."), " more") }
	return !d.All && (isCut(g.Likewise(d)) || slices.ContainsFunc(g.Places(d), func(p Place) bool { return isCut(p.Workspaces) }))
}

// Lines is the group as plain text: its message, and then the rest.
func (g Group) Lines(d Display) []string {
	lines, places, width := []string{g[0].Message}, g.Places(d), 0
	if likewise := g.Likewise(d); likewise != "" {
		lines = append(lines, likewise)
	}
	for _, p := range places {
		width = max(width, len(p.Where))
	}
	for _, p := range places {
		lines = append(lines, strings.TrimSpace(p.Where+strings.Repeat(" ", width-len(p.Where)+2)+p.Workspaces))
	}
	if g.IsCut(d) {
		lines = append(lines, seeAll)
	}
	for _, p := range g.Fixes(d) {
		lines = append(lines, p.Fix)
		if p.URL != "" {
			lines = append(lines, p.URL)
		}
	}
	for i, line := range lines {
		lines[i] = prose.Clean(line)
	}
	return lines
}

const seeAll = "To see them all, by repository, run weir check --all."
