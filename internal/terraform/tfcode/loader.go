package tfcode

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/scan"
)

// Loader parses the folders of one checkout, each once. It is safe for concurrent use.
type Loader struct {
	files  fs.FS
	budget *Budget
	absent Absent
	// ignoresTofu makes it load what Terraform would, and not what OpenTofu would.
	ignoresTofu bool

	mu      sync.Mutex
	folders map[string]func() *Folder
	// called holds the folders that some code calls as a module.
	called map[string]bool
	// terraform is a second Loader of the same files that skips .tofu files. It is made when first needed.
	terraform *Loader
}

// NewLoader reads from files, whose root is the checkout's. Symbolic links are followed if it is an fs.ReadLinkFS.
func NewLoader(files fs.FS) *Loader {
	return &Loader{files: files, folders: map[string]func() *Folder{}, called: map[string]bool{}}
}

// Within gives a new Loader a budget.
func (l *Loader) Within(b *Budget) *Loader {
	l.budget = b
	return l
}

// Lacking tells a new Loader what its files lack.
func (l *Loader) Lacking(absent Absent) *Loader {
	l.absent = absent
	return l
}

// Folder is the parsed code of one module. It is shared: never change one.
type Folder struct {
	// Dir has no symbolic links in it.
	Dir string
	// Blocks is in the order of the files, with override files merged in. A check's data block is listed too.
	Blocks []*Block
	// Faults names the files that could not be read or parsed. Their blocks are missing.
	Faults []scan.Unresolved

	loader    *Loader
	byAddress map[string]*Block
	locals    map[string]*hclsyntax.Attribute
	varFiles  []string
	providers []*Block
	// providerSources holds the entries of required_providers, by their local names.
	providerSources map[string]string
	// aside is nil unless the folder was skimmed.
	aside *setAside
	marks []mark
	// hasBothKinds says that the folder has .tf and .tofu files. hidden lists the .tf files that OpenTofu skips for a .tofu file of the same name.
	hasBothKinds bool
	hidden       []string
}

// NoCode gives the reason if not one file of the folder could be read, and otherwise nil.
func (f *Folder) NoCode() *scan.Unresolved {
	if len(f.Blocks) == 0 && f.aside == nil && len(f.Faults) > 0 {
		return &f.Faults[0]
	}
	return nil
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
