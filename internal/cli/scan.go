package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/localscan"
)

// Scan is the command that finds reads in Terraform code.
type Scan struct {
	Code       `embed:""`
	State      string `env:"WEIR_STATE" placeholder:"FILE" help:"Take the reads of --workspace from this state, or from standard input for -, in place of code."`
	Current    bool   `env:"WEIR_CURRENT" help:"Vouch that this is what the workspaces run now, where git cannot tell, as right after a pipeline's apply."`
	DryRun     bool   `env:"WEIR_DRY_RUN" help:"Print the scans and record nothing."`
	Connection `embed:""`
}

// Help is shown by --help.
func (*Scan) Help() string {
	return examples("It runs none of the code, and sends Weir only names and positions. Recording takes a reporter's or an editor's token. "+
		"Only a complete scan of the code that a workspace runs is proof, and removes reads. Any other adds its reads and removes none. "+
		"It exits with 2 if a scan is incomplete, or no folder is a workspace's.",
		"weir scan .", "weir scan --dry-run --workspace app-prod --var environment=prod app",
		"terraform apply && weir scan --current --workspace app-prod .",
		"terraform state pull | weir scan --workspace app-prod --state -")
}

// Run prints the scans and records them.
func (s *Scan) Run(ctx context.Context, console Console) error {
	out := newPrinter(console, &s.Connection)
	return out.finish(s.run(ctx, out))
}

func (s *Scan) run(ctx context.Context, out *printer) (report *scanReport, err error) {
	weir := &session{org: s.Org, out: out}
	if !s.DryRun || s.Workspace == "" && s.State == "" && strings.TrimSpace(s.Token) != "" {
		if weir, err = s.connect(ctx, out); err != nil {
			out.notes("With --dry-run and --workspace, a scan needs no server and no token.")
			return nil, err
		}
	}
	result, err := s.result(ctx, weir)
	if err != nil {
		return nil, err
	}
	out.scans(result)
	report = newScanReport(result, s.Current)
	if !s.DryRun && len(result.Scans) > 0 {
		err := weir.record(ctx, report.Scans)
		if err == nil {
			out.line(green, "Recorded %s in %s.", prose.Count(len(result.Scans), "scan"), weir.org)
		}
		out.receipts(report.Scans)
		if err != nil {
			return nil, err
		}
	}
	if !result.Complete() {
		return report, ExitChanges
	}
	return report, nil
}

func (s *Scan) result(ctx context.Context, weir *session) (*localscan.Result, error) {
	switch {
	case s.State == "":
		return s.scan(ctx, weir)
	case s.Workspace == "":
		return nil, errors.New("--state needs --workspace, to say whose state it is")
	case s.State == "-":
		return localscan.FromState(s.Workspace, weir.out.console.In)
	}
	file, err := os.Open(s.State)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return localscan.FromState(s.Workspace, file)
}

func (p *printer) scans(r *localscan.Result) {
	reads, incomplete := 0, 0
	for _, s := range r.Scans {
		reads += len(s.Reads)
		summary := s.Workspace + ": " + prose.Count(len(s.Reads), "read")
		if !s.FromState {
			summary += ", " + prose.Count(len(s.Outputs), "output")
		}
		if !s.Complete {
			incomplete++
			summary += ", incomplete"
		}
		p.line(bold, "%s", summary)
		for _, read := range s.Reads {
			p.read(read)
		}
		for _, o := range s.Owns {
			p.line(plain, "  declares the sharing of %s  %s", o.Workspace, place(o.Address, o.File, o.Line))
		}
		for _, u := range s.Unresolved {
			p.line(yellow, "  unresolved %s: %s", place(u.Address, u.File, u.Line), u.Reason)
		}
		p.gap(1)
	}
	for _, u := range r.Unmatched {
		p.line(yellow, "Not scanned: %s. %s", u.Dir, u.Reason)
	}
	p.gap(len(r.Unmatched))
	p.notes(r.Notes...)
	p.line(bold, "Scanned %s: %s, %d incomplete.", prose.Count(len(r.Scans), "workspace"), prose.Count(reads, "read"), incomplete)
}

func (p *printer) read(r scan.Read) {
	producer := r.Organization + "/" + r.Workspace
	if host := cmp.Or(text(r.Host), topology.DefaultHost); host != topology.DefaultHost {
		producer += " on " + host
	}
	if r.OwnToken {
		producer += " with its own token"
	}
	p.line(plain, "  reads %s  %s", producer, place(r.Address, r.File, r.Line))
	for _, u := range r.Uses {
		p.line(plain, "    uses %s at %s", u.Output, usedAt(u.File, u.Line, u.Optional))
	}
	if r.AllOutputs {
		p.line(plain, "    may use any output")
	}
}

// place words whichever of an address, a file and a line are known.
func place(address, file string, line int) string {
	file = scan.Position(file, line)
	if address != "" && file != "" {
		return address + " at " + file
	}
	return address + file
}
