package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/localscan"
)

// Scan is the command that finds reads in Terraform code.
type Scan struct {
	Code       `embed:""`
	State      string `env:"WEIR_STATE" placeholder:"FILE" help:"Take the reads of --workspace from this state, or from standard input for -, in place of code."`
	DryRun     bool   `env:"WEIR_DRY_RUN" help:"Print the scans and record nothing."`
	Connection `embed:""`
}

// Help is shown by --help.
func (*Scan) Help() string {
	return examples("It runs none of the code. It exits with 2 if a scan is incomplete, or no folder is a workspace's.",
		"weir scan --dry-run .", "weir scan --dry-run --workspace app-prod --var environment=prod app",
		"terraform state pull | weir scan --dry-run --workspace app-prod --state -")
}

// Run prints the scans.
func (s *Scan) Run(ctx context.Context, console Console) error {
	out := newPrinter(console, &s.Connection)
	if !s.DryRun {
		return out.finish(nil, errors.New("this version of Weir cannot record scans: add --dry-run to print them"))
	}
	result, err := s.result(ctx, console)
	if err != nil {
		return out.finish(nil, err)
	}
	out.scans(result)
	if !result.Complete() {
		err = ExitChanges
	}
	return out.finish(result, err)
}

func (s *Scan) result(ctx context.Context, console Console) (*localscan.Result, error) {
	switch {
	case s.State == "":
		return s.scan(ctx, s.Org)
	case s.Workspace == "":
		return nil, errors.New("--state needs --workspace, to say whose state it is")
	case s.State == "-":
		return localscan.FromState(s.Workspace, console.In)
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
		summary := s.Workspace + ": " + topology.Count(len(s.Reads), "read")
		if !s.FromState {
			summary += ", " + topology.Count(len(s.Outputs), "output")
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
	p.line(bold, "Scanned %s: %s, %d incomplete.", topology.Count(len(r.Scans), "workspace"), topology.Count(reads, "read"), incomplete)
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
		optional := ""
		if u.Optional {
			optional = ", optional"
		}
		p.line(plain, "    uses %s at %s:%d%s", u.Output, u.File, u.Line, optional)
	}
	if r.AllOutputs {
		p.line(plain, "    may use any output")
	}
}

// place words whichever of an address, a file and a line are known.
func place(address, file string, line int) string {
	if line > 0 {
		file = fmt.Sprintf("%s:%d", file, line)
	}
	if address != "" && file != "" {
		return address + " at " + file
	}
	return address + file
}
