package topology_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestSourceURL(t *testing.T) {
	const commit = "0123456789abcdef"
	for _, c := range []struct{ upstream, host, file, want string }{
		{"", "github.com", "a b/#.tf", "https://github.com/acme/infra/blob/" + commit + "/a%20b/%23.tf#L7"},
		{"", "bitbucket.org", "a.tf", "https://bitbucket.org/acme/infra/src/" + commit + "/a.tf#lines-7"},
		{"https://me:pw@gitlab.example.com/acme/infra.git", "other.example.com", "a.tf", "https://gitlab.example.com/acme/infra/-/blob/" + commit + "/a.tf#L7"},
		{"https://dev.azure.com/acme/p/_git/infra", "", "a.tf", "https://dev.azure.com/acme/p/_git/infra?path=%2Fa.tf&version=GC" + commit + "&line=7&lineEnd=8&lineStartColumn=1&lineEndColumn=1"},
		{"javascript:alert(1)", "", "a.tf", ""},
		{"", "github.com", "app/.terraform/modules/m/a.tf", ""},
	} {
		w := tt.New().Add("app", tt.Scanned()).Workspace("app")
		w.Repository, w.RepositoryURL, w.Scan.RepositoryHost = "ACME/infra", c.upstream, c.host
		if got := w.SourceURL(c.file, 7); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestOwnTokenNeedsTheCodeBehindEveryRead(t *testing.T) {
	ownToken := func(b *tt.Builder) bool {
		b.Add("app", tt.Scanned("net")).Workspace("app").Scan.Reads[0].OwnToken = true
		g := b.Graph()
		net, _ := g.Find("net")
		return g.Readers(net)[0].OwnToken()
	}
	if !ownToken(tt.New().Add("net")) || !ownToken(tt.New().Read("net", "app")) || ownToken(tt.New().Outputs("net", "app")) {
		t.Error("a read has its own token exactly if the scan says so of each address")
	}
}

func TestAnOwnerInBothStateAndCodeIsListedOnce(t *testing.T) {
	b := tt.New().Add("net").Add("admin", tt.Scanned("owns NET", "owns absent"))
	b.Workspace("admin").Owns = []topology.Ownership{{ProducerID: tt.ID("net"), Address: "module.NET.tfe_workspace.this", GlobalOnly: true}}
	g := b.Graph()
	net, _ := g.Find("net")
	if owners := g.Owners(net); len(owners) != 1 || owners[0].GlobalOnly || owners[0].String() != "module.NET.tfe_workspace.this in admin (main.tf:1)" {
		t.Errorf("got %v", owners)
	}
}
