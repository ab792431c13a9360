package verdict

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/prose"
)

// Groups splits the problems into runs that differ only in place.
func (v *Verdict) Groups() (groups [][]Problem) {
	start := 0
	for i, p := range v.Problems {
		if first := v.Problems[start]; p.rank() != first.rank() || p.Message != first.Message || p.Fix != first.Fix {
			groups, start = append(groups, v.Problems[start:i]), i
		}
	}
	if start < len(v.Problems) {
		groups = append(groups, v.Problems[start:])
	}
	return groups
}

// Label is the severity as it heads a problem.
func (p *Problem) Label() string {
	return [...]string{"Error", "Warning", "Warning (not new)"}[p.rank()]
}

// Position is "file:line", or empty.
func (p *Problem) Position() string { return scan.Position(p.File, p.Line) }

// Place is the consumer and its position, as far as there are any.
func (p *Problem) Place() string {
	if p.Consumer == nil {
		return ""
	}
	return strings.TrimSpace(p.Consumer.Name + " " + p.Position())
}

// Markdown is the whole verdict, for a comment or a job summary.
func (v *Verdict) Markdown() string {
	text := "### Weir: " + strings.ToLower(v.Headline()[:1]) + v.Headline()[1:] + "\n"
	for _, group := range v.Groups() {
		text += "\n" + Markdown(group...)
	}
	for _, note := range v.Notes {
		text += "\nNote: " + inert(note) + "\n"
	}
	return text
}

// Markdown is one group of problems.
func Markdown(group ...Problem) string {
	var b strings.Builder
	first := group[0]
	fmt.Fprintf(&b, "**%s:** %s\n\n", first.Label(), inert(first.Message))
	if first.Consumer != nil {
		for _, p := range group {
			fmt.Fprintf(&b, "- %s\n", strings.TrimSpace(code(p.Consumer.Name)+" "+code(p.Position())))
		}
		b.WriteString("\n")
	}
	b.WriteString(inert(first.Fix))
	if first.URL != "" {
		fmt.Fprintf(&b, " ([open in Weir](<%s>))", strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C").Replace(prose.Clean(first.URL)))
	}
	return b.String() + "\n"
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
	if text = prose.Compact(text); text == "" {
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
var (
	annotationText     = strings.NewReplacer("%", "%25", "\n", "%0A", "##[", "## [")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C", "##[", "## [")
)

// Annotations gives each problem and note as a command of a GitHub workflow. A file is marked only if it lies in repository.
func (v *Verdict) Annotations(repository string) (commands []string) {
	for _, p := range v.Problems {
		command := "::warning"
		if p.Severity == Error {
			command = "::error"
		}
		command += " title=" + annotationProperty.Replace(prose.Clean("Weir: "+string(p.Code)))
		if p.File != "" && strings.EqualFold(p.Repository, repository) {
			command += fmt.Sprintf(",file=%s,line=%d", annotationProperty.Replace(prose.Clean(p.File)), max(p.Line, 1))
		}
		var lines []string
		for _, line := range []string{p.Message, p.Place(), p.Fix, p.URL} {
			if line != "" {
				lines = append(lines, prose.Clean(line))
			}
		}
		if !p.New {
			lines = append(lines, "This problem is older than this change.")
		}
		commands = append(commands, command+"::"+annotationText.Replace(strings.Join(lines, "\n")))
	}
	for _, note := range v.Notes {
		commands = append(commands, "::notice title=Weir::"+annotationText.Replace(prose.Clean(note)))
	}
	return commands
}
