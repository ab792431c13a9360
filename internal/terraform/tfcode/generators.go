package tfcode

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// codeTemplate is a file from which a pipeline makes the .tf file that the first group names.
var codeTemplate = regexp.MustCompile(`^(.+\.(?:tf|tofu|auto\.tfvars)(?:\.json)?|terraform\.tfvars(?:\.json)?)\.(?:j2|jinja2?|erb|tmpl|gotmpl|tpl|template|in|jsonnet)$`)

// projectMarks holds the files at the top of a project whose tool gives each root module its variables or more code.
var projectMarks = [][2]string{{"atmos.yaml", "Atmos"}, {"config/terraform/backend.tf", "Terraspace"}}

// mark is the sign of a tool that runs before Terraform, and so may add reads or set variables that the folder does not show.
type mark struct {
	file, reason string
	// lasts says that the scan is incomplete even for an upload, which is made after the tool has run.
	lasts bool
}

// markOf tells whether a file is such a sign. names holds the folder's files, sorted.
func markOf(dir, name string, names []string) (mark, bool) {
	m := mark{file: path.Join(dir, name)}
	template := codeTemplate.FindStringSubmatch(name)
	switch {
	case name == "terragrunt.hcl" || name == "terragrunt.hcl.json" || name == "terragrunt.stack.hcl":
		m.reason, m.lasts = "Terragrunt runs this folder. A scan does not evaluate its dependency blocks, which read other workspaces, nor its inputs.", true
	case strings.HasSuffix(name, ".tm.hcl") || strings.HasSuffix(name, ".tm"):
		m.reason = generatedBy("Terramate")
	case name == "cdktf.json":
		m.reason = generatedBy("CDK for Terraform")
	case template != nil && !has(names, template[1]):
		m.reason = "This template becomes " + template[1] + ", which is not there. Render it, and scan again."
	}
	return m, m.reason != ""
}

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

func generatedBy(tool string) string {
	return tool + " may add code or variables here before a run. Scan the code that upstream received, or the state with --state."
}

// noteGenerators makes the scan incomplete if another tool has a hand in the root module.
func (r *run) noteGenerators() {
	marks := slices.Clone(r.root.marks)
	for dir := r.Dir; dir != "." && fs.ValidPath(dir); {
		dir = path.Dir(dir)
		for _, m := range projectMarks {
			if _, err := fs.Lstat(r.loader.files, path.Join(dir, m[0])); err == nil {
				marks = append(marks, mark{file: path.Join(dir, m[0]), reason: generatedBy(m[1])})
			}
		}
	}
	for _, m := range marks {
		if m.lasts { // With an address it casts no doubt on the outputs.
			r.faults = append(r.faults, fault("terragrunt", startOf(m.file), m.reason))
		} else if !r.Uploaded {
			r.faults = append(r.faults, fault("", startOf(m.file), m.reason))
		}
	}
}
