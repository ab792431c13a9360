package auth_test

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
)

type object = map[string]any

// claimant has the provider put these claims in the ID token and in userinfo. Without any for userinfo, that fails.
type claimant struct{ token, userInfo object }

func (claimant) ID() string { return "42" }

func (c claimant) Userinfo([]string) ([]byte, error) {
	if c.userInfo == nil {
		return nil, errors.New("the directory is down")
	}
	return json.Marshal(c.userInfo)
}

func (c claimant) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	claims := jwt.MapClaims{}
	text, err := json.Marshal(base)
	if err == nil {
		err = json.Unmarshal(text, &claims)
	}
	maps.Copy(claims, c.token)
	return claims, err
}

func TestWhatAProviderLeavesOutGivesTheRightRolesOrItsCause(t *testing.T) {
	t.Parallel()
	idp, cfg := provider(t)
	r := start(t, cfg)
	r.bind(auth.BindingRequest{Group: "platform", Role: adminOfAll})
	r.bind(auth.BindingRequest{Email: "dev@example.com", Role: viewer})
	bare, overage := object{"sub": "42"}, object{"groups": "src1"}
	sources := object{"src1": object{"endpoint": idp.Issuer() + "/groups"}}

	for name, c := range map[string]struct {
		claimant
		want string
	}{
		"Entra ID's verified email":       {claimant{object{"email": "dev@example.com", "xms_edov": true}, bare}, viewer.String()},
		"too many groups":                 {claimant{object{"_claim_names": overage, "_claim_sources": sources}, bare}, "groups_withheld"},
		"too many groups, a bound email":  {claimant{object{"_claim_names": overage, "_claim_sources": sources, "email": "dev@example.com", "xms_edov": true}, bare}, viewer.String()},
		"groups in userinfo":              {claimant{nil, object{"sub": "42", "groups": []string{"platform"}}}, adminOfAll.String()},
		"userinfo fails":                  {claimant{object{"email": "dev@example.com", "email_verified": true}, nil}, "oidc_unavailable"},
		"userinfo is of another person":   {claimant{nil, object{"sub": "43", "groups": []string{"platform"}}}, "oidc_unavailable"},
		"userinfo fails, and is not used": {claimant{object{"groups": []string{"platform"}}, nil}, adminOfAll.String()},
		"an email that is not verified":   {claimant{object{"email": "dev@example.com"}, bare}, ""},
	} {
		tab := browser{}
		_, err := tab.finish(r, tab.authorize(r, idp, c.claimant, "/", nil))
		who, _ := r.identify(tab.request("/"))
		if got := problem.Code(err) + rights.Describe(who.Roles); got != c.want || who.SignedIn() != (err == nil) {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, c.want)
		}
	}
	for _, cause := range []string{"xms_edov", "userinfo endpoint failed", "left out this person's groups"} {
		if !strings.Contains(r.log.String(), cause) {
			t.Errorf("the log does not say %q:\n%s", cause, r.log)
		}
	}
}

func TestStoredGroupsFollowTheLatestSignInAndExpire(t *testing.T) {
	t.Parallel()
	idp, cfg := provider(t)
	r, tab, user := start(t, cfg), browser{}, developer()
	r.bind(auth.BindingRequest{Group: "payments", Role: editor})
	r.bind(auth.BindingRequest{Email: "dev@example.com", Role: viewer})
	signIn := func() {
		_, err := tab.finish(r, tab.authorize(r, idp, user, "/", nil))
		check(t, err)
	}
	signIn()
	stored := r.wantRoles(tab.request("/"), editor, viewer).Identity
	r.wantResolved(stored, editor, viewer)

	cfg.GroupsLifetime, cfg.SessionLifetime = time.Nanosecond, time.Nanosecond
	r.another(cfg).wantResolved(stored, viewer)

	user.Groups = []string{"another"}
	signIn()
	r.wantResolved(stored, viewer)
}
