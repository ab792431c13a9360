package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/localscan"
)

// checked is the code that a verdict is on.
type checked struct {
	*localscan.Comparison
	repository string
	// base is nil where the old code is not from git.
	base *localscan.Base
}

// notes says what was not checked. By default it names only the folders that the change touches.
func (code checked) notes(all bool) []string {
	notes := slices.Clone(code.Notes)
	if code.base != nil {
		notes = append(notes, code.base.Notes...)
	}
	if code.OnOtherBranches > 0 {
		notes = append(notes, "Judged by the code of their own branch, which this change is not made to: "+prose.Count(code.OnOtherBranches, "workspace")+".")
	}
	if all {
		return append(notes, unmatchedNotes(code.Unmatched, all)...)
	}
	notes = append(notes, unmatchedNotes(code.Strays, all)...)
	var rest []string
	if code.Skipped > 0 {
		rest = append(rest, prose.Count(code.Skipped, "workspace")+" that this change has no effect on")
	}
	if folders := len(code.Unmatched) - len(code.Strays); folders > 0 {
		rest = append(rest, prose.Count(folders, "folder")+" with no workspace")
	}
	if rest != nil {
		notes = append(notes, "Not checked: "+strings.Join(rest, ", and ")+". To see everything, run weir check --all.")
	}
	return notes
}

func unmatchedNotes(unmatched []localscan.Unmatched, all bool) (notes []string) {
	const most = 10
	for i, u := range unmatched {
		if i == most && !all {
			return append(notes, "Not checked: "+prose.Count(len(unmatched)-most, "more folder")+", which weir check --all lists.")
		}
		notes = append(notes, "Not checked: "+u.Dir+". "+u.Reason)
	}
	return notes
}

// show prints the verdict in any format but JSON, and writes the summary.
func (c *Check) show(out *printer, code checked, v *verdict.Verdict) error {
	v.Notes = append(v.Notes, code.notes(c.All)...)
	display := verdict.Display{Repository: code.repository, All: c.All}
	groups, notes := v.Shown(display)
	closing := "Checked " + prose.Count(len(code.Scans), "workspace")
	if code.base != nil {
		closing += " against " + code.base.String()
	}
	closing += ". " + v.Headline()
	switch c.Format {
	case "markdown":
		fmt.Fprint(out.console.Out, v.Markdown(display))
	case "sarif", "gitlab":
		document := v.SARIF(display)
		if c.Format == "gitlab" {
			document = v.GitLab(display)
		}
		encoder := json.NewEncoder(out.console.Out)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(document); err != nil {
			return err
		}
		out.notes(notes...)
		out.aside("%s", closing)
	case "github":
		for _, line := range v.GitHub(display) {
			fmt.Fprintln(out.console.Out, line)
		}
		out.line(plain, "%s", closing)
	default:
		for _, group := range groups {
			out.problems(group, display)
		}
		out.notes(notes...)
		out.line(map[bool]style{true: green, false: red}[v.Passed], "%s", closing)
	}
	if err := c.summarize(v.Markdown(display)); err != nil {
		return fmt.Errorf("--summary: %w", err)
	}
	return nil
}

func (p *printer) problems(group verdict.Group, display verdict.Display) {
	lines, look := group.Lines(display), yellow
	if group[0].Severity == verdict.Error {
		look = red
	}
	p.line(look, "%s: %s", group[0].Label(), lines[0])
	for _, line := range lines[1:] {
		p.line(plain, "  %s", line)
	}
	p.gap(1)
}

func (c *Check) summarize(markdown string) error {
	if c.Summary == "" {
		return nil
	}
	file, err := os.OpenFile(c.Summary, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(markdown)
	return errors.Join(err, file.Close())
}
