package tarball_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tarball"
	"github.com/weir/weir/internal/terraform/tfcode"
)

type entry struct {
	tar.Header
	content string
}

func file(name, content string) entry {
	return entry{tar.Header{Name: name, Size: int64(len(content))}, content}
}

func link(kind byte, name, target string) entry {
	return entry{Header: tar.Header{Typeflag: kind, Name: name, Linkname: target}}
}

// pack leaves the archive unfinished after an entry that has less content than its size.
func pack(t *testing.T, entries ...entry) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	archive := tar.NewWriter(zipped)
	for _, e := range entries {
		if err := archive.WriteHeader(&e.Header); err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(archive, e.content)
	}
	archive.Close()
	zipped.Close()
	return packed.Bytes()
}

func unpack(packed io.Reader) (*tarball.Files, error) {
	return tarball.Read(packed, func(int64) error { return nil })
}

func scanOf(t *testing.T, entries ...entry) scan.Scan {
	t.Helper()
	files, err := unpack(bytes.NewReader(pack(t, entries...)))
	if err != nil {
		t.Fatal(err)
	}
	return tfcode.NewLoader(files).Open(t.Context(), tfcode.Options{Dir: "app", Workspace: "app", Variables: tfcode.NoVariables}).Scan()
}

const reader = `data "tfe_outputs" "net" {
  organization = "acme"
  workspace    = trimspace(file("../name.txt"))
}`

func TestAnArchiveIsScannedLikeACheckout(t *testing.T) {
	s := scanOf(t, link(tar.TypeDir, "./", ""), file("./shared/data.tf", reader), file("name.txt", "old"), file("name.txt", "net\n"),
		link(tar.TypeSymlink, "app/data.tf", "../shared/data.tf"), link(tar.TypeDir, "app/", ""), link(tar.TypeFifo, "app/pipe.tf", ""),
		file("outputs.tf", `output "url" { value = 1 }`), link(tar.TypeLink, "app/outputs.tf", "./outputs.tf"))
	if !s.Complete || len(s.Reads) != 1 || s.Reads[0].Workspace != "net" || len(s.Outputs) != 1 {
		t.Errorf("the scan is %+v", s)
	}
}

func TestWhatCannotBeFollowedIsUnknown(t *testing.T) {
	for name, entries := range map[string][]entry{
		"a file that was not kept":  {file("name.txt", "net"+strings.Repeat(" ", tarball.MaxOther))},
		"a loop of links":           {link(tar.TypeSymlink, "name.txt", "name.txt")},
		"links that leave together": {link(tar.TypeSymlink, "a/up", ".."), link(tar.TypeSymlink, "name.txt", "a/up/../name.txt")},
	} {
		if s := scanOf(t, append(entries, file("app/main.tf", reader))...); s.Complete || len(s.Reads) > 0 {
			t.Errorf("%s: the scan is %+v", name, s)
		}
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	var deep, heavy []entry
	for i := range tarball.MaxEntries/20 + 1 {
		deep = append(deep, file(fmt.Sprint(i, strings.Repeat("/a", 20)), ""))
	}
	for i := range tarball.MaxCode/tfcode.MaxFileSize + 1 {
		heavy = append(heavy, file(fmt.Sprint(i, ".tf"), strings.Repeat(" ", tfcode.MaxFileSize)))
	}
	good := pack(t, file("main.tf", reader))
	for _, c := range []struct {
		want    string
		archive []byte
	}{
		{"leads outside", pack(t, file("../main.tf", ""))},
		{"leads outside", pack(t, file("a/../b.tf", ""))},
		{"leads outside", pack(t, file("/main.tf", ""))},
		{"leads outside", pack(t, link(tar.TypeSymlink, "a/b.tf", "../../b.tf"))},
		{"leads outside", pack(t, link(tar.TypeSymlink, "b.tf", "/b.tf"))},
		{"none of its files", pack(t, link(tar.TypeLink, "b.tf", "../b.tf"))},
		{"as a folder and as a file", pack(t, link(tar.TypeSymlink, "a", "b"), file("a/main.tf", ""))},
		{"more than 1,024 bytes", pack(t, file(strings.Repeat("a", 1025), ""))},
		{"larger than 512 MB", pack(t, entry{Header: tar.Header{Name: "big", Size: tarball.MaxSize + 1}})},
		{"more than 100,000 files", pack(t, deep...)},
		{"more than 32 MB", pack(t, heavy...)},
		{"not a whole tar.gz", good[:len(good)-4]},
		{"not a whole tar.gz", []byte("<html>")},
	} {
		if _, err := unpack(bytes.NewReader(c.archive)); !errors.Is(err, tarball.ErrRefused) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if _, err := unpack(io.MultiReader(bytes.NewReader(good[:40]), iotest.ErrReader(iotest.ErrTimeout))); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("the reader's fault became %v", err)
	}
}

func TestInstalledModulesDoNotCrowdOutAnUpload(t *testing.T) {
	const modules = "app/.terraform/modules/"
	var entries []entry
	for i := range tarball.MaxOthers/tarball.MaxOther + 1 {
		entries = append(entries, file(fmt.Sprint(modules, "m/docs/", i), fmt.Sprintf("%*d", tarball.MaxOther, i)))
	}
	for i := range tarball.MaxCode/tfcode.MaxFileSize + 1 {
		entries = append(entries, file(fmt.Sprint(modules, "copy", i, "/main.tf"), strings.Repeat(" ", tfcode.MaxFileSize)))
	}
	s := scanOf(t, append(entries, file(modules+"m/main.tf", reader), file("name.txt", "net"), file("app/main.tf", `module "m" { source = "acme/m/aws" }`),
		file(modules+"modules.json", `{"Modules":[{"Key":"m","Source":"registry.terraform.io/acme/m/aws","Dir":".terraform/modules/m"}]}`))...)
	if !s.Complete || len(s.Reads) != 1 {
		t.Errorf("the scan is %+v", s)
	}
}
