package api_test

import (
	"crypto/rand"
	"crypto/rsa"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestWorkloadIdentity(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "app", "web")
	sim.Load(hcpsim.Org{Name: "sister", Workspaces: []hcpsim.Workspace{{Name: "shop"}}})
	sim.Load(hcpsim.Org{Name: "stranger", Workspaces: []hcpsim.Workspace{{Name: "theirs"}}})
	sim.Grant("net", "app", "web")
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(c *app.Config) { c.Auth.WorkloadAudience, c.Orgs = "weir", []string{"acme", "sister"} }})
	token := func(claims map[string]any) string { return sim.IdentityToken("app", "weir", "apply", claims) }
	applying, planning := w.As(token(nil)), w.As(sim.IdentityToken("app", "weir", "plan", nil))

	t.Run("an issuer that is down is no fault of the token", func(t *testing.T) {
		mend := sim.Fail("GET /.well-known/jwks", hcpsim.Always, hcpsim.Status(http.StatusBadGateway))
		defer mend()
		applying.In(t).Get("/api/v1/me").Want(http.StatusServiceUnavailable)
	})

	t.Run("refused tokens", func(t *testing.T) {
		resign := func(method jwt.SigningMethod, key any) string {
			parsed, _, err := jwt.NewParser().ParseUnverified(token(nil), jwt.MapClaims{})
			if err != nil {
				t.Fatal(err)
			}
			parsed.Method, parsed.Header["alg"] = method, method.Alg()
			signed, err := parsed.SignedString(key)
			if err != nil {
				t.Fatal(err)
			}
			return signed
		}
		otherKey, err := rsa.GenerateKey(rand.Reader, 2048)
		if err != nil {
			t.Fatal(err)
		}
		for name, c := range map[string]struct{ token, says string }{
			"another customer":       {sim.IdentityToken("theirs", "weir", "apply", nil), "does not sync"},
			"another's workspace":    {token(map[string]any{"terraform_workspace_id": sim.ID("theirs")}), "cannot find in acme"},
			"a name in place of id":  {token(map[string]any{"terraform_workspace_id": "app"}), "cannot find in acme"},
			"no workspace":           {token(map[string]any{"terraform_workspace_id": nil}), "does not name a workspace"},
			"another audience":       {sim.IdentityToken("app", "aws.workload.identity", "apply", nil), "TFC_WORKLOAD_IDENTITY_AUDIENCE_WEIR"},
			"expired":                {token(map[string]any{"exp": time.Now().Add(-time.Minute).Unix()}), "has expired"},
			"another issuer":         {token(map[string]any{"iss": "http://127.0.0.1:1"}), "not issued by"},
			"another key":            {resign(jwt.SigningMethodRS256, otherKey), "not issued by"},
			"a symmetric algorithm":  {resign(jwt.SigningMethodHS256, []byte(strings.Repeat("k", 32))), "HS256"},
			"no signature algorithm": {resign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType), "not issued by"},
		} {
			if reply := w.As(c.token).In(t).Get("~/workspaces"); reply.Status != http.StatusUnauthorized || !strings.Contains(string(reply.Body), c.says) {
				t.Errorf("%s: %d %s", name, reply.Status, reply.Body)
			}
		}
	})

	t.Run("what a run may do", func(t *testing.T) {
		const own, others = "~/workspaces/net/consumers/app", "~/workspaces/net/consumers/web"
		scan := map[string]any{"complete": true, "current": true, "reads": []any{}}
		proposal := applying.Put("~/workspaces/web/consumers/app", nil).Want(http.StatusAccepted).JSON("id").String()
		for _, c := range []struct {
			reply  *apptest.Reply
			status int
			code   string
		}{
			{planning.Get("~/workspaces"), 200, ""},
			{planning.Get("/api/v1/orgs/sister/workspaces"), 403, "forbidden"},
			{planning.Put("~/workspaces/web/consumers/app", nil), 403, "wrong_phase"},
			{planning.Delete(own), 403, "wrong_phase"},
			{planning.Post("~/changes/"+proposal+"/reject", nil), 403, "wrong_phase"},
			{planning.Post("~/changes/"+proposal+"/cancel", nil), 403, "wrong_phase"},
			{applying.Post("~/changes/"+proposal+"/approve", nil), 403, "forbidden"},
			{applying.Post("~/changes/"+proposal+"/approve?as_code=true", nil), 403, "forbidden"},
			{applying.Delete(others), 403, "not_own_access"},
			{applying.Put("~/workspaces/app/consumers/web?propose=true&reason=x", nil), 403, "not_own_access"},
			{applying.Patch("~/workspaces/app/sharing", map[string]any{"sharing": "global"}), 403, "not_own_access"},
			{applying.Put("~/rules", "#"), 403, "forbidden"},
			{applying.Put("~/workspaces/web/scan", scan), 403, "forbidden"},
			{applying.Put("~/workspaces/app/scan", scan), 200, ""},
			{applying.Delete(own), 200, ""},
		} {
			if c.reply.Want(c.status).Code() != c.code {
				t.Errorf("got %s, want the code %q", c.reply.Body, c.code)
			}
		}
		apptest.Equal(t, "the consumers of net", sim.Consumers("net"), "web")
		apptest.Equal(t, "the consumers of web", sim.Consumers("web"))
	})

	t.Run("off unless an audience is set", func(t *testing.T) {
		off := apptest.Start(t, apptest.Options{Sim: sim, NoWait: true})
		if reply := off.As(applying.Token).Get("/api/v1/me").Want(http.StatusUnauthorized); !strings.Contains(string(reply.Body), "WEIR_WORKLOAD_AUDIENCE") {
			t.Errorf("got %s", reply.Body)
		}
	})
}
