package tfcode

import (
	"cmp"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/scan"
)

// Loader parses the folders of one checkout, each once. It is safe for concurrent use.
type Loader struct {
	files fs.FS

	mu      sync.Mutex
	folders map[string]func() *Folder
	// called holds the folders that some code calls as a module.
	called map[string]bool
}

// NewLoader reads from files, whose root is the checkout's. Symbolic links are followed if it is an fs.ReadLinkFS.
func NewLoader(files fs.FS) *Loader {
	return &Loader{files: files, folders: map[string]func() *Folder{}, called: map[string]bool{}}
}

// Folder is the parsed code of one module. It is shared: never change one.
type Folder struct {
	// Dir has no symbolic links in it.
	Dir string
	// Blocks is in the order of the files, with override files merged in. A check's data block is listed too.
	Blocks []*Block
	// Faults names the files that could not be read or parsed. Their blocks are missing.
	Faults []scan.Unresolved

	byAddress map[string]*Block
	locals    map[string]*hclsyntax.Attribute
	varFiles  []string
}

// Folder returns the code in dir.
func (l *Loader) Folder(dir string) *Folder {
	resolved, err := l.resolve(".", dir)
	if err != nil {
		return unreadable(dir, "The folder "+err.Error()+".")
	}
	return l.folder(resolved, false)
}

func unreadable(dir, reason string) *Folder {
	u := scan.Unresolved{Reason: reason}
	if fs.ValidPath(dir) {
		u.File = clip(dir)
	}
	return &Folder{Dir: dir, Faults: []scan.Unresolved{u}}
}

func (l *Loader) folder(dir string, called bool) *Folder {
	l.mu.Lock()
	load, ok := l.folders[dir]
	if !ok {
		load = sync.OnceValue(func() *Folder { return l.load(dir) })
		l.folders[dir] = load
	}
	if called {
		l.called[dir] = true
	}
	l.mu.Unlock()
	return load()
}

// Forget frees a folder whose workspaces are done, and the modules installed in it, unless other code calls it.
func (l *Loader) Forget(f *Folder) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.called[f.Dir] {
		delete(l.folders, f.Dir)
	}
	installed := path.Join(f.Dir, ".terraform") + "/"
	for dir := range l.folders {
		if strings.HasPrefix(dir, installed) {
			delete(l.folders, dir)
		}
	}
}

type parsed struct {
	name  string
	body  *hclsyntax.Body
	fault *scan.Unresolved
}

func (l *Loader) load(dir string) *Folder {
	entries, err := fs.ReadDir(l.files, dir)
	if err != nil {
		return unreadable(dir, "The folder cannot be read.")
	}
	f := &Folder{Dir: dir, byAddress: map[string]*Block{}, locals: map[string]*hclsyntax.Attribute{}}
	var files []*parsed
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, e := range entries {
		switch name := e.Name(); {
		case e.IsDir():
		case IsCode(name):
			p := &parsed{name: name}
			files = append(files, p)
			group.Go(func() error {
				p.body, p.fault = l.parse(dir, name, fileBlocks)
				return nil
			})
		case varFileRank(name) > 0:
			f.varFiles = append(f.varFiles, name)
		}
	}
	_ = group.Wait()
	if len(files) == 0 {
		return unreadable(dir, "The folder holds no .tf or .tf.json file.")
	}
	slices.SortStableFunc(f.varFiles, func(a, b string) int { return cmp.Compare(varFileRank(a), varFileRank(b)) })
	for _, override := range []bool{false, true} {
		for _, p := range files {
			switch {
			case isOverride(p.name) != override:
			case p.fault != nil:
				f.Faults = append(f.Faults, *p.fault)
			default:
				f.add(p.body.Blocks, strings.HasSuffix(p.name, ".json"), override)
			}
		}
	}
	return f
}

func (l *Loader) parse(dir, name string, blocks jsonBlocks) (*hclsyntax.Body, *scan.Unresolved) {
	file, src, err := l.read(dir, name)
	if err != nil {
		return nil, new(fault("", startOf(path.Join(dir, name)), "The file "+err.Error()+"."))
	}
	return parseFile(file, strings.HasSuffix(name, ".json"), src, blocks)
}

// varFileRank orders the variable files that Terraform loads by itself. It is 0 for any other name.
func varFileRank(name string) int {
	switch name = strings.TrimSuffix(name, ".json"); {
	case name == "terraform.tfvars":
		return 1
	case strings.HasSuffix(name, ".auto.tfvars"):
		return 2
	}
	return 0
}
