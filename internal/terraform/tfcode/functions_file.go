package tfcode

import (
	"errors"
	"path"
	"strings"
	"unicode/utf8"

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
	if name == "fileset" {
		return r.fileSet(file, args[1], at)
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
	case name == "fileexists" && !missing && !r.loader.isFile(resolved):
		return failure(at)
	case name == "fileexists":
		return plainValue(cty.BoolVal(!missing), "")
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
