package tfcode

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Absent lists, sorted, the files and submodules that a repository has and its checkout lacks. A run sees them, so
// what depends on one is unknown. "." says that anything may be lacking.
type Absent []string

// covers reports whether name is absent itself, or is inside something that is.
func (a Absent) covers(name string) bool {
	for ; len(a) > 0; name = path.Dir(name) {
		if has(a, name) {
			return true
		} else if name == "." {
			break
		}
	}
	return false
}

// below lists what is absent inside dir.
func (a Absent) below(dir string) Absent {
	if dir == "." {
		return a
	}
	start, _ := slices.BinarySearch(a, dir+"/")
	end, _ := slices.BinarySearch(a, dir+"0") // 0 follows the slash.
	return a[start:end]
}

// hides reports whether a path that the checkout lacks may exist for a run.
func (a Absent) hides(name string) bool {
	return fs.ValidPath(name) && (a.covers(name) || len(a.below(name)) > 0)
}

// codeIn lists the absent files that Terraform would load from dir.
func (a Absent) codeIn(dir string) (files []string) {
	for _, file := range a.below(dir) {
		name := strings.TrimPrefix(file, dir+"/")
		if !strings.Contains(name, "/") && (IsCode(name) || varFileRank(name) > 0) {
			files = append(files, file)
		}
	}
	return files
}
