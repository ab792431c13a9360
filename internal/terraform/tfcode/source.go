package tfcode

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// node is a place in the tree of module calls. All instances of a call share one.
type node struct {
	// folder is nil where the code cannot be found. Then why says so.
	folder *Folder
	why    string
	// trusted says that code which cannot be found here is declared to read nothing.
	trusted bool

	// source is set for an outside module that is not installed.
	source string

	parent   *node
	call     *Block
	scope    *Module
	key      string
	depth    int
	children map[*Block]*node
	mayRead  carrying
}

func (r *run) child(parent *node, call *Block) *node {
	if call.Type != "module" {
		return &node{why: "The block is not a module call."}
	}
	if n := parent.children[call]; n != nil {
		return n
	}
	n := &node{parent: parent, call: call, key: strings.TrimPrefix(parent.key+"."+call.Labels[0], "."), depth: parent.depth + 1, trusted: parent.trusted}
	if parent.children == nil {
		parent.children = map[*Block]*node{}
	}
	parent.children[call] = n
	dir := r.locate(n)
	for above := parent; above != nil && n.why == ""; above = above.parent {
		if above.folder.Dir == dir {
			n.why = "The module calls itself, directly or through others."
		}
	}
	if n.why == "" {
		n.folder = r.loader.folder(dir, true)
		r.note(n.folder)
	}
	return n
}

// locate returns the folder of a call's code, or sets why.
func (r *run) locate(n *node) (dir string) {
	source, why := r.setting(n.parent, n.call, "source")
	source = strings.ReplaceAll(source, `\`, "/")
	switch {
	case !r.spend(100):
		n.why = "The module was not read, as " + r.stopped + "."
	case n.depth > MaxModuleDepth:
		n.why = "Modules are nested more than 32 deep."
	case source == "":
		n.why = cmp.Or(why, "The module has no source.")
	case isLocal(source):
		dir, err := r.loader.resolve(n.parent.folder.Dir, path.Clean(source))
		if err != nil {
			n.why, n.trusted = "The module's folder "+err.Error()+".", n.trusted || r.trusts(source)
		}
		return dir
	default:
		n.trusted = n.trusted || r.trusts(source)
		return r.locateInstalled(n, source)
	}
	return ""
}

func (r *run) locateInstalled(n *node, source string) string {
	versions, why := r.setting(n.parent, n.call, "version")
	dir, stale := r.installedAt(n.key, source, versions)
	// A source that is worked out from variables is a value, and a scan holds none.
	shown, name := "(from variables)", "The module"
	if literalSource(n.call) != "" {
		shown = clip(publicSource(source))
		name += " " + shown
	}
	switch {
	case stale:
		n.why = name + " is installed from another source or version than the code asks for. Run terraform get -update."
	case dir == "":
		n.why, n.source = name+" is not installed. Run terraform get, or pass --trust-module if it reads no workspace.", shown
	default:
		n.why = why
	}
	return dir
}

func isLocal(source string) bool {
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

func literalSource(call *Block) string {
	return strings.ReplaceAll(constantText(call.Body, "source"), `\`, "/")
}

// setting evaluates a call's source or version, which since Terraform 1.15 and OpenTofu 1.8 may use variables and locals.
func (r *run) setting(parent *node, call *Block, name string) (text, why string) {
	a := call.Body.Attributes[name]
	if a == nil || literal(a.Expr).IsKnown() {
		return constantText(call.Body, name), ""
	}
	v := r.eval(a.Expr, r.scopeOf(parent).env)
	if text, known := v.text(); known || v.isNull() {
		return text, ""
	}
	return "", "The module's " + name + " cannot be worked out: " + unusable(v, a.Expr.Range()).why + "."
}

// scopeOf stands for all instances of a module. A source is the same in each, as it cannot depend on count or each.
func (r *run) scopeOf(n *node) *Module {
	if n.parent == nil {
		return r.root
	}
	if n.scope == nil {
		caller := r.scopeOf(n.parent)
		n.scope = newModule(r, n, &Instance{Module: caller, Block: n.call, Address: caller.addressOf(n.call), env: caller.env})
	}
	return n.scope
}

func (r *run) trusts(source string) bool {
	return slices.ContainsFunc(r.TrustModules, func(glob string) bool {
		pattern := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(glob))
		matched, _ := regexp.MatchString("(?i)^"+pattern+"$", source)
		return matched
	})
}

// mayRead reports whether a module, or one that it calls, declares a read, asks for access, or could hide either.
func (r *run) mayRead(n *node) bool {
	if n.folder == nil {
		return !n.trusted
	}
	if n.mayRead == unasked {
		n.mayRead = answer(len(n.folder.Faults) > 0 || slices.ContainsFunc(n.folder.Blocks, func(b *Block) bool {
			return readKind(b) != "" || isGrant(b) || b.Type == "module" && r.mayRead(r.child(n, b))
		}))
	}
	return n.mayRead == yes
}
