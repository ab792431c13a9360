package localscan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// branchOf is the name of a branch without that of the remote.
func branchOf(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/remotes/"), "origin/")
}

// sameBranch takes an empty name for the default branch. Where that is not known, it is main or master.
func sameBranch(a, b, defaultBranch string) bool {
	a, b = cmp.Or(a, defaultBranch), cmp.Or(b, defaultBranch)
	return a == b || min(a, b) == "" && (a+b == "main" || a+b == "master")
}

// reaches returns a test of whether a workspace runs the change once it is merged. If none follows the branch of the base,
// as when that is a commit or another feature's branch, the change may end up anywhere. b may be nil.
func (b *Base) reaches(repository string, workspaces []topology.Settings) func(*topology.Settings) bool {
	follows := func(w topology.Settings) bool {
		return scan.SameRepository(w.Repository, repository) && sameBranch(w.Branch, branchOf(b.Ref), b.defaultBranch)
	}
	anywhere := b == nil || !slices.ContainsFunc(workspaces, follows)
	return func(w *topology.Settings) bool { return anywhere || w.Repository == "" || w.FollowsTags || follows(*w) }
}
