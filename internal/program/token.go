package program

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"text/tabwriter"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
)

type tokenCommand struct {
	Database app.Database `embed:"" group:"Database"`

	Create tokenCreateCommand `cmd:"" help:"Create an API token and print its secret."`
	List   tokenListCommand   `cmd:"" help:"List the API tokens."`
	Revoke tokenRevokeCommand `cmd:"" help:"Revoke an API token, at once on every server."`
}

// asAdmin runs do with every right, which whoever can open the database has anyway.
func (c *tokenCommand) asAdmin(ctx context.Context, do func(*auth.Service, rights.Principal) error) error {
	log := app.Log{Level: slog.LevelWarn}.Logger(os.Stderr)
	st, closeStore, err := c.Database.Open(ctx, log)
	if err != nil {
		return err
	}
	defer closeStore()
	if orgs, err := st.Organizations(ctx); err == nil && len(orgs) == 0 {
		fmt.Fprintln(os.Stderr, "No server has synced into this database. If one should have, give this command its DATABASE_URL or WEIR_DATA_DIR.")
	}
	service, err := auth.New(st, auth.Config{}, log)
	if err != nil {
		return err
	}
	return do(service, rights.Principal{
		Identity: rights.Identity{Name: rights.ActorCommandLine}, Roles: []rights.Role{{Name: rights.Admin, Org: rights.AllOrgs}},
	})
}

type tokenCreateCommand struct {
	Name  string          `env:"WEIR_NEW_TOKEN_NAME" default:"recovery" help:"Shown as the author of its changes."`
	Role  rights.RoleName `env:"WEIR_NEW_TOKEN_ROLE" default:"admin" help:"Its role: viewer, reporter, editor or admin."`
	Org   string          `env:"WEIR_NEW_TOKEN_ORG" default:"*" help:"The organization that the role is for, or * for all."`
	Scope string          `env:"WEIR_NEW_TOKEN_SCOPE" placeholder:"SELECTOR" help:"The producers that an editor may change, or the workspaces that a reporter may scan. By default all."`
	Days  int             `name:"expires-in-days" env:"WEIR_NEW_TOKEN_DAYS" default:"90" help:"How long it lasts."`
}

// Run prints nothing but the secret on standard output, for scripts.
func (c *tokenCreateCommand) Run(ctx context.Context, parent *tokenCommand) error {
	if c.Days < 1 {
		return fmt.Errorf("every token expires: give --expires-in-days from 1 to %d", auth.MaxTokenDays)
	}
	request := auth.TokenRequest{Name: c.Name, Roles: []rights.Role{{Name: c.Role, Org: c.Org, Scope: c.Scope}}, ExpiresInDays: c.Days}
	if err := request.Validate(); err != nil {
		return err
	}
	return parent.asAdmin(ctx, func(service *auth.Service, who rights.Principal) error {
		token, secret, err := service.CreateToken(ctx, who, request)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Created %s, until %s. Its secret is shown this once.\n", token, token.ExpiresAt.UTC().Format(time.DateOnly))
		_, err = fmt.Println(secret)
		return err
	})
}

type tokenListCommand struct{}

func (tokenListCommand) Run(ctx context.Context, parent *tokenCommand) error {
	return parent.asAdmin(ctx, func(service *auth.Service, who rights.Principal) error {
		tokens, err := service.Tokens(ctx, who)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tNAME\tEXPIRES\tLAST USED\tROLES")
		for _, t := range tokens {
			used := "never"
			if t.LastUsedAt != nil {
				used = t.LastUsedAt.UTC().Format(time.RFC3339)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", t.ID, t.Name, t.ExpiresAt.UTC().Format(time.RFC3339), used, rights.Describe(t.Roles))
		}
		return table.Flush()
	})
}

type tokenRevokeCommand struct {
	ID string `arg:"" help:"The token's id, as the list shows it."`
}

func (c *tokenRevokeCommand) Run(ctx context.Context, parent *tokenCommand) error {
	return parent.asAdmin(ctx, func(service *auth.Service, who rights.Principal) error {
		if err := service.RevokeToken(ctx, who, c.ID); err != nil {
			return err
		}
		_, err := fmt.Println("Revoked", c.ID)
		return err
	})
}
