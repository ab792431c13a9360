package tfcode

import (
	"path"
	"regexp"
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
	// variables says that a variable file has changed, which any workspace may name.
	variables bool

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
			c.anyRoot = c.anyRoot || err == nil && !slices.Contains(l.Folder(path.Dir(file)).filesWithBlocks(), file)
		case BearsOnVariables(name):
			c.variables = true
		default:
			// It may be what a link in a module leads to.
			c.code[file], c.data = true, true
		}
	}
	return c
}

// BearsOnVariables reports whether a file holds values of variables, or decides which such files a run is given.
func BearsOnVariables(file string) bool {
	return strings.HasSuffix(strings.TrimSuffix(file, ".json"), ".tfvars") || path.Base(file) == ".terraformignore"
}

// Touch reports whether the changes can alter the scan of a folder.
func (c *Changes) Touch(f *Folder) bool { return c.variables || c.TouchCode(f) }

// TouchCode is Touch without the changes that can only alter the values of variables.
func (c *Changes) TouchCode(f *Folder) bool {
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
	touched = touched || slices.ContainsFunc(f.filesWithBlocks(), func(file string) bool { return c.code[file] })
	touched = touched || c.data && f.aside != nil && slices.ContainsFunc(f.aside.files, func(file *skimmedFile) bool { return fileCall.Match(file.src) })
	touched = touched || slices.ContainsFunc(f.Blocks, func(b *Block) bool { return c.data && readsFiles(b) || b.Type == "module" && c.touchCall(f, b) })
	c.known[f.Dir] = touched
	return touched
}

// fileCall stands in for readsFiles in code that was only skimmed. Each function that reads a file has that word in its name.
var fileCall = regexp.MustCompile(`file\w*\s*\(`)

// filesWithBlocks lists the files that the folder's blocks are in, with links followed.
func (f *Folder) filesWithBlocks() (files []string) {
	for _, b := range f.Blocks {
		files = append(files, b.TypeRange.Filename)
	}
	if f.aside != nil {
		for _, file := range f.aside.files {
			if len(file.aside) > 0 {
				files = append(files, file.name)
			}
		}
	}
	return files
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
