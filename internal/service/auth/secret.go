package auth

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/weir/weir/internal/domain/rights"
)

// tokenPrefix lets secret scanners know an API token.
const tokenPrefix = "weir_"

// newSecret returns 260 random bits, as letters and digits.
func newSecret() string { return strings.ToLower(rand.Text() + rand.Text()) }

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:16]) }

// hash may be a quick one, as every secret that is stored this way is random.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare(hash(a), hash(b)) == 1 }

// adminToken is WEIR_ADMIN_TOKEN. The zero value matches nothing.
type adminToken struct {
	secret string
	// fingerprint is stored with sessions and changes, which so end with the token.
	fingerprint string
}

func newAdminToken(secret string) (adminToken, error) {
	if secret == "" {
		return adminToken{}, nil
	}
	// A person may have chosen this secret, so guesses at its fingerprint must be slow.
	key, err := pbkdf2.Key(sha256.New, secret, []byte("weir admin token fingerprint"), 50_000, 16)
	if err != nil {
		return adminToken{}, fmt.Errorf("fingerprint WEIR_ADMIN_TOKEN: %w", err)
	}
	return adminToken{secret: secret, fingerprint: hex.EncodeToString(key)}, nil
}

func (a adminToken) matches(secret string) bool {
	return a.secret != "" && sameSecret(a.secret, secret)
}

func (a adminToken) principal() rights.Principal {
	id := rights.Identity{Kind: rights.KindAdminToken, ID: a.fingerprint, Name: rights.ActorAdminToken}
	return rights.Principal{Identity: id, Roles: adminOfAll()}
}
