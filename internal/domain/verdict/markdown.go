package verdict

import (
	"fmt"
	"regexp"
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
		text += "\nNote: " + inert(note) + "\n"
	}
	return text
}

// Markdown is one group of problems.
func (g Group) Markdown(d Display) string {
	var b strings.Builder
	fmt.Fprintf(&b, "**%s:** %s", g[0].Label(), inert(g[0].Message))
	if likewise := g.Likewise(d); likewise != "" {
		b.WriteString(". " + inert(likewise))
	}
	b.WriteString("\n")
	for i, p := range g.Places(d) {
		if i == 0 {
			b.WriteString("\n")
		}
		fmt.Fprintf(&b, "- %s\n", strings.TrimSpace(code(p.Where)+" "+inert(p.Workspaces)))
	}
	if g.IsCut(d) {
		b.WriteString("\n" + seeAll + "\n")
	}
	for _, p := range g.Fixes(d) {
		b.WriteString("\n" + inert(p.Fix))
		if p.URL != "" {
			fmt.Fprintf(&b, " ([open in Weir](<%s>))", strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C").Replace(prose.Clean(p.URL)))
		}
		b.WriteString("\n")
	}
	return b.String()
}

var (
	plainWord = regexp.MustCompile(`^[("]*([\pL\pN]+(['_-][\pL\pN]+|,[0-9]{3})*|--[a-z-]+)[)".,:;?]*$`)
	backticks = regexp.MustCompile("`+")
)

// inert puts each word that could be markup, a link or a mention in a code span. Backslashes would not stop the last two.
func inert(text string) string {
	words := strings.Fields(prose.Clean(text))
	for i, word := range words {
		// A number at the start of a line could begin a list.
		if !plainWord.MatchString(word) || i == 0 && word[0] <= '9' {
			bare := strings.TrimRight(word, ".,:")
			words[i] = code(bare) + word[len(bare):]
		}
	}
	return strings.Join(words, " ")
}

func code(text string) string {
	text = prose.Compact(text)
	if text == "" {
		return ""
	}
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// The runner also takes "##[" anywhere in a line as the start of a command.
