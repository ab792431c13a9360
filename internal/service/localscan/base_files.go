package localscan

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os/exec"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// earlierFS is the working tree with the files that differ put back as a commit had them. Unlike an archive of that
// commit, it shares the installed modules and ignored variable files, so that two scans differ only by the change.
type earlierFS struct {
	present fs.FS
	added   map[string]bool
	// restored holds the old files and the folders above them, and inside names the entries of each such folder.
	restored map[string]*oldEntry
	inside   map[string][]string

	mu      sync.Mutex
	git     *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
	failure error
}

// oldEntry is a file, link or folder of the commit, and its own fs.FileInfo. load fills in the size and the content.
type oldEntry struct {
	name, object string
	mode         fs.FileMode
	size         int64
	content      []byte
}

func (e *oldEntry) Name() string       { return e.name }
func (e *oldEntry) Size() int64        { return e.size }
func (e *oldEntry) Mode() fs.FileMode  { return e.mode }
func (e *oldEntry) ModTime() time.Time { return time.Time{} }
func (e *oldEntry) IsDir() bool        { return e.mode.IsDir() }
func (e *oldEntry) Sys() any           { return nil }

func newEarlierFS(ctx context.Context, top string, present fs.FS) *earlierFS {
	return &earlierFS{
		present: present, added: map[string]bool{}, restored: map[string]*oldEntry{}, inside: map[string][]string{},
		git: exec.CommandContext(ctx, "git", "-C", top, "cat-file", "--batch"),
	}
}

func (f *earlierFS) restore(name, object string, isLink bool) {
	entry := &oldEntry{name: path.Base(name), object: object}
	if isLink {
		entry.mode = fs.ModeSymlink
	}
	for name != "." && f.restored[name] == nil {
		dir := path.Dir(name)
		f.restored[name], f.inside[dir] = entry, append(f.inside[dir], name)
		name, entry = dir, &oldEntry{name: path.Base(dir), mode: fs.ModeDir}
	}
}

// find returns the old entry, or nil where the working tree has the answer.
func (f *earlierFS) find(name string) (entry *oldEntry, isOld bool, err error) {
	entry = f.restored[name]
	if entry != nil {
		return entry, true, f.load(entry)
	}
	if f.added[name] {
		return nil, true, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return nil, false, nil
}

func (f *earlierFS) load(entry *oldEntry) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if entry.object != "" && f.failure == nil {
		if err := f.read(entry); err != nil {
			f.failure = fmt.Errorf("git could not give the old content of %s: %w", entry.name, err)
		}
		entry.object = ""
	}
	return f.failure
}

func (f *earlierFS) read(entry *oldEntry) (err error) {
	if f.answers == nil {
		if f.ask, err = f.git.StdinPipe(); err != nil {
			return err
		}
		out, err := f.git.StdoutPipe()
		if err != nil {
			return err
		}
		if err := f.git.Start(); err != nil {
			return err
		}
		f.answers = bufio.NewReader(out)
	}
	if _, err := fmt.Fprintln(f.ask, entry.object); err != nil {
		return err
	}
	// The answer is a line "OBJECT blob SIZE", the content, and a line break.
	header, err := f.answers.ReadString('\n')
	if err != nil {
		return err
	}
	if _, err := fmt.Sscanf(header, entry.object+" blob %d", &entry.size); err != nil {
		return fmt.Errorf("it answered %q", header)
	}
	if entry.size <= tfcode.MaxFileSize {
		entry.content = make([]byte, entry.size)
		if _, err := io.ReadFull(f.answers, entry.content); err != nil {
			return err
		}
	}
	_, err = io.CopyN(io.Discard, f.answers, entry.size-int64(len(entry.content))+1)
	return err
}

func (f *earlierFS) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.answers != nil {
		f.answers = nil
		_ = f.git.Process.Kill() // It only reads, and may be in the middle of an answer.
		_ = f.git.Wait()
	}
	return f.failure
}

// Stat follows no link, as the loader resolves those itself.
func (f *earlierFS) Stat(name string) (fs.FileInfo, error) { return f.Lstat(name) }

func (f *earlierFS) Lstat(name string) (fs.FileInfo, error) {
	switch entry, isOld, err := f.find(name); {
	case err != nil:
		return nil, err
	case isOld:
		return entry, nil
	}
	return fs.Lstat(f.present, name)
}

func (f *earlierFS) ReadLink(name string) (string, error) {
	switch entry, isOld, err := f.find(name); {
	case err != nil:
		return "", err
	case isOld:
		return string(entry.content), nil
	}
	return fs.ReadLink(f.present, name)
}

func (f *earlierFS) Open(name string) (fs.File, error) {
	switch entry, isOld, err := f.find(name); {
	case err != nil:
		return nil, err
	case isOld:
		return oldFile{bytes.NewReader(entry.content), entry}, nil
	}
	return f.present.Open(name)
}

func (f *earlierFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	present, err := fs.ReadDir(f.present, dir)
	if err != nil && f.inside[dir] == nil {
		return nil, err
	}
	byName := map[string]fs.DirEntry{}
	for _, entry := range present {
		if !f.added[path.Join(dir, entry.Name())] {
			byName[entry.Name()] = entry
		}
	}
	for _, name := range f.inside[dir] {
		byName[path.Base(name)] = fs.FileInfoToDirEntry(f.restored[name])
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) }), nil
}

type oldFile struct {
	*bytes.Reader
	entry *oldEntry
}

func (f oldFile) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (oldFile) Close() error                 { return nil }
