package report

import (
	"slices"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/topology"
)

// findingGroup is the findings of one kind and severity.
type findingGroup struct {
	Kind     finding.Kind
	Severity finding.Severity
	Findings []finding.Finding
	// Advice is set if all of them have the same, so that it is said once.
	Advice string
}

// groupFindings takes findings that are sorted by severity and kind.
func groupFindings(findings []finding.Finding) []findingGroup {
	var groups []findingGroup
	for i, f := range findings {
		if i == 0 || f.Kind != findings[i-1].Kind || f.Severity != findings[i-1].Severity {
			groups = append(groups, findingGroup{Kind: f.Kind, Severity: f.Severity, Advice: f.Advice})
		}
		group := &groups[len(groups)-1]
		group.Findings = append(group.Findings, f)
		if f.Advice != group.Advice {
			group.Advice = ""
		}
	}
	return groups
}

func findingsByWorkspace(findings []finding.Finding) map[string][]finding.Finding {
	about := map[string][]finding.Finding{}
	for _, f := range findings {
		for _, ref := range subjects(f) {
			about[ref.ID] = append(about[ref.ID], f)
		}
	}
	return about
}

// subjects lists the workspaces that a finding is about, the consumer before the producer.
func subjects(f finding.Finding) []topology.Ref {
	refs := slices.Clone(f.Members)
	for _, ref := range []*topology.Ref{f.Consumer, f.Producer} {
		if ref != nil && ref.ID != "" {
			refs = append(refs, *ref)
		}
	}
	return refs
}

// subjectID is the workspace to show for a finding, or empty if it is about none.
func subjectID(f finding.Finding) string {
	if refs := subjects(f); len(refs) > 0 {
		return refs[0].ID
	}
	return ""
}
