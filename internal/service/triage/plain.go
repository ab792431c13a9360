package triage

import "github.com/weir/weir/internal/domain/finding"

// Plain gives the findings without what people have decided about them.
func Plain(findings []Finding) []finding.Finding {
	plain := make([]finding.Finding, len(findings))
	for i, f := range findings {
		plain[i] = f.Finding
	}
	return plain
}
