package verdict

import (
	"reflect"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfplan"
)

// MaxScans bounds the scans of one check, and apart from them those of its old code.
const MaxScans = 10_000

// Case is the code under check.
type Case struct {
	Scans []scan.Scan
	// Base holds scans of the code before the change, and Unchanged names the workspaces in Scans whose code it does not touch.
	// For a workspace that is in neither, the old code is what is recorded.
	Base      []scan.Scan
	Unchanged []string
	// Plan may be nil.
	Plan *tfplan.Digest
	// Focus, if set, is the id of the one workspace to judge. The other scans only show what changes together with it.
	Focus string
}

// Validate returns a problem that names the first thing that is wrong.
func (c *Case) Validate() error {
	switch {
	case len(c.Scans) == 0 && c.Plan == nil:
		return invalid("There is nothing to check. Send scans, a plan, or both.")
	case max(len(c.Scans), len(c.Base), len(c.Unchanged)) > MaxScans:
		return invalid("A check takes at most 10,000 scans. Check one folder at a time.")
	}
	if err := validateScans("scans", c.Scans); err != nil {
		return err
	}
	if err := validateScans("base", c.Base); err != nil || c.Plan == nil {
		return err
	}
	return c.Plan.Validate()
}

func invalid(format string, args ...any) error {
	return problem.New(problem.Invalid, scan.CodeInvalid, format, args...)
}

func validateScans(field string, scans []scan.Scan) error {
	seen := map[string]bool{}
	for i := range scans {
		s := &scans[i]
		if err := s.Validate(); err != nil {
			return invalid("In %s[%d]: %v", field, i, err)
		} else if seen[strings.ToLower(s.Workspace)] {
			return invalid("There are two scans of %s in %s. Send one for each workspace.", s.Workspace, field)
		}
		seen[strings.ToLower(s.Workspace)] = true
	}
	return nil
}

// oldCode gives, by name in lower case, the scan of each workspace's code before the change, where the case has that.
func (c *Case) oldCode() map[string]*scan.Scan {
	old, unchanged := map[string]*scan.Scan{}, c.unchanged()
	for i, s := range c.Base {
		old[strings.ToLower(s.Workspace)] = &c.Base[i]
	}
	for i, s := range c.Scans {
		if name := strings.ToLower(s.Workspace); unchanged[name] {
			old[name] = &c.Scans[i]
		}
	}
	return old
}

func (c *Case) unchanged() map[string]bool {
	names := make(map[string]bool, len(c.Unchanged))
	for _, name := range c.Unchanged {
		names[strings.ToLower(name)] = true
	}
	return names
}

// WithoutOldCode names the scanned workspaces whose old code has to come from what is recorded.
func (c *Case) WithoutOldCode() (names []string) {
	old := c.oldCode()
	for _, s := range c.Scans {
		if old[strings.ToLower(s.Workspace)] == nil {
			names = append(names, s.Workspace)
		}
	}
	return names
}

// MayTakeAway is false only where the verdict's TakesAway is sure to be. It needs no graph.
func (c *Case) MayTakeAway() bool {
	old := c.oldCode()
	return c.Plan != nil || slices.ContainsFunc(c.Scans, func(now scan.Scan) bool {
		was := old[strings.ToLower(now.Workspace)]
		return was == nil || newOffer(was, &now).takesAny() || !was.OutputsKnown() ||
			!slices.EqualFunc(was.Declares, now.Declares, func(a, b scan.Declared) bool {
				a.File, a.Line = b.File, b.Line
				return reflect.DeepEqual(a, b)
			})
	})
}
