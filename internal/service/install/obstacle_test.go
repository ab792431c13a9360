package install

import (
	"testing"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/store"
)

func TestInstallingTakesAnAddressThatUpstreamCanReach(t *testing.T) {
	for _, c := range []struct{ weir, upstream, want string }{
		{"http://127.0.0.1:8080", "https://tfe.example.com", "public_url_missing"},
		{"http://localhost:8080", "https://tfe.example.com", "public_url_missing"},
		{"http://[::]:8080", "https://tfe.example.com", "public_url_missing"},
		{"https://weir.example.com", "https://tfe.example.com", ""},
		{"http://localhost:8080", "http://127.0.0.1:9000", ""},
	} {
		s := &Service{options: Options{Endpoints: map[Callback]Endpoint{Webhook: {URL: c.weir}}, UpstreamURL: c.upstream}}
		if got := problem.Code(s.obstacle(Webhook, store.WishInstall)); got != c.want {
			t.Errorf("%s from %s: got %q, want %q", c.weir, c.upstream, got, c.want)
		}
		if err := s.obstacle(Webhook, store.WishRemove); err != nil {
			t.Errorf("removal at %s: %v", c.weir, err)
		}
	}
}
