package hcpsim

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	signingKeyID = "simulated"
	// phaseTimeout is how long an identity token lasts.
	phaseTimeout = 2 * time.Hour
)

// signingKey is shared by all servers of a process, as making one is slow.
var signingKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// IdentityToken returns what a run of that workspace finds in TFC_WORKLOAD_IDENTITY_TOKEN_<TAG>, in the phase "plan" or "apply".
// The claims in other replace the usual ones. SetAddress must have been called.
func (s *Server) IdentityToken(ref, audience, phase string, other map[string]any) string {
	defer s.write()()
	w, now := s.must(ref), time.Now()
	runID := w.run.id
	if runID == "" {
		runID = s.newID("run")
	}
	full := fmt.Sprintf("organization:%s:project:%s:workspace:%s", w.org.name, w.project.name, w.name)
	claims := map[string]any{
		"jti": rand.Text(), "iss": s.publicAddress(s.address.Load().String()), "aud": audience, "sub": full + ":run_phase:" + phase,
		"iat": now.Unix(), "nbf": now.Unix(), "exp": now.Add(phaseTimeout).Unix(),
		"terraform_organization_id": "org-" + w.org.name, "terraform_organization_name": w.org.name,
		"terraform_project_id": w.project.id, "terraform_project_name": w.project.name,
		"terraform_workspace_id": w.id, "terraform_workspace_name": w.name, "terraform_full_workspace": full,
		"terraform_run_id": runID, "terraform_run_phase": phase,
	}
	maps.Copy(claims, other)
	key := jose.SigningKey{Algorithm: jose.RS256, Key: jose.JSONWebKey{Key: signingKey(), KeyID: signingKeyID}}
	signer, err := jose.NewSigner(key, (&jose.SignerOptions{}).WithType("JWT"))
	if err != nil {
		panic(err)
	}
	signed, err := jwt.Signed(signer).Claims(claims).Serialize()
	if err != nil {
		panic(err)
	}
	return signed
}

// publicAddress is the server's address in identity tokens and in the requests of run tasks.
func (s *Server) publicAddress(primary string) string {
	if host := s.options.Load().SecondaryHost; host != "" {
		return "https://" + host
	}
	return primary
}

func (c *call) issuerDocument() reply {
	issuer := c.publicAddress(c.base().String())
	return plainJSON(map[string]any{
		"issuer": issuer, "jwks_uri": issuer + "/.well-known/jwks", "response_types_supported": []string{"id_token"},
		"subject_types_supported": []string{"public"}, "id_token_signing_alg_values_supported": []string{"RS256"},
	})
}

func (*call) signingKeys() reply {
	key := jose.JSONWebKey{Key: signingKey().Public(), KeyID: signingKeyID, Use: "sig", Algorithm: string(jose.RS256)}
	return plainJSON(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key}})
}
