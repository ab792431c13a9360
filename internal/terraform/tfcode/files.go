package tfcode

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// The ways in which a file is refused. Each completes the sentence "The file …".
var (
	errOutside = errors.New("lies outside the checkout")
	errLinks   = errors.New("is behind a loop of symbolic links, or more than 40 of them")
	errMissing = errors.New("does not exist")
	errAbsent  = errors.New("is in a submodule that is not checked out, or outside a sparse checkout")
	errLarge   = errors.New("is larger than 4 MB")
	errRead    = errors.New("cannot be read")
)

// resolve returns the path without symbolic links of name, which is relative to dir. dir has no links.
// Following them here keeps every path inside the checkout, whatever the file system would allow.
func (l *Loader) resolve(dir, name string) (string, error) {
	if path.IsAbs(name) {
		return "", errOutside
	}
	rest := strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(dir, rest[0])
		rest = rest[1:]
		if !fs.ValidPath(next) {
			return "", errOutside
		}
		info, err := fs.Lstat(l.files, next)
		if errors.Is(err, fs.ErrNotExist) && l.absent.hides(next) {
			return "", errAbsent
		} else if err != nil {
			return "", refusal(err)
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			dir = next
			continue
		}
		target, err := fs.ReadLink(l.files, next)
		links++
		switch {
		case err != nil:
			return "", refusal(err)
		case links > MaxLinks:
			return "", errLinks
		case path.IsAbs(target) || filepath.IsAbs(target):
			return "", errOutside
		}
		rest = append(strings.Split(filepath.ToSlash(target), "/"), rest...)
	}
	return dir, nil
}

// read returns the real path and the content of a file.
func (l *Loader) read(dir, name string) (string, []byte, error) {
	file, err := l.resolve(dir, name)
	if err != nil {
		return "", nil, err
	}
	info, err := fs.Stat(l.files, file)
	switch {
	case err != nil || !info.Mode().IsRegular(): // Opening a pipe would wait for ever.
		return "", nil, errRead
	case info.Size() > MaxFileSize:
		return "", nil, errLarge
	}
	f, err := l.files.Open(file)
	if err != nil {
		return "", nil, errRead
	}
	defer f.Close()
	if inMemory, ok := f.(interface{ Content() []byte }); ok {
		return file, inMemory.Content(), nil
	}
	content := make([]byte, info.Size())
	if _, err := io.ReadFull(f, content); err != nil {
		return "", nil, errRead
	}
	return file, content, nil
}

func (l *Loader) isFile(resolved string) bool {
	info, err := fs.Stat(l.files, resolved)
	return err == nil && info.Mode().IsRegular()
}

func refusal(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errMissing
	}
	return errRead
}

// IsCode reports whether Terraform or OpenTofu loads a file of this name as part of a module.
func IsCode(name string) bool {
	return !strings.HasPrefix(name, ".") && (strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tf") || isTofu(name))
}

func isOverride(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	name = strings.TrimSuffix(name, path.Ext(name))
	return name == "override" || strings.HasSuffix(name, "_override")
}
