package ui

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/a-h/templ"
)

// InlineAssets is the style sheet, the icon and a script, in the form that a page needs to work as a single file.
type InlineAssets struct {
	// Icon is a data URL.
	Icon                   string
	css, importMap, script string
}

// Inline packs a module under static/js with all that it imports.
func Inline(module string) InlineAssets {
	files, entry := assets().files, "js/"+module
	imports := map[string]string{}
	for _, name := range append(Imported(module), entry) {
		// A module in a data URL has no folder, so it imports the others by their names in the import map.
		source := string(files[name].plain)
		for _, relative := range files[name].imports {
			source = strings.ReplaceAll(source, `from "`+relative+`";`, `from "`+path.Join(path.Dir(name), relative)+`";`)
		}
		imports[name] = dataURL("text/javascript", source)
	}
	importMap, _ := json.Marshal(map[string]any{"imports": imports}) // Strings always marshal.
	return InlineAssets{
		Icon: dataURL("image/svg+xml", string(files["icon.svg"].plain)),
		css:  string(files["app.css"].plain), importMap: string(importMap), script: `import "` + entry + `";`,
	}
}

// Head is the elements for the page's head, under a policy with which the browser refuses any request.
func (a InlineAssets) Head() templ.Component {
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; script-src data: %s %s",
		hashSource(a.css), hashSource(a.importMap), hashSource(a.script))
	// Cytoscape adds a style sheet of its own, which the policy would refuse, unless it finds an element with this id.
	return templ.Raw(`<meta http-equiv="Content-Security-Policy" content="` + policy + `"><link rel="icon" href="` + a.Icon + `">` +
		`<style id="__________cytoscape_stylesheet">` + a.css + `</style>` +
		`<script type="importmap">` + a.importMap + `</script><script type="module">` + a.script + `</script>`)
}

func dataURL(mediaType, content string) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString([]byte(content))
}

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
