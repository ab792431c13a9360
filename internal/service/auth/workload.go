package auth

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/refetch"
)

// maxIdentityToken is in bytes. A real one has about 1,500.
const maxIdentityToken = 16 << 10

var upstreamID = regexp.MustCompile(`^[\w-]{1,64}$`)

// runClaims is what the upstream server says of a run.
type runClaims struct {
	Org         string `json:"terraform_organization_name"`
	WorkspaceID string `json:"terraform_workspace_id"`
	RunID       string `json:"terraform_run_id"`
	Phase       string `json:"terraform_run_phase"`
}

// workloads checks the identity tokens of runs. It first asks for the keys when a token comes, so Weir starts while upstream is down.
type workloads struct {
	cfg      Config
	verifier atomic.Pointer[oidc.IDTokenVerifier]
}

// isIdentityToken tells a JWT, whose header is a JSON object, from a token of Weir's.
func isIdentityToken(secret string) bool {
	return strings.HasPrefix(secret, "eyJ") && strings.Count(secret, ".") == 2
}

func (s *Service) byBearer(ctx context.Context, secret string) (rights.Principal, error) {
	if !isIdentityToken(secret) || s.admin.matches(secret) {
		return s.byToken(ctx, secret)
	}
	run, err := s.workloads.verify(ctx, secret)
	if err != nil {
		return rights.Principal{}, err
	}
	// Every customer of HCP Terraform has the same issuer and can choose any audience, so the signature alone proves little.
	name, err := s.store.WorkspaceName(ctx, run.Org, run.WorkspaceID)
	if problem.Code(err) == "organization_not_found" {
		return rights.Principal{}, unauthenticated("This identity token is from a run in the organization %q, which this Weir does not sync.", run.Org)
	}
	if err == nil && name == "" {
		// It may be the first run of a workspace that was made a moment ago.
		if _, err = refetch.NewMirror(s.store).Discover(ctx, run.Org, run.WorkspaceID); err == nil {
			name, err = s.store.WorkspaceName(ctx, run.Org, run.WorkspaceID)
		}
	}
	switch {
	case err != nil:
		return rights.Principal{}, err
	case name == "":
		return rights.Principal{}, unauthenticated(
			"This identity token is from the workspace %s, which Weir cannot find in %s. Check that Weir's token can read it.", run.WorkspaceID, run.Org)
	}
	return rights.Workload(run.Org, topology.Ref{ID: run.WorkspaceID, Name: name}, run.RunID, run.Phase), nil
}

func (w *workloads) verify(ctx context.Context, raw string) (runClaims, error) {
	switch {
	case w.cfg.WorkloadAudience == "":
		return runClaims{}, unauthenticated("This looks like the identity token of a run, and this Weir does not accept those. Ask its admin to set WEIR_WORKLOAD_AUDIENCE.")
	case len(raw) > maxIdentityToken:
		return runClaims{}, unauthenticated("This identity token is longer than %d bytes, which no real one is.", maxIdentityToken)
	}
	verifier, err := w.discover(ctx)
	if err != nil {
		return runClaims{}, w.noKeys(err)
	}
	token, err := verifier.Verify(ctx, raw)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return runClaims{}, unauthenticated("This identity token has expired. It lasts for one phase of a run, so start a new run.")
	}
	var run runClaims
	switch {
	// go-oidc keeps only the text of this error.
	case err != nil && strings.Contains(err.Error(), "fetching keys"):
		return runClaims{}, w.noKeys(err)
	case err != nil:
		return runClaims{}, unauthenticated("This identity token was not issued by %s, or is damaged (%.200s).", w.cfg.UpstreamURL, err)
	case w.atHome(token.Issuer) != w.cfg.UpstreamURL:
		return runClaims{}, unauthenticated("This identity token was not issued by %s, but by %.100q. If that is its secondary hostname, add it to WEIR_HOST_ALIASES.",
			w.cfg.UpstreamURL, token.Issuer)
	case !slices.Contains(token.Audience, w.cfg.WorkloadAudience):
		return runClaims{}, unauthenticated("This identity token is for the audience %.100q, which is not this Weir's. "+
			"Set TFC_WORKLOAD_IDENTITY_AUDIENCE_WEIR on the workspace to the value of WEIR_WORKLOAD_AUDIENCE.", strings.Join(token.Audience, ", "))
	case token.Claims(&run) != nil, hasControl(run.Org), !upstreamID.MatchString(run.WorkspaceID), !upstreamID.MatchString(run.RunID), !upstreamID.MatchString(run.Phase):
		return runClaims{}, unauthenticated("This identity token does not name a workspace, a run and its phase. Only a workspace's run can use one here.")
	}
	return run, nil
}

func (w *workloads) discover(ctx context.Context) (*oidc.IDTokenVerifier, error) {
	if verifier := w.verifier.Load(); verifier != nil {
		return verifier, nil
	}
	// The document may name the secondary hostname as the issuer, which the library would refuse.
	ctx = oidc.InsecureIssuerURLContext(oidc.ClientContext(ctx, w.cfg.UpstreamClient), w.cfg.UpstreamURL)
	provider, err := oidc.NewProvider(ctx, w.cfg.UpstreamURL)
	var document struct {
		Keys string `json:"jwks_uri"`
	}
	if err == nil {
		err = provider.Claims(&document)
	}
	if err != nil {
		return nil, err
	}
	keysURL := w.atHome(document.Keys)
	if !hcp.IsOn(w.cfg.UpstreamURL, keysURL) {
		return nil, errors.New("it keeps them on another host. If that is its secondary hostname, add it to WEIR_HOST_ALIASES")
	}
	keys := oidc.NewRemoteKeySet(oidc.ClientContext(context.WithoutCancel(ctx), w.cfg.UpstreamClient), keysURL)
	// The issuer and the audience are checked apart, for refusals that say what to set.
	verifier := oidc.NewVerifier("", keys, &oidc.Config{SkipIssuerCheck: true, SkipClientIDCheck: true, SupportedSigningAlgs: []string{oidc.RS256}})
	w.verifier.Store(verifier)
	return verifier, nil
}

func (w *workloads) atHome(link string) string {
	return hcp.AtHome(w.cfg.UpstreamURL, w.cfg.UpstreamAliases, link)
}

func (w *workloads) noKeys(cause error) error {
	return problem.New(problem.Unavailable, "upstream",
		"Weir cannot check this identity token, as it could not fetch the signing keys of %s (%.200s). Try again shortly.", w.cfg.UpstreamURL, cause)
}
