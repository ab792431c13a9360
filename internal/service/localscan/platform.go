package localscan

import (
	"context"
	"sync"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// PlatformOf is tfcode.Options.Platform for a workspace. It asks upstream only if w does not tell its version.
func PlatformOf(ctx context.Context, client *hcp.Client, w hcp.Workspace) func() tfcode.Platform {
	return sync.OnceValue(func() tfcode.Platform {
		if w.TerraformVersion == "" {
			w, _ = client.Workspace(ctx, w.ID)
		}
		return tfcode.Platform{Enterprise: client.IsEnterprise(), TerraformVersion: w.TerraformVersion}
	})
}

func (u *Upstream) platform(ctx context.Context, w hcp.Workspace) tfcode.Platform {
	client, err := u.client()
	if err != nil || w.ID == "" {
		return tfcode.Platform{}
	}
	return PlatformOf(ctx, client, w)()
}
