// Package fileswap replaces the content of several files together.
//
// No file system can do that in one step. So a failure is undone at once, and a process that is killed half way leaves
// a journal, from which Recover puts every file back.
package fileswap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// File is a regular file, by its path under a root, with the content that it has and the one that it gets.
type File struct {
	Path          string
	Before, After []byte
}

// Replace first writes both contents beside each file, so that going ahead and going back are renames alone.
// It refuses a file that no longer holds Before.
func Replace(root *os.Root, files []File) error {
	// A terminal that closes must not end the process in the middle.
	_, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP)
	defer stop()
	return replace(root, files, root.Rename)
}

func replace(root *os.Root, files []File, rename func(from, to string) error) error {
	j, err := begin(root, files)
	if err != nil {
		return fmt.Errorf("cannot write %s, so no file was changed: %w", Journal, err)
	}
	if err := j.stage(files); err != nil {
		return errors.Join(err, j.end())
	}
	for i, f := range files {
		if err := rename(j.staged(i, after), f.Path); err != nil {
			if _, failure := j.putBack(); failure != nil {
				return fmt.Errorf("cannot replace %s: %w, and %w", f.Path, err, failure)
			}
			return errors.Join(fmt.Errorf("cannot replace %s: %w. No file was changed", f.Path, err), j.end())
		}
	}
	return j.end()
}

func (j *journal) stage(files []File) error {
	for i, f := range files {
		err := j.writeBeside(f.Path, j.staged(i, before), f.Before)
		if err == nil {
			err = j.writeBeside(f.Path, j.staged(i, after), f.After)
		}
		if err != nil {
			return fmt.Errorf("cannot write %s, so no file was changed: %w", f.Path, err)
		}
	}
	for _, f := range files {
		if now, err := j.root.ReadFile(f.Path); err != nil || !bytes.Equal(now, f.Before) {
			return fmt.Errorf("%s was saved again in the meantime, so no file was changed: run the command again", f.Path)
		}
	}
	return nil
}

// writeBeside makes a new file with the permissions of another.
func (j *journal) writeBeside(model, name string, content []byte) error {
	info, err := j.root.Lstat(model)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	return create(j.root, name, content, info.Mode().Perm())
}

func create(root *os.Root, name string, content []byte, mode os.FileMode) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
}
