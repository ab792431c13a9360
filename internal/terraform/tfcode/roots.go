package tfcode

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// MaxEntries bounds the files and folders that are looked through for code.
const MaxEntries = 1_000_000

// CodeFolders lists, sorted, the folders in dir that hold code or cannot be read. It passes over hidden ones and node_modules.
func (l *Loader) CodeFolders(ctx context.Context, dir string) ([]string, error) {
	var dirs []string
	entries := 0
	err := fs.WalkDir(l.files, dir, func(file string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case entries > MaxEntries:
			return errors.New("the folder holds more than 1,000,000 files: name one further down")
		case err != nil: // Its Folder then says so.
			dirs = append(dirs, file)
		case entry.IsDir() && file != dir && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && IsCode(entry.Name()):
			dirs = append(dirs, path.Dir(file))
		}
		return ctx.Err()
	})
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}

// Roots tells root modules from the modules that they call, once it has been shown every folder.
// It keeps no Folder, so each can be forgotten as soon as it is done.
type Roots struct{ called, withBackend map[string]bool }

// NewRoots returns a Roots that has seen no folder. It is for one goroutine at a time.
func NewRoots() *Roots { return &Roots{called: map[string]bool{}, withBackend: map[string]bool{}} }

// Add takes note of a folder, and of those that it calls by a path.
func (r *Roots) Add(f *Folder) {
	r.withBackend[f.Dir] = f.Backend() != nil
	for _, b := range f.Blocks {
		if b.Type == "module" && isLocal(literalSource(b)) {
			if dir, err := f.loader.resolve(f.Dir, path.Clean(literalSource(b))); err == nil {
				r.called[dir] = true
			}
		}
	}
}

// Has reports whether the Folder with this Dir is a root module: it has a backend, or no other calls it.
func (r *Roots) Has(dir string) bool { return r.withBackend[dir] || !r.called[dir] }
