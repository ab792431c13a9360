package api_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestRulesThatLostTheirLineEndsAreRefused(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{}, "net", "app")})
	const source = "# Our rules\nforbid \"apps\" {\n  producers { names = [\"net\"] }\n  consumers { names = [\"app\"] }\n}\n"
	w.Put("~/rules", source).Want(200)

	if reply := w.Put("~/rules", strings.ReplaceAll(source, "\n", "")).Want(422); !strings.Contains(string(reply.Body), "--data-binary") {
		t.Errorf("the refusal does not name the cause: %s", reply.Body)
	}
	w.Put("~/workspaces/net/consumers/app", nil).Want(422)
	w.Put("~/rules", "# No rules for now").Want(200)
}
