package fileswap

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

// Journal is the file in the root that exists while Replace is at work, or after it was killed.
const Journal = ".weir-patch"

// The two copies that are staged of each file.
const (
	before = "old"
	after  = "new"
)

// journal is written before any other file and removed last, so it names all that a Replace may have left.
type journal struct {
	root  *os.Root
	Token string  `json:"token"`
	Files []entry `json:"files"`
}

type entry struct {
	Path string `json:"path"`
	// After is the digest of the new content.
	After string `json:"after"`
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func begin(root *os.Root, files []File) (*journal, error) {
	j := &journal{root: root, Token: rand.Text()}
	for _, f := range files {
		j.Files = append(j.Files, entry{f.Path, digest(f.After)})
	}
	content, err := json.Marshal(j)
	if err != nil {
		return nil, err
	}
	return j, create(root, Journal, content, 0o600)
}

// staged names a copy of a file. Terraform skips hidden files.
func (j *journal) staged(i int, copyOf string) string {
	return path.Join(path.Dir(j.Files[i].Path), fmt.Sprintf(".weir-%.16x-%d.%s", j.Token, i, copyOf))
}

func (j *journal) exists(name string) bool {
	_, err := j.root.Lstat(name)
	return err == nil
}

func (j *journal) replaced(e entry) bool {
	now, err := j.root.ReadFile(e.Path)
	return err == nil && digest(now) == e.After
}

// putBack restores the files that hold their new content. One that was saved again since is the user's, and stays.
func (j *journal) putBack() (restored int, err error) {
	for i, e := range j.Files {
		if !j.exists(j.staged(i, before)) || !j.replaced(e) {
			continue
		}
		if err := j.root.Rename(j.staged(i, before), e.Path); err != nil {
			return restored, fmt.Errorf("%s has been changed and could not be put back: %w. The next patch here tries again", e.Path, err)
		}
		restored++
	}
	return restored, nil
}

// end removes the copies, and then the journal.
func (j *journal) end() error {
	for i := range j.Files {
		for _, name := range []string{j.staged(i, after), j.staged(i, before)} {
			if j.exists(name) {
				if err := j.root.Remove(name); err != nil {
					return err
				}
			}
		}
	}
	return j.root.Remove(Journal)
}

// Interrupted reports whether a Replace under root was killed, and has not been recovered from.
func Interrupted(root *os.Root) bool { return (&journal{root: root}).exists(Journal) }

// Recover undoes a Replace that was killed before its last file, and removes what it left. It returns how many files it put back.
func Recover(root *os.Root) (restored int, err error) {
	content, err := root.ReadFile(Journal)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	j := &journal{root: root}
	if json.Unmarshal(content, j) != nil {
		// It was killed while it wrote the journal, and so before it touched anything else.
		return 0, root.Remove(Journal)
	}
	if slices.ContainsFunc(j.Files, func(e entry) bool { return !j.replaced(e) }) {
		if restored, err = j.putBack(); err != nil {
			return restored, err
		}
	}
	return restored, j.end()
}
