package organization

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// Summary is what a report opens with, on a terminal and on a page.
type Summary struct {
	// Headlines has a line for the organization's size, and then one for each thing that is worth knowing first.
	Headlines []string
	// Gaps gathers the workspaces whose reads are unknown by the reason, the most common first.
	Gaps []Gap
	// Next is the command to run next, or empty if nothing needs doing.
	Next string
	// NextPlace says in a sentence where to run it, if that matters.
	NextPlace string
}

// Gap is one reason why Weir does not know what some workspaces read.
type Gap struct {
	Reason     string
	Workspaces []*topology.Workspace
}

// Summary sums up the organization, given its open findings.
func (v *View) Summary(open []finding.Finding) Summary {
	exposure := v.Exposure(v.Workspaces())
	headlines := []string{
		fmt.Sprintf("%s: %s, %s", v.Org.Name, prose.Count(exposure.Workspaces, "workspace"), v.readsHeadline(exposure)),
		v.sharingHeadline(topology.SharingGlobal, "everyone"),
		v.sharingHeadline(topology.SharingProject, "a whole project"),
		pairsHeadline(open, finding.ReadWithoutGrant, "read is denied", "reads are denied"),
		pairsHeadline(open, finding.DanglingRead, "read finds no workspace", "reads find no workspace"),
		v.staleHeadline(),
	}
	summary := Summary{Headlines: slices.DeleteFunc(headlines, func(line string) bool { return line == "" }), Gaps: v.gaps()}
	summary.Next, summary.NextPlace = v.nextCommand(exposure, open)
	return summary
}

func (v *View) readsHeadline(exposure topology.Exposure) string {
	reads := prose.Count(exposure.Reads, "read")
	switch {
	case exposure.Workspaces > 0 && exposure.Uninspected == exposure.Workspaces && exposure.Reads == 0:
		return "whose reads are unknown"
	case exposure.Uninspected > 0:
		return fmt.Sprintf("%s; the reads of %s are unknown", reads, prose.Count(exposure.Uninspected, "workspace"))
	case exposure.Reads > 0 && !slices.ContainsFunc(v.Workspaces(), knownOnlyFromState):
		return reads + ", all from the code that they run"
	}
	return reads
}

func knownOnlyFromState(w *topology.Workspace) bool {
	return w.State.ID != "" && (!w.Proven() || w.Standing().Source() == topology.FromState)
}

func (v *View) sharingHeadline(mode topology.Sharing, audience string) string {
	var sharing, unread int
	for _, w := range v.Workspaces() {
		if w.Sharing != mode {
			continue
		}
		sharing++
		if len(v.Readers(w)) == 0 {
			unread++
		}
	}
	if sharing == 0 {
		return ""
	}
	line := counted(sharing, "shares its", "share their") + " state with " + audience
	reader := "reader"
	if !v.Coverage().Complete {
		reader = "known reader"
	}
	switch {
	case unread == 0 || len(v.Uninspected()) == len(v.Workspaces()):
		return line
	case sharing == 1:
		return line + ", and has no " + reader
	}
	return line + "; " + counted(unread, "of those has", "of those have") + " no " + reader
}

// pairsHeadline counts the findings of one kind that may fail a run, and names the worst.
func pairsHeadline(open []finding.Finding, kind finding.Kind, one, many string) string {
	found := slices.DeleteFunc(slices.Clone(open), func(f finding.Finding) bool { return f.Kind != kind || f.Severity == finding.Low })
	if len(found) == 0 {
		return ""
	}
	return firstOfPairs(counted(len(found), one, many), found[0].Consumer.Name, found[0].Producer.Name, len(found))
}

// staleHeadline also counts the reads that have not been stale for long enough to be findings.
func (v *View) staleHeadline() string {
	stale := slices.DeleteFunc(v.Stale(v.Workspaces()), func(s topology.Stale) bool { return !s.Certain })
	if len(stale) == 0 {
		return ""
	}
	return firstOfPairs(counted(len(stale), "read is stale", "reads are stale"), stale[0].Consumer.Name, stale[0].Producer.Name, len(stale))
}

func firstOfPairs(lead, consumer, producer string, pairs int) string {
	line := fmt.Sprintf("%s: %s reads %s", lead, consumer, producer)
	if pairs > 1 {
		line += ", and " + prose.Number(pairs-1) + " more"
	}
	return line
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return prose.Number(n) + " " + many
}

func (v *View) gaps() []Gap {
	byReason := map[string][]*topology.Workspace{}
	for _, w := range v.Uninspected() {
		reason := w.WhyUninspected()
		byReason[reason] = append(byReason[reason], w)
	}
	var gaps []Gap
	for reason, workspaces := range byReason {
		gaps = append(gaps, Gap{Reason: reason, Workspaces: workspaces})
	}
	slices.SortFunc(gaps, func(a, b Gap) int {
		return cmp.Or(len(b.Workspaces)-len(a.Workspaces), cmp.Compare(a.Reason, b.Reason))
	})
	return gaps
}

// nextCommand puts narrowing first, as it is the one step that settles many findings at once.
func (v *View) nextCommand(exposure topology.Exposure, open []finding.Finding) (command, place string) {
	switch {
	case exposure.Global > 0:
		return "weir narrow sharing:global --patch .", v.whereDeclared(topology.SharingGlobal)
	case slices.ContainsFunc(open, func(f finding.Finding) bool { return f.Severity == finding.High }):
		return "weir findings --severity high", ""
	case exposure.Project > 0:
		return "weir narrow sharing:project --patch .", v.whereDeclared(topology.SharingProject)
	case len(open) > 0:
		return "weir findings", ""
	}
	return "", ""
}

// whereDeclared names the code that declares most of the workspaces with this sharing, as --patch works only there.
func (v *View) whereDeclared(mode topology.Sharing) string {
	declared, most := map[string]int{}, ""
	for _, w := range v.Workspaces() {
		owners := v.Owners(w)
		if w.Sharing != mode || len(owners) == 0 {
			continue
		}
		code := "the code of the workspace " + owners[0].Workspace.Name
		if repository := owners[0].Workspace.Repository; repository != "" {
			code = "a checkout of " + repository
		}
		declared[code]++
		if declared[code] > declared[most] {
			most = code
		}
	}
	const anywhere = " In any folder, --dry-run in place of --patch shows the plan."
	if most == "" {
		return "Run it in the code that declares those workspaces, which Weir has not seen." + anywhere
	}
	return fmt.Sprintf("Run it in %s, which declares %s of those workspaces.", most, prose.Number(declared[most])) + anywhere
}
