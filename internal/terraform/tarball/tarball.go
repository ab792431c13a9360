// Package tarball unpacks a configuration version, a tar.gz, into memory.
package tarball

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// The limits of an archive. Past any of the first five it is refused.
const (
	// MaxSize bounds the bytes of the archive, both packed and unpacked.
	MaxSize = 512 << 20
	// MaxEntries bounds its files, folders and links together.
	MaxEntries = 100_000
	// MaxPath is the length of one path, and MaxPaths that of all together.
	MaxPath  = 1024
	MaxPaths = 16 << 20
	// MaxCode bounds its Terraform and variable files together.
	MaxCode = 32 << 20

	// Other files matter only to functions such as file. They are kept while they fit MaxOther each and MaxOthers
	// together. The rest are listed and cannot be read, so what depends on them is unknown.
	MaxOther  = 256 << 10
	MaxOthers = 8 << 20

	// An upload from the CLI also holds the modules that terraform init installed, often the same one many times, with
	// their examples and tests. Their code and their other files have room of their own, in which equal files count once.
	MaxInstalledCode   = 16 << 20
	MaxInstalledOthers = 4 << 20
)

// ErrRefused is wrapped by each error that is the archive's fault, and not the reader's.
var ErrRefused = errors.New("the archive of the code was refused")

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: it "+format, append([]any{ErrRefused}, args...)...)
}

var errTooLarge = refuse("is larger than 512 MB")

// Read reads an archive to its end. It tells reserve of memory before it takes that, and ends at reserve's error.
func Read(packed io.Reader, reserve func(bytes int64) error) (*Files, error) {
	source := &bounded{Reader: packed}
	u := unpacker{files: tree{".": {name: ".", mode: fs.ModeDir}}, reserve: reserve, installed: map[[sha256.Size]byte][]byte{}}
	switch err := u.unpack(source); {
	case err == nil:
		return &Files{u.files, u.code + u.installedCode}, nil
	case errors.Is(err, ErrRefused):
		return nil, err
	case u.err != nil || source.err != nil:
		return nil, cmp.Or(u.err, source.err)
	}
	return nil, refuse("is not a whole tar.gz archive")
}

// bounded stops at MaxSize, and remembers the fault of its reader.
type bounded struct {
	io.Reader
	read int64
	err  error
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.read += int64(n)
	if b.read > MaxSize {
		err = errTooLarge
	}
	if !errors.Is(err, io.EOF) {
		b.err = err
	}
	return n, err
}

type unpacker struct {
	files                     tree
	entries, paths            int
	declared, code, otherSize int64

	installed                      map[[sha256.Size]byte][]byte
	installedCode, installedOthers int64

	reserve func(int64) error
	// err is what reserve last returned. It is kept apart, because it is no fault of the archive.
	err error
}

// nodeBytes is the memory of one entry, without its path and its content.
const nodeBytes = 200

func (u *unpacker) take(bytes int64) error {
	u.err = u.reserve(bytes)
	return u.err
}

func (u *unpacker) unpack(packed io.Reader) error {
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return err
	}
	stream := &bounded{Reader: unzipped}
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// The checksum comes last.
			_, err = io.Copy(io.Discard, stream)
			return err
		} else if err != nil {
			return err
		}
		if err := u.add(header, archive); err != nil {
			return err
		}
	}
}

