package localscan

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/terraform/tfcode"
)

var submodulePath = regexp.MustCompile(`(?mi)^\s*path\s*=\s*"?([^"\r\n]*[^"\s])`)

// absentFrom lists the submodules of a checkout that are empty, and the files that a sparse checkout leaves out.
func absentFrom(ctx context.Context, top string) tfcode.Absent {
	var absent tfcode.Absent
	// The file is read without git, which refuses a checkout that another user owns, as is common in CI.
	modules, _ := os.ReadFile(filepath.Join(top, ".gitmodules"))
	for _, found := range submodulePath.FindAllStringSubmatch(string(modules), -1) {
		dir := path.Clean(found[1])
		if !filepath.IsLocal(dir) || dir == "." {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(top, dir))
		if !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() != ".git" }) {
			absent = append(absent, dir)
		} else if info, err := os.Lstat(filepath.Join(top, dir)); err == nil && info.IsDir() {
			for _, inner := range absentFrom(ctx, filepath.Join(top, dir)) {
				absent = append(absent, path.Join(dir, inner))
			}
		}
	}
	absent = append(absent, leftOut(ctx, top)...)
	slices.Sort(absent)
	return slices.Compact(absent)
}

func leftOut(ctx context.Context, top string) (files []string) {
	if _, err := os.Lstat(filepath.Join(top, ".git")); err != nil {
		return nil
	}
	listed := git(ctx, top, "ls-files", "-t", "-z")
	if _, err := os.Lstat(filepath.Join(top, ".git", "info", "sparse-checkout")); err == nil && listed == "" {
		return []string{"."}
	}
	for entry := range strings.SplitSeq(listed, "\x00") {
		if file, skipped := strings.CutPrefix(entry, "S "); skipped {
			if _, err := os.Lstat(filepath.Join(top, file)); err != nil {
				files = append(files, file)
			}
		}
	}
	return files
}
