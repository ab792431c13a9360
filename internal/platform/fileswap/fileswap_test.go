package fileswap

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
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
			rename := func(from, to string) error {
				if to == c.failAt {
					return errors.New("disk trouble")
				}
				return root.Rename(from, to)
			}
			err = replace(root, []File{{"a", []byte("old"), []byte("new")}, {c.second, []byte(c.before), []byte("new")}}, rename)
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

func TestRecoveryFromAKill(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, killedAfter, savedSince, want string
		restored                            int
	}{
		{name: "half way", killedAfter: "b", want: "old old old", restored: 2},
		{name: "after the last file", killedAfter: "c", want: "new new new"},
		{name: "a file was saved since", killedAfter: "b", savedSince: "a", want: "mine old old", restored: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			root, err := os.OpenRoot(dir)
			var files []File
			for _, name := range []string{"a", "b", "c"} {
				files, err = append(files, File{name, []byte("old"), []byte("new")}), errors.Join(err, root.WriteFile(name, []byte("old"), 0o600))
			}
			if err != nil {
				t.Fatal(err)
			}
			defer root.Close()
			killed := make(chan struct{})
			go func() {
				defer close(killed)
				_ = replace(root, files, func(from, to string) error {
					if err := root.Rename(from, to); err != nil || to != c.killedAfter {
						return err
					}
					runtime.Goexit()
					return nil
				})
			}()
			<-killed
			if c.savedSince != "" {
				err = root.WriteFile(c.savedSince, []byte("mine"), 0o600)
			}
			if err != nil || !Interrupted(root) {
				t.Fatalf("no journal was left: %v", err)
			}
			if restored, err := Recover(root); err != nil || restored != c.restored {
				t.Errorf("put back %d files: %v", restored, err)
			}
			var got []string
			entries, _ := os.ReadDir(dir)
			for _, e := range entries {
				content, _ := root.ReadFile(e.Name())
				got = append(got, string(content))
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("the files hold %q", got)
			}
		})
	}
}
