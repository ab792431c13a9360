// Package cli holds the commands that talk to a running Weir: plan and apply.
package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/weir/weir/internal/domain/rules"
)

// Console is where a command reads and writes.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
}

// Exit is the status of a command that has said all there is to say.
type Exit int

// The statuses other than success, as Terraform has them.
const (
	ExitFailed  Exit = 1
	ExitChanges Exit = 2
)

func (Exit) Error() string { return "" }

// ExitCode is the status for the process.
func (e Exit) ExitCode() int { return int(e) }

// Options is what plan and apply have in common.
type Options struct {
	File    string `arg:"" help:"The rules file, or - for standard input."`
	URL     string `env:"WEIR_URL" default:"http://127.0.0.1:8080" help:"The address of the Weir server."`
	Token   string `env:"WEIR_TOKEN" secret:"" help:"A Weir API token."`
	Org     string `env:"WEIR_ORG" help:"The organization. Needed if the token sees several."`
	JSON    bool   `env:"WEIR_JSON" help:"Print one JSON document in place of text."`
	NoColor bool   `env:"WEIR_NO_COLOR" help:"Print no colour, even on a terminal."`
}

// source reads the rules file, and no more of it than shows that it is too large.
func (o *Options) source(stdin io.Reader) (string, error) {
	in := stdin
	if o.File != "-" {
		file, err := os.Open(o.File)
		if err != nil {
			return "", o.unreadable(err)
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, rules.MaxSize+1))
	if err != nil {
		return "", o.unreadable(err)
	}
	return string(data), nil
}

func (o *Options) unreadable(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot read the rules file %s: %w", o.File, err)
}
