package tfcode

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/go-version"
)

// node is a place in the tree of module calls. All instances of a call share one.
type node struct {
	// folder is nil where the code cannot be found. Then why says so.
	folder *Folder
	why    string
	// trusted says that code which cannot be found here is declared to read nothing.
	trusted bool

	parent   *node
	key      string
	depth    int
	children map[*Block]*node
	mayRead  carrying
}

// installed is an entry of the list that terraform init keeps.
type installed struct{ Key, Source, Version, Dir string }

func (r *run) child(parent *node, call *Block) *node {
	if call.Type != "module" {
		return &node{why: "The block is not a module call."}
	}
	if n := parent.children[call]; n != nil {
		return n
	}
	n := &node{parent: parent, key: strings.TrimPrefix(parent.key+"."+call.Labels[0], "."), depth: parent.depth + 1, trusted: parent.trusted}
	if parent.children == nil {
		parent.children = map[*Block]*node{}
	}
	parent.children[call] = n
	source := sourceOf(call)
	var dir string
	var err error
	switch {
	case !r.spend(100):
		n.why = "The module was not read, as " + r.stopped + "."
	case n.depth > MaxModuleDepth:
		n.why = "Modules are nested more than 32 deep."
	case source == "":
		n.why = "The module's source is missing, or is not a plain string."
	case isLocal(source):
		if dir, err = r.loader.resolve(parent.folder.Dir, path.Clean(source)); err != nil {
			n.why, n.trusted = "The module's folder "+err.Error()+".", n.trusted || r.trusts(source)
		}
	default:
		n.trusted = n.trusted || r.trusts(source)
		dir, n.why = r.installedAt(n.key, source, constantText(call.Body, "version"))
	}
	for above := parent; above != nil && n.why == ""; above = above.parent {
		if above.folder.Dir == dir {
			n.why = "The module calls itself, directly or through others."
		}
	}
	if n.why == "" {
		n.folder = r.loader.folder(dir, true)
	}
	return n
}

func isLocal(source string) bool {
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

func sourceOf(call *Block) string {
	return strings.ReplaceAll(constantText(call.Body, "source"), `\`, "/")
}

// LocalCalls lists the folders that this one calls as modules by a path.
func (f *Folder) LocalCalls() (dirs []string) {
	for _, b := range f.Blocks {
		if b.Type == "module" && isLocal(sourceOf(b)) {
			dirs = append(dirs, path.Join(f.Dir, sourceOf(b)))
		}
	}
	return dirs
}

func (r *run) trusts(source string) bool {
	return slices.ContainsFunc(r.TrustModules, func(glob string) bool {
		pattern := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(glob))
		matched, _ := regexp.MatchString("(?i)^"+pattern+"$", source)
		return matched
	})
}

func (r *run) installedAt(key, source, versions string) (dir, why string) {
	if r.manifest == nil {
		r.manifest = map[string]installed{}
		var list struct{ Modules []installed }
		if _, content, err := r.loader.read(r.Dir, ".terraform/modules/modules.json"); err == nil && json.Unmarshal(content, &list) == nil {
			for _, m := range list.Modules {
				r.manifest[m.Key] = m
			}
		}
	}
	m, listed := r.manifest[key]
	dir, err := r.loader.resolve(r.Dir, strings.ReplaceAll(m.Dir, `\`, "/"))
	switch {
	case !listed || m.Dir == "" || err != nil:
		return "", "The module is not installed. Run terraform get, or pass --trust-module if it reads no workspace."
	case !m.satisfies(source, versions):
		return "", "The installed module has another source or version than the code asks for. Run terraform get -update."
	}
	return dir, ""
}

// satisfies reports whether this is the module that a call asks for. Terraform lists a source in a longer form,
// with a scheme or a registry's host added, so only its words are compared.
func (m installed) satisfies(source, versions string) bool {
	words := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	spare := map[string]int{}
	for _, w := range words(m.Source) {
		spare[w]++
	}
	for _, w := range words(source) {
		if spare[w]--; spare[w] < 0 {
			return false
		}
	}
	wanted, err := version.NewConstraint(versions)
	if err != nil {
		return versions == ""
	}
	v, err := version.NewVersion(m.Version)
	return err == nil && wanted.Check(v)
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
