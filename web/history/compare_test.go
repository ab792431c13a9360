package history_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestComparingShowsWhatAConsumerLostWithABroadShare(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	compare := "~/compare?at=" + url.QueryEscape(time.Now().UTC().Format(time.RFC3339Nano)) + "&select=name:"
	weir.Patch("~/workspaces/net/sharing", map[string]any{"sharing": "explicit", "consumers": []string{"app"}}).Want(200)

	admin.Open(compare+"old").Shows(200, "Sharing changed net", "!No difference")
	admin.Open(compare+"app").Shows(200, "Grant added")
}
