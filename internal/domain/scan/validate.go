package scan

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/internal/domain/problem"
)

// The limits of one scan.
const (
	// MaxItems bounds each of its lists.
	MaxItems = 10_000
	// MaxUses bounds the uses of all its reads together.
	MaxUses = 50_000
	// MaxName is the length in bytes of a name, and MaxText that of a path, an address or a reason.
	MaxName = 255
	MaxText = 1024
	MaxLine = 10_000_000
)

// CodeInvalid is the code of the problem that Validate returns.
const CodeInvalid = "invalid_scan"

var (
	namePattern   = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)
	hostPattern   = regexp.MustCompile(`^([\pL\pN_.-]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?$`)
	commitPattern = regexp.MustCompile(`^[0-9A-Fa-f]{7,64}$`)
)

// IsName reports whether a workspace or an organization can have this name.
func IsName(s string) bool { return len(s) <= MaxName && namePattern.MatchString(s) }

// IsHost reports whether s is a host and perhaps a port. Anything more could hold a password.
func IsHost(s string) bool { return len(s) <= MaxName && hostPattern.MatchString(s) }

// IsText reports whether s is one line of UTF-8 that fits a scan.
func IsText(s string) bool {
	return len(s) <= MaxText && utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

// Validate returns a problem that names the first field that is wrong. It never quotes the field.
func (s *Scan) Validate() error {
	var c checker
	c.name(s.Workspace, "workspace")
	c.text(s.Repository, "repository")
	c.want(s.RepositoryHost == "" || IsHost(s.RepositoryHost), "repository_host", "must be a host name, such as github.com")
	c.want(s.Commit == nil || commitPattern.MatchString(*s.Commit), "commit", "must be null or 7 to 64 hexadecimal digits")
	c.want(!s.Complete || len(s.Unresolved) == 0, "complete", "must be false while anything is unresolved")
	c.checkout(s.Checkout)
	uses := 0
	each(&c, "reads", s.Reads, func(r Read) {
		c.want(r.Kind == RemoteState || r.Kind == TFEOutputs, "kind", "must be remote_state or tfe_outputs")
		c.want(r.Host == nil || IsHost(*r.Host), "host", "must be null or a host name, such as app.terraform.io")
		c.name(r.Organization, "organization")
		c.name(r.Workspace, "workspace")
		c.want(r.Address != "", "address", "is missing")
		c.text(r.Address, "address")
		c.position(r.File, r.Line)
		uses += len(r.Uses)
		c.want(uses <= MaxUses, "uses", "takes the scan past 50,000 uses")
		each(&c, "uses", r.Uses, func(u Use) {
			c.output(u.Output, "output")
			c.want(u.Key == "" || IsName(u.Key), "key", "must be empty or a name")
			c.position(u.File, u.Line)
		})
	})
	each(&c, "outputs", s.Outputs, func(o Output) {
		c.output(o.Name, "name")
		c.text(o.Keys, "keys")
		c.position(o.File, o.Line)
	})
	checkUnresolved := func(u Unresolved) {
		c.text(u.Address, "address")
		c.want(u.Reason != "", "reason", "is missing")
		c.text(u.Reason, "reason")
		c.text(u.Source, "source")
		c.position(u.File, u.Line)
	}
	each(&c, "unresolved", s.Unresolved, checkUnresolved)
	each(&c, "cleared", s.Cleared, checkUnresolved)
	each(&c, "owns", s.Owns, func(o Owned) {
		c.name(o.Workspace, "workspace")
		c.text(o.Address, "address")
		c.position(o.File, o.Line)
	})
	types := strings.Fields(string(s.Types))
	c.want(len(types) <= MaxTypes && !slices.ContainsFunc(types, func(name string) bool { return !IsType(name) }), "types", "must be at most 1,000 resource types, with spaces between")
	s.validateDeclarations(&c)
	if c.fault != "" {
		return problem.New(problem.Invalid, CodeInvalid, "The scan's %s.", c.fault)
	}
	return nil
}

// checker keeps the first fault.
type checker struct{ fault string }

func each[T any](c *checker, field string, items []T, check func(T)) {
	c.want(len(items) <= MaxItems, field, "has more than 10,000 entries")
	for i := 0; i < len(items) && c.fault == ""; i++ {
		check(items[i])
		if c.fault != "" {
			c.fault = fmt.Sprintf("%s[%d].%s", field, i, c.fault)
		}
	}
}

func (c *checker) want(ok bool, field, rule string) {
	if !ok && c.fault == "" {
		c.fault = field + " " + rule
	}
}

func (c *checker) name(s, field string) {
	c.want(IsName(s), field, "must be a name of 1 to 255 letters, digits, dots, dashes and underscores")
}

func (c *checker) output(s, field string) {
	c.want(s != "" && len(s) <= MaxName && IsText(s), field, "must be an output's name of 1 to 255 bytes")
}

func (c *checker) text(s, field string) {
	c.want(IsText(s), field, "must be one line of at most 1,024 bytes")
}

func (c *checker) position(file string, line int) {
	c.text(file, "file")
	c.want(file == "" || fs.ValidPath(file), "file", "must be a path inside the checkout, such as modules/db/main.tf")
	c.want(line >= 0 && line <= MaxLine, "line", "must be between 0 and 10,000,000")
}
