package tfcode

import (
	"cmp"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/scan"
)

// parsed is one file of code.
type parsed struct {
	name    string
	body    *hclsyntax.Body
	skimmed *skimmedFile
	fault   *scan.Unresolved
}

func (l *Loader) load(dir string) *Folder {
	entries, err := fs.ReadDir(l.files, dir)
	if err != nil {
		return unreadable(dir, "The folder cannot be read.")
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	f := &Folder{Dir: dir, loader: l, byAddress: map[string]*Block{}, locals: map[string]*hclsyntax.Attribute{}, providerSources: map[string]string{}}
	primary, overrides := f.sortOut(names)
	switch {
	case len(primary)+len(overrides) > 0:
	case len(f.marks) > 0:
		return unreadable(f.marks[0].file, f.marks[0].reason).at(dir)
	case l.absent.hides(dir):
		return unreadable(dir, "The folder "+errAbsent.Error()+".")
	default:
		return unreadable(dir, "The folder holds no .tf or .tofu file.")
	}
	for _, file := range l.absent.codeIn(dir) {
		f.Faults = append(f.Faults, fault("", startOf(file), "The file "+errAbsent.Error()+"."))
	}
	l.parseAll(dir, overrides, nil)
	l.parseAll(dir, primary, addressesIn(overrides))
	f.addFiles(primary, false)
	f.addFiles(overrides, true)
	return f
}

func (f *Folder) at(dir string) *Folder {
	f.Dir = dir
	return f
}

// sortOut takes note of what each of the folder's files is for, and returns those with code.
func (f *Folder) sortOut(names []string) (primary, overrides []*parsed) {
	var hasTF, hasTofu bool
	for _, name := range names {
		if m, isMark := markOf(f.Dir, name, names); isMark {
			f.marks = append(f.marks, m)
		}
		if varFileRank(name) > 0 {
			f.varFiles = append(f.varFiles, name)
		}
		if !IsCode(name) || isTofu(name) && f.loader.ignoresTofu {
			continue
		}
		hasTF, hasTofu = hasTF || !isTofu(name), hasTofu || isTofu(name)
		switch {
		case !f.loader.ignoresTofu && has(names, tofuTwin(name)):
			file, _ := f.loader.resolve(f.Dir, name)
			f.hidden = append(f.hidden, cmp.Or(file, path.Join(f.Dir, name)))
		case isOverride(name):
			overrides = append(overrides, &parsed{name: name})
		default:
			primary = append(primary, &parsed{name: name})
		}
	}
	f.hasBothKinds = hasTF && hasTofu
	slices.SortStableFunc(f.varFiles, func(a, b string) int { return cmp.Compare(varFileRank(a), varFileRank(b)) })
	return primary, overrides
}

// parseAll skims the files if the budget says so, unless overridden is nil.
func (l *Loader) parseAll(dir string, files []*parsed, overridden map[string]bool) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	if l.budget != nil { // In order, so that the budget always ends at the same file.
		group.SetLimit(1)
	}
	for _, p := range files {
		group.Go(func() error {
			file, src, u := l.source(dir, p.name)
			switch {
			case u != nil:
				p.fault = u
			case l.budget != nil && l.budget.Skim && overridden != nil && !strings.HasSuffix(p.name, ".json"):
				l.skim(p, file, src, overridden)
			default:
				p.body, p.fault = l.parseSource(file, strings.HasSuffix(p.name, ".json"), src, fileBlocks)
			}
			return nil
		})
	}
	_ = group.Wait()
}

func addressesIn(files []*parsed) map[string]bool {
	addresses := map[string]bool{}
	for _, p := range files {
		if p.fault == nil {
			for _, b := range p.body.Blocks {
				addresses[addressOf(b)] = true
			}
		}
	}
	return addresses
}

func (f *Folder) addFiles(files []*parsed, override bool) {
	for _, p := range files {
		if p.fault != nil {
			f.Faults = append(f.Faults, *p.fault)
			continue
		}
		f.add(p.body.Blocks, strings.HasSuffix(p.name, ".json"), override)
		if p.skimmed == nil {
			continue
		}
		if f.aside == nil {
			f.aside = &setAside{parsed: map[*span]*Block{}}
		}
		f.aside.files = append(f.aside.files, p.skimmed)
	}
}

// source reads a file, and words any error as a reason why the scan is incomplete.
func (l *Loader) source(dir, name string) (string, []byte, *scan.Unresolved) {
	file, src, err := l.read(dir, name)
	if err != nil {
		return "", nil, new(fault("", startOf(path.Join(dir, name)), "The file "+err.Error()+"."))
	}
	return file, src, nil
}

// parseSource is parseFile within the budget.
func (l *Loader) parseSource(file string, isJSON bool, src []byte, blocks jsonBlocks) (*hclsyntax.Body, *scan.Unresolved) {
	if !l.admit(src) {
		return nil, new(fault("", startOf(file), reasonTooMuch))
	}
	return parseFile(file, isJSON, src, blocks)
}

// varFileRank orders the variable files that Terraform loads by itself. It is 0 for any other name.
func varFileRank(name string) int {
	name = strings.TrimSuffix(name, ".json")
	switch {
	case name == "terraform.tfvars":
		return 1
	case strings.HasSuffix(name, ".auto.tfvars"):
		return 2
	}
	return 0
}
