package cli

import (
	"context"
	"regexp"
	"strings"

	"github.com/weir/weir/client"
)

// keptFor matches PRODUCER=SELECTOR. The = of a selector's own, as in tag:env=prod, always follows a colon.
var keptFor = regexp.MustCompile(`(?s)^\s*([^\s:="]+)=(.*)$`)

// Lists is what narrow and align have in common.
type Lists struct {
	Selector []string `arg:"" help:"The producers, such as name:net-prod or project:platform."`
	Keep     []string `env:"WEIR_KEEP" sep:"none" placeholder:"[PRODUCER=]SELECTOR" help:"Consumers to have beside the seen readers: on every producer, or on that one alone. May be repeated."`
	Planning `embed:""`
}

// Narrow is the command that replaces broad sharing.
type Narrow struct {
	To    string `env:"WEIR_NARROW_TO" enum:"explicit,project" default:"explicit" help:"The sharing to narrow to: explicit or project."`
	Lists `embed:""`
}

// Help is shown by --help.
func (*Narrow) Help() string {
	return examples("Each producer keeps the workspaces that were seen to read it. All others lose access.",
		"weir narrow sharing:global --dry-run", "weir narrow project:platform --keep net-prod=name:app-new",
		"weir narrow name:dns --to project")
}

// Run shows the plan, asks, applies and waits.
func (n *Narrow) Run(ctx context.Context, console Console) error {
	return n.write(ctx, console, client.Intent{Intent: client.IntentKindNarrow, To: n.To})
}

// Align is the command that keeps consumer lists right.
type Align struct {
	Lists `embed:""`
}

// Help is shown by --help.
func (*Align) Help() string {
	return examples("On producers with explicit sharing, it grants the seen readers, what the rules ask for and --keep, and revokes the rest. "+
		"In CI, --dry-run exits with 2 on drift.",
		"weir align sharing:explicit --dry-run", "weir align project:platform --keep tag:role=audit")
}

// Run shows the plan, asks, applies and waits.
func (a *Align) Run(ctx context.Context, console Console) error {
	return a.write(ctx, console, client.Intent{Intent: client.IntentKindAlign})
}

func (l *Lists) write(ctx context.Context, console Console, intent client.Intent) error {
	intent.Producers = strings.Join(l.Selector, " ")
	for _, keep := range l.Keep {
		entry := client.Keep{Consumers: keep}
		if m := keptFor.FindStringSubmatch(keep); m != nil {
			entry = client.Keep{Producer: m[1], Consumers: m[2]}
		}
		intent.Keeps = append(intent.Keeps, entry)
	}
	return l.submit(ctx, console, func(s *session) (*report, error) {
		r, err := s.report(s.api.CreatePlan(ctx, s.org, intent, nil))
		if err == nil && s.snapshot != nil && l.Rules == "" && intent.Intent == client.IntentKindAlign {
			r.Notes = append(r.Notes, "With no server and no --rules, only reads count: a grant that a rule asks for is revoked unless it is read.")
		}
		return r, err
	})
}
