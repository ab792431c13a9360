package tfedit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// The provider's types.
const (
	workspaceType = "tfe_workspace"
	settingsType  = "tfe_workspace_settings"
	lookupType    = "tfe_workspace_ids"
)

// The attributes that state sharing, on the provider's resources and by custom on modules.
const (
	globalFlag  = "global_remote_state"
	projectFlag = "project_remote_state"
	consumerIDs = "remote_state_consumer_ids"
)

func sharingAttributes() []string { return []string{globalFlag, projectFlag, consumerIDs} }

// kind is a way to declare a workspace. Of two declarations, the later kind decides its sharing.
type kind int

const (
	// kindLookup is a tfe_workspace_ids, and kindHandle a module call that gives a workspace's id and has no say in its sharing.
	kindLookup kind = iota
	kindHandle
	kindWorkspace
	kindCall
	kindSettings
)

// source is a file. Its text is loaded only for a patch.
type source struct{ path, text string }

func byPath(a, b *source) int { return cmp.Compare(a.path, b.path) }

// declaration is one instance of a block, for one workspace.
type declaration struct {
	*tfcode.Instance
	kind kind
	// workspace is a name or an id. It and organization are empty where they cannot be worked out.
	workspace, organization string
	file                    *source
	// instances holds every declaration that the block's text makes. open says that there may be more.
	instances *[]*declaration
	open      bool
	// settings is the tfe_workspace_settings that it is, or that its module holds.
	settings *declaration
	call
}

// call is what is known of the module behind a module block.
type call struct {
	source    string
	installed bool
	// known is set for a public module that is not installed.
	known *knownModule
	// accepts holds its sharing variables. defaults holds those whose default is known to be true, false, null or [], as that text.
	accepts  map[string]bool
	defaults map[string]string
	// idOutput is the output that its source shows to be the workspace's id. alone says that it makes no other workspace.
	idOutput string
	alone    bool
}

// node is the block's address in its module, and local the instance's.
func (d *declaration) node() string { return d.Block.Address }

func (d *declaration) local() string {
	if d.Module.Call == nil {
		return d.Address
	}
	return strings.TrimPrefix(d.Address, d.Module.Call.Address+".")
}

// first stands for the block, whichever instance is asked.
func (d *declaration) first() *declaration { return (*d.instances)[0] }

func (d *declaration) line() int { return d.Block.TypeRange.Start.Line }

func (d *declaration) slice(r hcl.Range) string { return d.file.text[r.Start.Byte:r.End.Byte] }

// span is the block with the rest of its last line, as a comment there lines up with those above it.
// whole is false if a comment that begins there may go on below.
func (d *declaration) span() (start, end int, whole bool) {
	r := d.Block.Range()
	rest, _, _ := strings.Cut(d.file.text[r.End.Byte:], "\n")
	if strings.HasPrefix(strings.TrimSpace(rest), "/*") {
		return r.Start.Byte, r.End.Byte, false
	}
	return r.Start.Byte, r.End.Byte + len(strings.TrimSuffix(rest, "\r")), true
}

func (d *declaration) text() string {
	start, end, _ := d.span()
	return d.file.text[start:end]
}

func (d *declaration) newline() string { return lineBreak(d.file.text, d.Block.TypeRange.Start.Byte) }

func (d *declaration) in(organization string) bool {
	return d.organization == "" || strings.EqualFold(d.organization, organization)
}

// fixed says why the block is never edited, if it is not.
func (d *declaration) fixed() string {
	switch {
	case d.Block.JSON:
		return "it is written in JSON, which Weir does not edit"
	case d.Block.Overridden:
		return "an override file changes this block"
	case slices.Contains(strings.Split(d.file.path, "/"), ".terraform"):
		return "it is inside an installed module that has no variables for sharing"
	}
	return ""
}

// expression returns an argument, or nil.
func (d *declaration) expression(name string) hclsyntax.Expression {
	if attr := d.Block.Body.Attributes[name]; attr != nil {
		return attr.Expr
	}
	return nil
}

// states reports whether an argument is there and not null.
func (d *declaration) states(name string) bool {
	if writtenList(d.expression(name)) != nil {
		return true
	}
	v, _ := d.Attr(name)
	return !v.IsNull()
}

func (d *declaration) statesSharing() bool { return slices.ContainsFunc(sharingAttributes(), d.states) }

// ignores reports whether the block's lifecycle ignores changes to an attribute.
func (d *declaration) ignores(name string) bool {
	for _, nested := range d.Block.Body.Blocks {
		if attr := nested.Body.Attributes["ignore_changes"]; nested.Type == "lifecycle" && attr != nil {
			if slices.ContainsFunc(attr.Expr.Variables(), func(t hcl.Traversal) bool { return t.RootName() == name || t.RootName() == "all" }) {
				return true
			}
		}
	}
	return false
}

// asText takes a result of the evaluator, and is empty unless that is a known string.
func asText(v cty.Value, _ string) string {
	if v.Type() == cty.String && v.IsKnown() && !v.IsNull() {
		return v.AsString()
	}
	return ""
}
