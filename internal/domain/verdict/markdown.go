package verdict

import (
	"fmt"
	"strings"

	"github.com/weir/weir/internal/prose"
)

// Markdown is the verdict for a comment or a job summary.
func (v *Verdict) Markdown(d Display) string {
	text := "### Weir: " + strings.ToLower(v.Headline()[:1]) + v.Headline()[1:] + "\n"
	groups, notes := v.Shown(d)
	for _, group := range groups {
		text += "\n" + group.Markdown(d)
	}
	for _, note := range notes {
		text += "\nNote: " + prose.Markdown(note) + "\n"
	}
	return text
}

// Markdown is one group of problems.
func (g Group) Markdown(d Display) string {
	var b strings.Builder
	fmt.Fprintf(&b, "**%s:** %s", g[0].Label(), prose.Markdown(g[0].Message))
	if likewise := g.Likewise(d); likewise != "" {
		b.WriteString(". " + prose.Markdown(likewise))
	}
	b.WriteString("\n")
	for i, p := range g.Places(d) {
		if i == 0 {
			b.WriteString("\n")
		}
		fmt.Fprintf(&b, "- %s\n", strings.TrimSpace(prose.CodeSpan(p.Where)+" "+prose.Markdown(p.Workspaces)))
	}
	if g.IsCut(d) {
		b.WriteString("\n" + seeAll + "\n")
	}
	for _, p := range g.Fixes(d) {
		b.WriteString("\n" + prose.Markdown(p.Fix))
		if p.URL != "" {
			fmt.Fprintf(&b, " ([open in Weir](<%s>))", strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C").Replace(prose.Clean(p.URL)))
		}
		b.WriteString("\n")
	}
	return b.String()
}

// The runner also takes "##[" anywhere in a line as the start of a command.
