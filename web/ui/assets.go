package ui

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed static
var embedded embed.FS

// assets holds the static files. They share one hash, so that modules can import each other by relative path.
var assets = sync.OnceValue(loadAssets)

type assetSet struct {
	hash  string
	files map[string]assetFile
}

type assetFile struct {
	plain   []byte
	gzipped func() []byte
	imports []string
}

// Asset is the address of a file under static/. "app.css" is every style sheet, joined in the order of their names.
func Asset(name string) string { return "/static/" + assets().hash + "/" + name }

var moduleImport = regexp.MustCompile(`(?m)^import .* from "(\..*)";$`)

func importsOf(module []byte) (names []string) {
	for _, match := range moduleImport.FindAllSubmatch(module, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// Imported lists all that these modules under static/js import, directly or not, so that a page can ask for it in one round trip.
func Imported(modules ...string) []string {
	var found, queue []string
	for _, name := range modules {
		queue = append(queue, "js/"+name)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, name := range assets().files[from].imports {
			name = path.Join(path.Dir(from), name)
			if !slices.Contains(found, name) {
				found, queue = append(found, name), append(queue, name)
			}
		}
	}
	return found
}

func loadAssets() assetSet {
	files, sum := map[string]assetFile{}, sha256.New()
	var css []byte
	err := fs.WalkDir(embedded, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := embedded.ReadFile(name)
		sum.Write([]byte(name))
		sum.Write(content)
		if path.Ext(name) == ".css" {
			css = append(css, content...)
		} else {
			file := newAssetFile(content)
			// The vendored bundles import nothing, and are slow to search.
			if strings.HasPrefix(name, "static/js/") {
				file.imports = importsOf(content)
			}
			files[strings.TrimPrefix(name, "static/")] = file
		}
		return err
	})
	if err != nil {
		panic(err) // The files are part of the binary.
	}
	files["app.css"] = newAssetFile(css)
	return assetSet{hash: hex.EncodeToString(sum.Sum(nil)[:6]), files: files}
}

func newAssetFile(content []byte) assetFile {
	return assetFile{plain: content, gzipped: sync.OnceValue(func() []byte {
		var buf bytes.Buffer
		zw := gzip.NewWriter(&buf)
		_, _ = zw.Write(content) // Writing to memory cannot fail.
		_ = zw.Close()
		return buf.Bytes()
	})}
}

// ServeAsset answers /static/{hash}/{name}.
func ServeAsset(w http.ResponseWriter, r *http.Request) {
	hash, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/static/"), "/")
	file, ok := assets().files[name]
	if !ok || hash != assets().hash {
		http.NotFound(w, r)
		return
	}
	h := w.Header()
	h.Set("Cache-Control", "public, max-age=31536000, immutable")
	h.Set("Content-Type", assetType(name))
	h.Add("Vary", "Accept-Encoding")
	body := file.plain
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		h.Set("Content-Encoding", "gzip")
		body = file.gzipped()
	}
	h.Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body)
}

// assetType does not ask the system's table of types, which can be wrong for JavaScript.
func assetType(name string) string {
	switch path.Ext(name) {
	case ".css":
		return "text/css; charset=utf-8"
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	}
	return "text/plain; charset=utf-8"
}
