package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/rules"
)

// Options is what plan and apply have in common.
type Options struct {
	File       string `arg:"" help:"The rules file, or - for standard input."`
	Connection `embed:""`

	source string
	parsed *rules.File
}

// Plan is the command that shows what applying a rules file would do.
type Plan struct {
	Options          `embed:""`
	DetailedExitcode bool `env:"WEIR_DETAILED_EXITCODE" help:"Exit with 0 for no changes, 1 for an error and 2 for changes."`
}

// Help is shown by --help.
func (*Plan) Help() string {
	return examples("It changes nothing, and a viewer's token is enough.", "weir plan rules.hcl", "weir plan rules.hcl --detailed-exitcode")
}

// Run prints the plan.
func (p *Plan) Run(ctx context.Context, console Console) error {
	err := (&Write{DryRun: true}).run(ctx, console, &p.Connection, p.job(ctx, console))
	if errors.Is(err, ExitChanges) && !p.DetailedExitcode {
		return nil
	}
	return err
}

func (o *Options) job(ctx context.Context, console Console) job {
	return job{
		file: o.File,
		prepare: func() (err error) {
			o.source, o.parsed, err = readRules(o.File, console.In)
			return err
		},
		plan: func(s *session) (*report, error) { return o.plan(ctx, s) },
	}
}

// readRules reads a rules file, or stdin for "-". It takes no more than shows that the file is too large.
func readRules(name string, stdin io.Reader) (source string, parsed *rules.File, err error) {
	in := stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", nil, unreadableRules(name, err)
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, rules.MaxSize+1))
	if err != nil {
		return "", nil, unreadableRules(name, err)
	}
	// Parsed here too, as JSON would quietly fix text that is not UTF-8.
	parsed, err = rules.Parse(string(data))
	return string(data), parsed, err
}

func unreadableRules(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot read the rules file %s: %w", name, err)
}

func (o *Options) plan(ctx context.Context, s *session) (*report, error) {
	inForce, err := s.api.GetRulesText(ctx, s.org, nil)
	if err != nil {
		return nil, err
	}
	version, err := strconv.Atoi(inForce.Header.Get("Weir-Rules-Version"))
	if err != nil {
		return nil, fmt.Errorf("%s answered without a rules version, and %w", s.api.URL(), client.ErrNotWeir)
	}
	r, err := s.report(s.api.CreatePlan(ctx, s.org, client.Intent{Intent: client.IntentKindRules, Source: o.source}, nil))
	if err != nil {
		return nil, err
	}
	if saved, err := rules.Parse(inForce.Body); err == nil {
		r.RuleDifferences = append([]string{}, o.parsed.Differences(saved)...)
	} else {
		r.RuleDifferences = []string{"the saved rules, which this version of weir cannot read, are replaced"}
	}
	r.Version, r.Changes = &version, r.Changes || len(r.RuleDifferences) > 0
	return r, nil
}
