// Package examples holds the files that the demo is built from.
package examples

import "embed"

// Files has the folder estate, the Terraform repository of the demo's organization.
//
//go:embed estate/modules estate/stacks estate/variables estate/workspaces
var Files embed.FS
