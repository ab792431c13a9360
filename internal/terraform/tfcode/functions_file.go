package tfcode

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

var fileFunctions = map[string]bool{"file": true, "fileexists": true, "fileset": true, "templatefile": true}

// onFiles evaluates a function on the checkout's files. A run may see files that the checkout lacks, so a missing
// one is an error that try can catch, but one outside is unknown.
func (r *run) onFiles(name string, args []*value, at hcl.Range) *value {
	if two := name == "fileset" || name == "templatefile"; two && len(args) != 2 || !two && len(args) != 1 {
		return failure(at)
	}
	file, ok := args[0].text()
	if !ok {
		return unusable(args[0], at)
	}
	resolved, err := r.loader.resolve(r.Dir, file)
	if strings.HasPrefix(file, "~") {
		err = errOutside
	}
	var content []byte
	if err == nil && (name == "file" || name == "templatefile") {
		_, content, err = r.loader.read(path.Dir(resolved), path.Base(resolved))
	}
	switch missing := errors.Is(err, errMissing); {
	case !r.spend(32 + len(file) + len(content)/16):
		return unknownValue(r.stopped)
	case err != nil && !missing:
		return unknownValue("it depends on a file that " + err.Error())
	case name == "fileexists":
		return plainValue(cty.BoolVal(!missing), "")
	case name == "fileset" && missing:
		return plainValue(cty.SetValEmpty(cty.String), "")
	case name == "fileset":
		return r.fileSet(resolved, args[1], at)
	case missing:
		return &value{kind: failed, why: "it depends on a file that " + err.Error()}
	case !utf8.Valid(content):
		return failure(at)
	case name == "file":
		return textValue(string(content))
	}
	return r.render(resolved, string(content), args[1], at)
}

func (r *run) templateString(args []*value, at hcl.Range) *value {
	if len(args) != 2 {
		return failure(at)
	}
	text, ok := args[0].text()
	if !ok {
		return unusable(args[0], at)
	}
	return r.render(at.Filename, text, args[1], at)
}

func (r *run) render(file, text string, variables *value, at hcl.Range) *value {
	r.spend(len(text) / 2)
	template := parseText(text, startOf(file), true)
	if template == nil || !variables.isMapping() {
		return unusable(variables, at)
	}
	e := &env{module: newModule(r, &node{folder: &Folder{}}, nil)}
	entries, _ := r.entries(variables, at)
	for _, en := range entries {
		e = e.with(textOf(en.key.cty), en.value)
	}
	return r.eval(template, e)
}

func (r *run) fileSet(dir string, pattern *value, at hcl.Range) *value {
	glob, ok := pattern.text()
	if glob = path.Clean(glob); !ok || !doublestar.ValidatePattern(glob) {
		return unusable(pattern, at)
	}
	unsure := unknownValue("it depends on a fileset that reaches outside its folder, has too many alternatives or meets a link to a folder")
	if !fs.ValidPath(glob) || strings.Count(glob, "{")+strings.Count(glob, "**") > 6 {
		return unsure
	}
	var names []cty.Value
	err := fs.WalkDir(r.loader.files, dir, func(file string, d fs.DirEntry, err error) error {
		if err != nil || !r.spend(8+len(glob)) {
			return errRead
		}
		name := strings.TrimPrefix(file, dir+"/")
		deeper := file == dir || strings.Contains(glob, "**") || strings.Count(name, "/") < strings.Count(glob, "/")
		mode := d.Type()
		if mode&fs.ModeSymlink != 0 && (deeper || doublestar.MatchUnvalidated(glob, name)) {
			target, err := r.loader.resolve(path.Dir(file), d.Name())
			if err != nil {
				return err
			}
			info, err := fs.Stat(r.loader.files, target)
			if err != nil || info.IsDir() && deeper {
				return errRead
			}
			mode = info.Mode()
		}
		if d.IsDir() && !deeper {
			return fs.SkipDir
		}
		if mode.IsRegular() && doublestar.MatchUnvalidated(glob, name) {
			names = append(names, cty.StringVal(name))
		}
		return nil
	})
	switch {
	case err != nil:
		return unsure
	case len(names) == 0:
		return plainValue(cty.SetValEmpty(cty.String), "")
	}
	return plainValue(cty.SetVal(names), "")
}
