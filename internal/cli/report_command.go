package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/prose"
)

// How much of each list fits on one screen.
const (
	stakesShown   = 3
	findingsShown = 4
	gapsShown     = 3
	namesShown    = 3
)

// Report is the command that sums up an organization.
type Report struct {
	HTML    string `env:"WEIR_HTML" placeholder:"FILE" help:"Also write the whole report to this file, as one page that opens offline."`
	Failing `embed:""`
	Source  `embed:""`

	sourceFlags string
}

// reportDocument is what --json prints.
type reportDocument struct {
	Org string `json:"org"`
	*client.Summary
	Workspaces []client.Workspace `json:"workspaces"`
	Edges      []client.Edge      `json:"edges"`
	Findings   []client.Finding   `json:"findings"`
}

// Help is shown by --help.
func (*Report) Help() string {
	return examples("It needs no server: the token that terraform login left is enough. It changes nothing upstream.",
		"weir report", "weir report --html report.html", "weir report --json --fail-on high")
}

// Run prints one screen.
func (r *Report) Run(ctx context.Context, console Console) error {
	if err := r.checkPath(); err != nil {
		return r.printer(console).finish(nil, err)
	}
	return r.ask(ctx, console, func(s *session) (any, error) {
		document, err := r.gather(ctx, s)
		if err != nil {
			return nil, err
		}
		s.out.summary(document)
		if s.snapshot != nil && !r.ReadState && len(document.Gaps) > 0 {
			s.out.aside("Note: --read-state finds reads in state too, where code cannot tell.")
		}
		if err := r.writeHTML(ctx, s); err != nil {
			return nil, err
		}
		if document.Next != nil {
			document.Next = new(*document.Next + r.sourceFlags)
			s.out.gap(1)
			s.out.line(bold, "Next: %s", *document.Next)
		}
		if document.NextPlace != "" {
			s.out.aside("%s", document.NextPlace)
		}
		return document, r.status(s.out, document.Findings)
	})
}

// AfterApply is called by the parser. It keeps the flags that say whom to ask and what to read. The next command
// repeats them, so that it sees the same. It repeats no secret.
func (r *Report) AfterApply(parsed *kong.Context) error {
	var words []string
	for _, step := range parsed.Path {
		flag := step.Flag
		if flag == nil || flag.Group == nil || flag.Tag.Has("secret") || flag.Name == "json" || flag.Name == "no-color" {
			continue
		}
		value := fmt.Sprint(parsed.FlagValue(flag))
		if list, ok := parsed.FlagValue(flag).([]string); ok {
			value = kong.JoinEscaped(list, ',')
		}
		if value == "" {
			continue
		}
		if !shellWord.MatchString(value) {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		if word := " --" + flag.Name + "=" + value; !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	r.sourceFlags = strings.Join(words, "")
	return nil
}

// shellWord is text that a shell leaves as it is.
var shellWord = regexp.MustCompile(`^[\w.,:/@=-]+$`)

// checkPath catches a mistyped --html before minutes are spent on fetching.
func (r *Report) checkPath() error {
	if r.HTML == "" {
		return nil
	}
	if info, err := os.Stat(r.HTML); err == nil && info.IsDir() || r.HTML == "-" {
		return errors.New("--html takes the name of a file to write, such as report.html")
	}
	if info, err := os.Stat(filepath.Dir(r.HTML)); err != nil || !info.IsDir() {
		return fmt.Errorf("--html: there is no folder %s", filepath.Dir(r.HTML))
	}
	return nil
}

func (r *Report) gather(ctx context.Context, s *session) (*reportDocument, error) {
	summary, err := s.api.GetSummary(ctx, s.org, nil)
	if err != nil {
		return nil, err
	}
	findings, err := s.api.ListFindingsAll(ctx, s.org, nil)
	if err != nil {
		return nil, err
	}
	document := &reportDocument{Org: s.org, Summary: summary, Findings: findings.Items}
	if !r.JSON {
		return document, nil
	}
	workspaces, err := s.api.ListWorkspacesAll(ctx, s.org, nil)
	if err != nil {
		return nil, err
	}
	edges, err := s.api.ListEdgesAll(ctx, s.org, nil)
	if err != nil {
		return nil, err
	}
	document.Workspaces, document.Edges = workspaces.Items, edges.Items
	return document, nil
}

func (r *Report) writeHTML(ctx context.Context, s *session) error {
	if r.HTML == "" {
		return nil
	}
	page, err := s.api.ExportReportText(ctx, s.org, nil)
	if err != nil {
		return err
	}
	if err := os.WriteFile(r.HTML, []byte(page.Body), 0o666); err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	s.out.aside("Wrote %s.", r.HTML)
	return nil
}

func (p *printer) summary(report *reportDocument) {
	look := bold
	for _, headline := range report.Headlines {
		p.line(look, "%s", headline)
		look = plain
	}
	p.stakes(report.Stakes)
	p.worstFindings(report.Findings)
	p.gaps(report.Gaps)
	p.notes(report.Notes...)
}

func (p *printer) stakes(stakes []client.Stake) {
	if len(stakes) == 0 {
		return
	}
	p.gap(1)
	table(p, "States that matter most\tWho can read it\tLikely secrets", "", stakes[:min(len(stakes), stakesShown)], func(stake client.Stake) row {
		return row{plain, []string{"  " + stake.Name, stake.Reach, secretsOf(stake.Secrets).Reasons()}}
	})
}

func (p *printer) worstFindings(findings []client.Finding) {
	p.gap(1)
	if len(findings) == 0 {
		p.line(green, "There are no open findings.")
		return
	}
	count := map[string]int{}
	for _, found := range findings {
		count[found.Severity]++
	}
	p.line(bold, "%s: %d high, %d medium, %d low", prose.Count(len(findings), "finding"),
		count[client.FindingSeverityHigh], count[client.FindingSeverityMedium], count[client.FindingSeverityLow])
	for _, found := range findings[:min(len(findings), findingsShown)] {
		p.line(severityLooks[found.Severity], "  %-6s  %s", found.Severity, found.Message)
	}
	if more := len(findings) - findingsShown; more > 0 {
		p.line(plain, "  and %s more, which weir findings lists", prose.Number(more))
	}
}

func (p *printer) gaps(gaps []client.Gap) {
	if len(gaps) == 0 {
		return
	}
	p.gap(1)
	p.line(bold, "Reads are unknown for")
	for _, gap := range gaps[:min(len(gaps), gapsShown)] {
		var names []string
		for _, w := range gap.Workspaces[:min(len(gap.Workspaces), namesShown)] {
			names = append(names, w.Name)
		}
		list := strings.Join(names, ", ")
		if more := len(gap.Workspaces) - namesShown; more > 0 {
			list += " and " + prose.Number(more) + " more"
		}
		p.line(yellow, "  %s: %s", list, gap.Reason)
	}
	if more := len(gaps) - gapsShown; more > 0 {
		p.line(plain, "  and others for %s, which --html and --json list", prose.Count(more, "more reason"))
	}
}
