package tfcode

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Changes tells, without evaluating anything, which root modules some changed files can bear on.
// A wrong yes costs a scan, and a wrong no would miss a break. It is safe for concurrent use.
type Changes struct {
	// code holds the changed code files and the folders that they are in.
	code map[string]bool
	// anyRoot says that a change could bear on every root, and data that a file has changed which only a function can read.
	anyRoot, data, deletes bool

	mu    sync.Mutex
	known map[string]bool
}

// Changes takes the paths that differ from an earlier version of the loader's files. deletes says that some of them are gone.
func (l *Loader) Changes(paths []string, deletes bool) *Changes {
	c := &Changes{code: map[string]bool{}, deletes: deletes, known: map[string]bool{}}
	for _, file := range paths {
		switch name := path.Base(file); {
		case IsCode(name):
			c.code[file], c.code[path.Dir(file)] = true, true
			// Links to a file are found by its blocks, so those to one that has none are not.
			_, err := l.resolve(".", file)
			c.anyRoot = c.anyRoot || err == nil && !slices.ContainsFunc(l.Folder(path.Dir(file)).Blocks, func(b *Block) bool { return b.TypeRange.Filename == file })
		case strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars"), name == ".terraformignore":
			// A workspace's variables can name a variable file anywhere.
			c.anyRoot = true
		default:
			// It may be what a link in a module leads to.
			c.code[file], c.data = true, true
		}
	}
	return c
}

// Touch reports whether the changes can alter the scan of a folder.
func (c *Changes) Touch(f *Folder) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.anyRoot || c.touch(f)
}

func (c *Changes) touch(f *Folder) bool {
	touched, asked := c.known[f.Dir]
	if asked {
		return touched
	}
	c.known[f.Dir] = false // A module may call itself.
	touched = c.code[f.Dir] || c.deletes && len(f.Faults) > 0
	for _, fault := range f.Faults {
		// The file may be a link to one that has changed.
		touched = touched || len(c.code) > 0 && fault.File != f.Dir
	}
	touched = touched || slices.ContainsFunc(f.Blocks, func(b *Block) bool {
		return c.code[b.TypeRange.Filename] || c.data && readsFiles(b) || b.Type == "module" && c.touchCall(f, b)
	})
	c.known[f.Dir] = touched
	return touched
}

func (c *Changes) touchCall(f *Folder, call *Block) bool {
	source := literalSource(call)
	if !isLocal(source) {
		// A source that has to be evaluated could be any folder.
		return source == "" && len(c.code) > 0
	}
	return c.touch(f.loader.Folder(path.Join(f.Dir, source)))
}

func readsFiles(b *Block) (found bool) {
	_ = hclsyntax.VisitAll(b.Body, func(n hclsyntax.Node) hcl.Diagnostics {
		if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && fileFunctions[functionName(call)] {
			found = true
		}
		return nil
	})
	return found
}
