package hcpsim

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
)

// Pack makes the archive of a configuration version. Like Terraform, it leaves out .git, and all of .terraform but its modules.
func Pack(files fs.FS) ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	err := fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case d.IsDir() && (d.Name() == ".git" || path.Base(path.Dir(name)) == ".terraform" && d.Name() != "modules"):
			return fs.SkipDir
		}
		return packEntry(archive, files, name, d)
	})
	err = errors.Join(err, archive.Close(), zipped.Close())
	return packed.Bytes(), err
}

func packEntry(archive *tar.Writer, files fs.FS, name string, d fs.DirEntry) error {
	info, err := d.Info()
	var target string
	if err == nil && d.Type() == fs.ModeSymlink {
		target, err = fs.ReadLink(files, name)
	}
	if err != nil {
		return err
	}
	header, err := tar.FileInfoHeader(info, target)
	if err != nil {
		return err
	}
	header.Name = name
	if err := archive.WriteHeader(header); err != nil || !d.Type().IsRegular() {
		return err
	}
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(archive, file)
	return err
}
