package tfcode

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// fileSet is fileset. Terraform joins the folder and the pattern before it looks, so the folder may be a pattern too.
func (r *run) fileSet(folder string, pattern *value, at hcl.Range) *value {
	glob, ok := pattern.text()
	if !ok {
		return unusable(pattern, at)
	}
	fixed, glob := doublestar.SplitPattern(path.Join(folder, glob))
	if !doublestar.ValidatePattern(glob) {
		return unknownValue("it depends on a fileset whose pattern is not valid")
	}
	dir, err := r.loader.resolve(r.Dir, fixed)
	var found []string
	switch {
	case !r.spend(32 + len(folder)):
		return unknownValue(r.stopped)
	case strings.HasPrefix(folder, "~"):
		err = errOutside
	case errors.Is(err, errMissing):
		err = nil
	case err == nil:
		found, err = r.glob(dir, glob)
	}
	if err != nil {
		return unknownValue("it depends on a fileset whose folder " + err.Error())
	} else if len(found) == 0 {
		return plainValue(cty.SetValEmpty(cty.String), "")
	}
	names := make([]cty.Value, len(found))
	for i, name := range found {
		relative, err := filepath.Rel(path.Clean(folder), path.Join(fixed, name))
		if err != nil {
			return failure(at)
		}
		names[i] = cty.StringVal(filepath.ToSlash(relative))
	}
	return plainValue(cty.SetVal(names), "")
}

var (
	errLinkedFolder = errors.New("holds a link to a folder")
	errPattern      = errors.New("is searched with too many alternatives, or with .. after a wildcard")
)

// glob lists the files in dir that match, as paths from it.
func (r *run) glob(dir, glob string) (names []string, err error) {
	if !fs.ValidPath(glob) || strings.Count(glob, "{")+strings.Count(glob, "**") > 6 {
		return nil, errPattern
	}
	mayHoldMatches := func(name string) bool {
		return strings.Contains(glob, "**") || strings.Count(name, "/") < strings.Count(glob, "/")
	}
	if r.loader.absent.covers(dir) {
		return nil, errAbsent
	}
	for _, file := range r.loader.absent.below(dir) {
		name := strings.TrimPrefix(file, dir+"/")
		info, _ := fs.Lstat(r.loader.files, file) // A submodule is there, as an empty folder.
		if !r.spend(1) || doublestar.MatchUnvalidated(glob, name) || (info != nil && info.IsDir() || path.Ext(name) == "") && mayHoldMatches(name) {
			return nil, errAbsent
		}
	}
	err = fs.WalkDir(r.loader.files, dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !r.spend(8+len(glob)) {
			return errRead
		} else if file == dir {
			return nil
		}
		name := strings.TrimPrefix(file, dir+"/")
		deeper, matches, mode := mayHoldMatches(name), doublestar.MatchUnvalidated(glob, name), entry.Type()
		if mode&fs.ModeSymlink != 0 && (deeper || matches) {
			target, err := r.loader.resolve(path.Dir(file), entry.Name())
			if err != nil {
				return errRead
			}
			info, err := fs.Stat(r.loader.files, target)
			if err != nil || info.IsDir() && deeper {
				return errLinkedFolder
			}
			mode = info.Mode()
		}
		if entry.IsDir() && !deeper {
			return fs.SkipDir
		}
		if mode.IsRegular() && matches {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}
