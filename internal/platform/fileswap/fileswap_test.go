package fileswap

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAllOrNone(t *testing.T) {
	for _, c := range []struct {
		name, second, before, failAt, refusal string
	}{
		{name: "both", second: "b", before: "old"},
		{name: "saved meanwhile", second: "b", before: "older", refusal: "b was saved again"},
		{name: "a rename fails", second: "b", before: "old", failAt: "b", refusal: "cannot replace b: disk trouble. No file was changed"},
		{name: "a link", second: "link", before: "old", refusal: "not a regular file"},
		{name: "a linked folder", second: "outside/c", before: "old", refusal: "cannot write outside/c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, outside := t.TempDir(), t.TempDir()
			a, b, other := filepath.Join(dir, "a"), filepath.Join(dir, "b"), filepath.Join(outside, "c")
			root, err := os.OpenRoot(dir)
			if err := errors.Join(err, os.WriteFile(a, []byte("old"), 0o600), os.Chmod(a, 0o664), os.WriteFile(b, []byte("old"), 0o600),
				os.WriteFile(other, []byte("old"), 0o600), os.Symlink(other, filepath.Join(dir, "link")), os.Symlink(outside, filepath.Join(dir, "outside"))); err != nil {
				t.Fatal(err)
			}
			defer root.Close()
			s := swap{root: root, rename: func(from, to string) error {
				if to == c.failAt {
					return errors.New("disk trouble")
				}
				return root.Rename(from, to)
			}}
			err = s.replace([]File{{"a", []byte("old"), []byte("new")}, {c.second, []byte(c.before), []byte("new")}})
			if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Fatalf("got %v, want %q", err, c.refusal)
			}
			want := map[bool]string{true: "new", false: "old"}[err == nil]
			for name, want := range map[string]string{a: want, b: want, other: "old"} {
				if got, _ := os.ReadFile(name); string(got) != want {
					t.Errorf("%s holds %q, want %q", name, got, want)
				}
			}
			if info, _ := os.Stat(a); info.Mode().Perm() != 0o664 {
				t.Errorf("the mode became %v", info.Mode())
			}
			if entries, _ := os.ReadDir(dir); len(entries) != 4 {
				t.Errorf("files were left behind: %v", entries)
			}
		})
	}
}
