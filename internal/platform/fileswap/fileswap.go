// Package fileswap replaces the content of several files, all or none.
package fileswap

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
)

// File is a regular file, by its path under a root, with the content that it has and the one that it gets.
type File struct {
	Path          string
	Before, After []byte
}

// Replace first writes both contents beside each file, so that going ahead and going back are renames alone.
// It refuses a file that no longer holds Before.
func Replace(root *os.Root, files []File) error {
	s := swap{root: root, rename: root.Rename}
	return s.replace(files)
}

type swap struct {
	root   *os.Root
	rename func(from, to string) error
	staged []string
}

func (s *swap) replace(files []File) error {
	defer func() {
		for _, name := range s.staged {
			_ = s.root.Remove(name) // Those that were renamed are gone already.
		}
	}()
	before, after := make([]string, len(files)), make([]string, len(files))
	for i, f := range files {
		var err error
		if before[i], err = s.stage(f.Path, f.Before); err == nil {
			after[i], err = s.stage(f.Path, f.After)
		}
		if err != nil {
			return fmt.Errorf("cannot write %s, so no file was changed: %w", f.Path, err)
		}
	}
	for _, f := range files {
		if now, err := s.root.ReadFile(f.Path); err != nil || !bytes.Equal(now, f.Before) {
			return fmt.Errorf("%s was saved again in the meantime, so no file was changed: run the command again", f.Path)
		}
	}
	for i, f := range files {
		if err := s.rename(after[i], f.Path); err != nil {
			return s.restore(files[:i], before, fmt.Errorf("cannot replace %s: %w", f.Path, err))
		}
	}
	return nil
}

func (s *swap) restore(files []File, before []string, cause error) error {
	failures := []error{cause}
	for i, f := range files {
		if err := s.rename(before[i], f.Path); err != nil {
			failures = append(failures, fmt.Errorf("%s has been changed and could not be put back: %w", f.Path, err))
		}
	}
	if len(failures) > 1 {
		return errors.Join(failures...)
	}
	return fmt.Errorf("%w. No file was changed", cause)
}

// stage writes content under a hidden name beside a file, with that file's permissions.
func (s *swap) stage(beside string, content []byte) (string, error) {
	info, err := s.root.Lstat(beside)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	name := path.Join(path.Dir(beside), ".weir-"+rand.Text())
	file, err := s.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	s.staged = append(s.staged, name)
	_, err = file.Write(content)
	return name, errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close())
}
