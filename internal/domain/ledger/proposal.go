package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
)

const (
	// MaxOpenProposals is how many proposals one person or token may have open in an organization.
	MaxOpenProposals = 200
	// MaxMerged is how many proposals may merge into one.
	MaxMerged = 100
)

// Request is who asked for a proposal's steps, and why.
type Request struct {
	Author rights.Identity `json:"author"`
	Reason string          `json:"reason"`
	At     time.Time       `json:"at"`
}

// ValidateProposal reports what keeps steps from being proposed.
func ValidateProposal(steps []plan.Step, reason string) error {
	switch {
	case slices.ContainsFunc(steps, func(s plan.Step) bool { return s.Producer != steps[0].Producer }):
		return problem.New(problem.Invalid, "one_producer",
			"A proposal changes one producer, so that its editors can decide. Make one proposal for each.")
	case reason == "":
		return problem.New(problem.Invalid, "reason_required", "A proposal needs a reason, for whoever is asked to approve it.")
	}
	return nil
}

// RequireRoomForProposal refuses one more proposal from an author who has this many open.
func RequireRoomForProposal(open int) error {
	if open < MaxOpenProposals {
		return nil
	}
	return problem.New(problem.Conflict, "too_many_proposals",
		"You already have %d open proposals, which is the limit. Withdraw some, or ask an editor to decide on them.", open)
}

// Merge adds the author and reason of a proposal with the same steps, and reports whether they are new.
func (c *Change) Merge(r Request) (bool, error) {
	repeats := func(earlier Request) bool { return earlier.Author.Is(r.Author) && earlier.Reason == r.Reason }
	switch {
	case repeats(Request{Author: c.Author, Reason: c.Reason}), slices.ContainsFunc(c.AlsoProposed, repeats):
		return false, nil
	case len(c.AlsoProposed) >= MaxMerged:
		return false, problem.New(problem.Conflict, "too_many_proposals",
			"The open proposal %s asks for the same, and has been repeated %d times, which is the limit. Ask an editor to decide on it.", c.ID, MaxMerged)
	}
	c.AlsoProposed = append(c.AlsoProposed, r)
	return true, nil
}

// ProposedBy reports whether who made the proposal, or one that merged into it.
func (c Change) ProposedBy(who rights.Identity) bool {
	return c.Author.Is(who) || slices.ContainsFunc(c.AlsoProposed, func(r Request) bool { return r.Author.Is(who) })
}

// Withdraw takes who's requests out of a merged proposal, which then belongs to the earliest of the others.
// If nobody else asks for it, it changes nothing and reports false.
func (c *Change) Withdraw(who rights.Identity) (othersRemain bool) {
	requests := append([]Request{{Author: c.Author, Reason: c.Reason, At: c.CreatedAt}}, c.AlsoProposed...)
	requests = slices.DeleteFunc(requests, func(r Request) bool { return r.Author.Is(who) })
	if len(requests) == 0 {
		return false
	}
	c.Author, c.Reason, c.CreatedAt, c.AlsoProposed = requests[0].Author, requests[0].Reason, requests[0].At, requests[1:]
	return true
}

// Fingerprint is the same for lists of steps that ask for the same writes, and so end the same way.
// Open proposals are stored with it, so it must stay as it is for a list that has no set_sharing.
func Fingerprint(steps []Step) string {
	digest := sha256.New()
	if len(steps) > 1 && slices.ContainsFunc(steps, func(s Step) bool { return s.Action == plan.SetSharing }) {
		// This keeps the list apart from a stored one whose fingerprint disregarded the place of set_sharing.
		fmt.Fprintln(digest, "in order")
	}
	// Between one set_sharing and the next, only the order of the steps on one pair counts.
	for rest := slices.Clone(steps); len(rest) > 0; {
		n := slices.IndexFunc(rest, func(s Step) bool { return s.Action == plan.SetSharing })
		if n < 0 {
			n = len(rest)
		}
		run := rest[:max(n, 1)]
		slices.SortStableFunc(run, func(a, b Step) int { return strings.Compare(a.Consumer, b.Consumer) })
		for _, s := range run {
			fmt.Fprintln(digest, s.Action, s.Producer, s.Consumer, s.Sharing, s.Consumers == nil, slices.Sorted(slices.Values(s.Consumers)))
			if s.ExpiresAt != nil {
				fmt.Fprintln(digest, "until", s.ExpiresAt.Unix())
			}
			if s.NeverExpires {
				fmt.Fprintln(digest, "until", plan.Never)
			}
			if s.Assumes != nil {
				fmt.Fprintln(digest, "assumes", s.Assumes.Sharing, slices.Sorted(slices.Values(s.Assumes.Consumers)))
			}
		}
		rest = rest[len(run):]
	}
	return hex.EncodeToString(digest.Sum(nil))
}