func (u *unpacker) add(h *tar.Header, content io.Reader) error {
	u.declared += min(h.Size, MaxSize+1)
	if u.declared > MaxSize {
		return errTooLarge
	}
	if len(h.Name) > MaxPath || len(h.Linkname) > MaxPath {
		return refuse("has a path of more than 1,024 bytes")
	}
	name := path.Clean(h.Name)
	if leaves(name) || strings.Contains("/"+h.Name+"/", "/../") {
		return refuse("has the path %.200q, which leads outside it", h.Name)
	}
	n := &node{name: path.Base(name), size: h.Size}
	switch h.Typeflag {
	case tar.TypeDir:
		n.mode = fs.ModeDir
	case tar.TypeSymlink:
		if path.IsAbs(h.Linkname) || leaves(path.Join(path.Dir(name), h.Linkname)) {
			return refuse("has the link %.200q, which leads outside it", h.Name)
		}
		n.mode, n.target = fs.ModeSymlink, h.Linkname
	case tar.TypeLink:
		original := u.files[path.Clean(h.Linkname)]
		if original == nil || !original.mode.IsRegular() {
			return refuse("has the link %.200q, which leads to none of its files", h.Name)
		}
		n.size, n.content = original.size, original.content
	case tar.TypeReg, tar.TypeGNUSparse:
		if err := u.keep(name, n, content); err != nil {
			return err
		}
	default:
		return u.count("")
	}
	return u.place(name, n)
}

func leaves(clean string) bool {
	return path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../")
}

func (u *unpacker) keep(name string, n *node, content io.Reader) error {
	isCode := tfcode.IsCode(n.name) || strings.HasSuffix(strings.TrimSuffix(n.name, ".json"), ".tfvars")
	isManifest := strings.HasSuffix("/"+name, "/"+tfcode.Manifest)
	switch {
	case n.size > tfcode.MaxFileSize:
		return nil
	case !isManifest && strings.Contains("/"+name, "/"+path.Dir(tfcode.Manifest)+"/"):
		return u.keepInstalled(n, isCode, content)
	case isCode || isManifest:
		u.code += n.size
		if u.code > MaxCode {
			return refuse("has more than 32 MB of Terraform code")
		}
	case n.size > MaxOther || u.otherSize+n.size > MaxOthers:
		return nil
	default:
		u.otherSize += n.size
	}
	if err := u.take(n.size); err != nil {
		return err
	}
	n.content = make([]byte, n.size)
	_, err := io.ReadFull(content, n.content)
	return err
}

// keepInstalled keeps a file of an installed module if there is room. One that is left out makes a scan incomplete,
// but only if that needs it.
func (u *unpacker) keepInstalled(n *node, isCode bool, content io.Reader) error {
	used, room := &u.installedCode, int64(MaxInstalledCode)
	if !isCode {
		used, room = &u.installedOthers, MaxInstalledOthers
	}
	if !isCode && n.size > MaxOther {
		return nil
	}
	data := make([]byte, n.size)
	if _, err := io.ReadFull(content, data); err != nil {
		return err
	}
	sum := sha256.Sum256(data)
	n.content = u.installed[sum]
	if n.content != nil || *used+n.size > room {
		return nil
	}
	*used += n.size
	n.content, u.installed[sum] = data, data
	return u.take(n.size)
}

func (u *unpacker) count(name string) error {
	u.entries++
	if u.entries > MaxEntries {
		return refuse("has more than 100,000 files and folders")
	}
	u.paths += len(name)
	if u.paths > MaxPaths {
		return refuse("has more than 16 MB of paths")
	}
	return u.take(int64(nodeBytes + len(name)))
}

// place adds a node, and the folders above it that the archive does not list. A later file replaces an earlier one.
func (u *unpacker) place(name string, n *node) error {
	if err := u.count(name + n.target); err != nil {
		return err
	}
	if earlier := u.files[name]; earlier != nil {
		if earlier.IsDir() != n.IsDir() {
			return refuse("has %.200q both as a folder and as a file", name)
		}
		n.children = earlier.children
		*earlier = *n
		return nil
	}
	dir := path.Dir(name)
	if parent := u.files[dir]; parent == nil || !parent.IsDir() {
		if err := u.place(dir, &node{name: path.Base(dir), mode: fs.ModeDir}); err != nil {
			return err
		}
	}
	u.files[name], u.files[dir].children = n, append(u.files[dir].children, n)
	return nil
}
