package scan

import (
	"io/fs"
	"strings"
	"time"
)

// Origin says where the scanned code or state came from.
type Origin string

// The origins of a scan.
const (
	// OriginUpstream is a configuration version that Weir downloaded, and OriginRun the code of a run that called the run task.
	OriginUpstream Origin = "upstream"
	OriginRun      Origin = "run"
	// OriginCheckout and OriginState are files on the sender's machine.
	OriginCheckout Origin = "checkout"
	OriginState    Origin = "state"
)

// Provenance is what a sender says about the files that it scanned. Weir decides from it whether they are what the workspace runs.
type Provenance struct {
	Current          bool      `json:"current,omitempty" doc:"The sender vouches that this is what the workspace runs now. It counts only where git cannot tell."`
	Checkout         *Checkout `json:"checkout,omitempty" doc:"What git says of the scanned folder."`
	RestsOnVariables bool      `json:"rests_on_variables,omitempty" doc:"Whether the reads depend on the workspace's variables."`
	StateSerial      *int64    `json:"state_serial,omitempty" doc:"The serial of the scanned state."`
}

// The limits of a Checkout's lists.
const (
	MaxBranches  = 1000
	MaxAncestors = 20
)

// Checkout is what git says of a scanned folder.
type Checkout struct {
	Dir            string `json:"dir" doc:"The root module, from the checkout's root."`
	NamesWorkspace bool   `json:"names_workspace,omitempty" doc:"Whether its cloud block or remote backend picks the workspace."`
	Uncommitted    string `json:"uncommitted,omitempty" doc:"A file that Terraform reads and that differs from the commit, if there is one."`

	TipOf         []string  `json:"tip_of,omitempty" doc:"The remote's branches whose latest commit is the scanned one."`
	DefaultBranch string    `json:"default_branch,omitempty"`
	FetchedAt     time.Time `json:"fetched_at,omitzero" doc:"When the checkout last heard from the remote."`

	CommittedAt time.Time `json:"committed_at,omitzero"`
	Ancestors   []string  `json:"ancestors,omitempty" doc:"The commits just before the scanned one, newest first."`
}

// SameCommit reports whether both name one commit. Either may be abbreviated, and an empty one matches nothing.
func SameCommit(a, b string) bool {
	n := min(len(a), len(b))
	return n > 0 && strings.EqualFold(a[:n], b[:n])
}

func (c *checker) checkout(git *Checkout) {
	if git == nil {
		return
	}
	c.want(IsText(git.Dir) && fs.ValidPath(git.Dir), "checkout.dir", "must be a folder inside the checkout, such as live/app, or . for its root")
	c.text(git.Uncommitted, "checkout.uncommitted")
	c.text(git.DefaultBranch, "checkout.default_branch")
	c.want(len(git.TipOf) <= MaxBranches, "checkout.tip_of", "has more than 1,000 entries")
	for _, branch := range git.TipOf {
		c.text(branch, "checkout.tip_of")
	}
	c.want(len(git.Ancestors) <= MaxAncestors, "checkout.ancestors", "has more than 20 entries")
	for _, commit := range git.Ancestors {
		c.want(commitPattern.MatchString(commit), "checkout.ancestors", "must hold commits of 7 to 64 hexadecimal digits")
	}
}
