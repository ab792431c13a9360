package tarball

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"
)

var errNotKept = errors.New("its content was not kept")

// Files is an unpacked archive. It is an fs.ReadLinkFS, and follows no link by itself.
type Files struct {
	tree
	code int64
}

// CodeSize is the bytes of Terraform code that it holds.
func (f *Files) CodeSize() int64 { return f.code }

// tree is the files of an archive, by their clean paths.
type tree map[string]*node

// node is a file, folder or link, and its own fs.FileInfo.
type node struct {
	name     string
	mode     fs.FileMode
	size     int64
	content  []byte // nil if it was not kept
	target   string
	children []*node
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return n.size }
func (n *node) Mode() fs.FileMode  { return n.mode }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) Sys() any           { return nil }

func (t tree) find(op, name string) (*node, error) {
	if n := t[name]; n != nil {
		return n, nil
	}
	return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrNotExist}
}

func (t tree) Lstat(name string) (fs.FileInfo, error) {
	n, err := t.find("lstat", name)
	if err != nil {
		return nil, err
	}
	return n, nil
}

func (t tree) Stat(name string) (fs.FileInfo, error) { return t.Lstat(name) }

func (t tree) ReadLink(name string) (string, error) {
	n, err := t.find("readlink", name)
	if err != nil {
		return "", err
	}
	return n.target, nil
}

func (t tree) ReadDir(name string) ([]fs.DirEntry, error) {
	n, err := t.find("readdir", name)
	if err != nil {
		return nil, err
	} else if !n.IsDir() {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrInvalid}
	}
	entries := make([]fs.DirEntry, len(n.children))
	for i, child := range n.children {
		entries[i] = fs.FileInfoToDirEntry(child)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (t tree) Open(name string) (fs.File, error) {
	n, err := t.find("open", name)
	if err != nil {
		return nil, err
	} else if n.content == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errNotKept}
	}
	return file{bytes.NewReader(n.content), n}, nil
}

type file struct {
	*bytes.Reader
	node *node
}

// Content spares a reader a copy. It must not be changed.
func (f file) Content() []byte { return f.node.content }

func (f file) Stat() (fs.FileInfo, error) { return f.node, nil }
func (file) Close() error                 { return nil }
