package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/client"
)

// Ensure is the command that has the rules give a new workspace its access.
type Ensure struct {
	Workspace  string        `arg:"" complete:"workspace" help:"A workspace's name or id. Weir need not know it yet."`
	Timeout    time.Duration `env:"WEIR_ENSURE_TIMEOUT" default:"5m" help:"How long to wait for the grants."`
	Connection `embed:""`
}

// Help is shown by --help.
func (*Ensure) Help() string {
	return examples("Run it after creating a workspace and before its first plan. It exits with 2 if a grant still waits for a person.",
		"weir ensure app-pr-1234 && terraform plan")
}

// Run waits, and prints the grants.
func (e *Ensure) Run(ctx context.Context, console Console) error {
	return e.ask(ctx, console, func(s *session) (any, error) {
		ensured, err := e.await(ctx, s)
		if err != nil {
			return nil, err
		}
		name := ensured.Workspace.Name
		table(s.out, "PRODUCER\tSTATUS\tRULE\tCHANGE", "No rule gives "+name+" a grant.", ensured.Grants, func(g client.OwedGrant) row {
			r := row{plain, []string{g.Producer.Name, g.Status, g.Rule, text(g.ChangeID)}}
			if g.Status != client.OwedGrantStatusGranted && g.ChangeID != nil {
				r.style, r.cells[3] = yellow, strings.TrimRight(e.URL, "/")+"/orgs/"+url.PathEscape(s.org)+"/changes/"+*g.ChangeID
			}
			return r
		})
		s.out.notes(ensured.Notes...)
		if !ensured.Ready {
			s.out.aside("%s does not have all of its access yet. Someone must approve what is proposed, or add to the code what awaits code.", name)
			return ensured, ExitChanges
		}
		return ensured, nil
	})
}

func (e *Ensure) await(ctx context.Context, s *session) (*client.Ensured, error) {
	if e.Timeout <= 0 {
		return nil, errors.New("--timeout must be above zero, such as 5m")
	}
	waiting, stop := context.WithTimeout(ctx, e.Timeout)
	defer stop()
	cause := "the server has not finished"
	// Each request waits on the server, so there is no pause between them.
	for {
		ensured, err := s.api.EnsureWorkspace(waiting, s.org, e.Workspace, nil)
		switch p, _ := errors.AsType[*client.Problem](err); {
		case err != nil && waiting.Err() != nil && ctx.Err() == nil:
			return nil, fmt.Errorf("gave up after %v: %s. Weir goes on, so run this again", e.Timeout, strings.TrimSuffix(cause, "."))
		case p != nil && (p.Code == "sync_incomplete" || p.Code == "refresh_pending"):
			cause = p.Detail
		case err == nil && slices.ContainsFunc(ensured.Grants, func(g client.OwedGrant) bool { return g.Status == client.OwedGrantStatusApplying }):
			cause = "Grants are still being applied."
		default:
			return ensured, err
		}
		s.out.aside("Waiting: %s", cause)
	}
}
