package scan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// BlockKind is a way for code to declare a workspace.
type BlockKind string

// The kinds of block.
const (
	// WorkspaceBlock is a tfe_workspace. Destroying it deletes the workspace.
	WorkspaceBlock BlockKind = "workspace"
	// SettingsBlock is a tfe_workspace_settings. Destroying it leaves the workspace with explicit sharing and no consumers.
	SettingsBlock BlockKind = "settings"
	// ModuleBlock is a call of a module that is not installed, whose arguments stand for the blocks inside.
	ModuleBlock BlockKind = "module"
)

// The parts of a declaration that may be unknown.
const (
	// UnknownInstances says that count or for_each is unknown, so that one declaration stands for any number.
	UnknownInstances = "instances"
	UnknownName      = "name"
	UnknownSharing   = "sharing"
	// UnknownConsumers says that the list may hold more than Consumers.
	UnknownConsumers = "consumers"
)

// Declared is one instance of a block that makes a workspace or states its sharing. A workspace that has both a
// tfe_workspace and a tfe_workspace_settings has one for each.
type Declared struct {
	Kind BlockKind `json:"kind"`
	// Address is complete, as in module.net.tfe_workspace.this["qa"].
	Address string `json:"address"`
	// File and Line are those of the block or, inside a module, of the root module's call.
	File string `json:"file" required:"false"`
	Line int    `json:"line" required:"false"`
	// Name is the workspace's name, or its id where the code gives only that. It is empty if it is unknown.
	Name string `json:"name" required:"false"`
	// Repository, Branch and WorkingDirectory are empty where they are left out or unknown. The folder has no slash at either end.
	Repository       string `json:"repository,omitempty"`
	Branch           string `json:"branch,omitempty"`
	WorkingDirectory string `json:"working_directory,omitempty"`
	// Project is the id or the name of its project, or else the reference that gives it. Like ExecutionMode, it is empty if it is left out or unknown.
	Project       string `json:"project,omitempty"`
	ExecutionMode string `json:"execution_mode,omitempty"`
	// Sharing is global, project or explicit. It is empty where the block states neither flag, or it is unknown.
	Sharing string `json:"sharing,omitempty"`
	// StatesList says that the block owns the consumer list, so that an apply removes whoever is not in Consumers.
	// A tfe_workspace_settings does so even with no list, unless it ignores changes to it.
	StatesList bool `json:"states_list" required:"false"`
	// Consumers holds names, or ids where the code gives only those.
	Consumers []string `json:"consumers" required:"false"`
	// Imported says that an import block names it, so that its first apply is not a create.
	Imported bool `json:"imported,omitempty"`
	// Unknown lists the parts that could not be worked out, and Reason says why of the first.
	Unknown []string `json:"unknown,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	// Digest is set with Unknown. It changes when the expressions behind those parts do.
	Digest string `json:"digest,omitempty"`
}

// Knows reports whether a part, such as UnknownName, was worked out.
func (d *Declared) Knows(part string) bool { return !slices.Contains(d.Unknown, part) }

// Move is a moved block. Its addresses are complete, and may name a module or a block with all its instances.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// MovedTo returns the address that an object of earlier code has in this code, after all its moved blocks.
func (s *Scan) MovedTo(address string) string {
	for range s.Moved {
		i := slices.IndexFunc(s.Moved, func(m Move) bool { return m.covers(address) })
		if i < 0 {
			break
		}
		address = s.Moved[i].To + address[len(s.Moved[i].From):]
	}
	return address
}

func (m Move) covers(address string) bool {
	rest, found := strings.CutPrefix(address, m.From)
	if !found || rest == "" {
		return found
	}
	// A move that names an instance on either side is of that one instance, and not of all that the block makes.
	ofInstance := strings.HasSuffix(m.From, "]") || strings.HasSuffix(m.To, "]")
	return rest[0] == '.' && !within(address, m.To) || rest[0] == '[' && !ofInstance
}

// Forgets reports whether a removed block with destroy = false covers an address, so that the object stays upstream.
func (s *Scan) Forgets(address string) bool {
	block := WithoutKeys(address)
	return slices.ContainsFunc(s.Forgotten, func(from string) bool { return within(block, from) })
}

func within(address, outer string) bool {
	return address == outer || strings.HasPrefix(address, outer+".")
}

// WithoutKeys turns the address of an instance into that of its block.
func WithoutKeys(address string) string { return instanceKey.ReplaceAllString(address, "") }

var instanceKey = regexp.MustCompile(`\[("(\\.|[^"\\])*"|\d+)\]`)

// MaxConsumers bounds the consumers of all a scan's declarations together.
const MaxConsumers = 100_000

func (s *Scan) normalizeDeclarations() {
	slices.SortStableFunc(s.Declares, func(a, b Declared) int { return strings.Compare(a.Address, b.Address) })
	if len(s.Untaken) > 0 {
		s.Untaken = tidy(s.Untaken, func(a, b Untaken) int {
			return cmp.Or(cmp.Compare(a.Workspace, b.Workspace), cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Organization, b.Organization))
		})
	}
}

func (s *Scan) validateDeclarations(c *checker) {
	consumers := 0
	each(c, "declares", s.Declares, func(d Declared) {
		c.want(d.Kind == WorkspaceBlock || d.Kind == SettingsBlock || d.Kind == ModuleBlock, "kind", "must be workspace, settings or module")
		c.text(d.Address, "address")
		c.position(d.File, d.Line)
		c.want(d.Name == "" || IsName(d.Name), "name", "must be empty or a workspace's name")
		c.text(d.Repository, "repository")
		c.text(d.Branch, "branch")
		c.text(d.Project, "project")
		c.text(d.ExecutionMode, "execution_mode")
		c.text(d.WorkingDirectory, "working_directory")
		c.want(slices.Contains([]string{"", "global", "project", "explicit"}, d.Sharing), "sharing", "must be empty, global, project or explicit")
		consumers += len(d.Consumers)
		c.want(consumers <= MaxConsumers, "consumers", "takes the scan past 100,000 consumers")
		c.want(!slices.ContainsFunc(d.Consumers, func(name string) bool { return !IsName(name) }), "consumers", "must be names or ids of workspaces")
		c.text(strings.Join(d.Unknown, " "), "unknown")
		c.text(d.Reason, "reason")
		c.text(d.Digest, "digest")
	})
	each(c, "moved", s.Moved, func(m Move) {
		c.want(m.From != "" && IsText(m.From), "from", "must be an address")
		c.want(m.To != "" && IsText(m.To), "to", "must be an address")
	})
	c.want(len(s.Forgotten) <= MaxItems && !slices.ContainsFunc(s.Forgotten, func(address string) bool { return !IsText(address) }),
		"forgotten", "must be at most 10,000 addresses")
	each(c, "untaken", s.Untaken, func(u Untaken) {
		c.name(u.Workspace, "workspace")
		c.want(u.Organization == "" || IsName(u.Organization), "organization", "must be empty or an organization's name")
		c.position(u.File, u.Line)
	})
}
