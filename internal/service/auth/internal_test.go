package auth

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/rights"
)

func TestClaimsAsProvidersSpellThem(t *testing.T) {
	for _, c := range []struct{ groupsClaim, said, want string }{
		{"groups", `{"email":"A@example.com","email_verified":"true","groups":["a",1,"b\nc","d"]}`, "a@example.com [a d]"},
		{"groups", `{"email":"a@example.com","email_verified":"false","groups":"one"}`, " [one]"},
		{"groups", `{"email":"a@example.com","email_verified":{}}`, " []"},
		{"groups", `{"email":"\u212a@example.com","email_verified":true}`, "\u212a@example.com []"},
		{"groups", `{"email":"a@example.com","xms_edov":true}`, "a@example.com []"},
		{"groups", `{"email":"a@example.com","xms_edov":"1"}`, "a@example.com []"},
		{"groups", `{"email":"a@example.com","xms_edov":false}`, " []"},
		{"groups", `{"email":"a@example.com","xms_edov":true,"email_verified":false}`, " []"},
		{"realm_access.roles", `{"realm_access":{"roles":["a"]},"groups":["b"]}`, " [a]"},
		{"https://example.com/groups", `{"https://example.com/groups":["a"]}`, " [a]"},
	} {
		var said claims
		if err := json.Unmarshal([]byte(c.said), &said); err != nil {
			t.Fatal(err)
		}
		var id rights.Identity
		said.fill(&id, c.groupsClaim)
		if got := fmt.Sprint(id.Email, " ", id.Groups); got != c.want {
			t.Errorf("%s: got %q, want %q", c.said, got, c.want)
		}
	}
}

func TestScopes(t *testing.T) {
	for want, got := range map[string][]string{
		"openid email profile":        scopes(nil, []string{"email"}),
		"openid email profile groups": scopes(nil, []string{"groups"}),
		"openid email roles":          scopes([]string{"email openid", "roles"}, []string{"groups"}),
	} {
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheThrottleCountsAnIPv6HostOnceAndForgets(t *testing.T) {
	throttle, now := newThrottle(), time.Now()
	for i := range maxFailures + 1 {
		if over := throttle.fail(netip.MustParseAddr(fmt.Sprintf("2001:db8::%d", i)), "", now); over != (i == maxFailures) {
			t.Errorf("failure %d: over the limit is %t", i+1, over)
		}
	}
	if throttle.fail(netip.MustParseAddr("2001:db8::1"), "", now.Add(throttleWindow)) {
		t.Error("still over the limit in the next window")
	}
}
