package tfcode

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
)

func isTofu(name string) bool { return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tofu") }

// tofuTwin is the name of the file that OpenTofu loads in place of a .tf or .tf.json file.
func tofuTwin(name string) string {
	if stem, isJSON := strings.CutSuffix(name, ".tf.json"); isJSON {
		return stem + ".tofu.json"
	}
	return strings.TrimSuffix(name, ".tf") + ".tofu"
}

// addTerraformsReads covers code that has both .tf and .tofu files. s is what OpenTofu makes of it, but nothing
// says which program runs it, so it is complete only if Terraform would read no other workspace.
func (r *run) addTerraformsReads(s *scan.Scan) {
	if !r.metBothKinds || r.loader.ignoresTofu {
		return
	}
	options := r.Options
	options.Variables = r.variables
	other := r.loader.asTerraform().Open(r.ctx, options).Scan()
	producer := func(read scan.Read) [3]string {
		if read.Host == nil {
			return [3]string{"", read.Organization, read.Workspace}
		}
		return [3]string{*read.Host, read.Organization, read.Workspace}
	}
	known := map[[3]string]int{}
	for i, read := range s.Reads {
		known[producer(read)] = i
	}
	for _, read := range other.Reads {
		if i, both := known[producer(read)]; both {
			s.Reads[i].AllOutputs = s.Reads[i].AllOutputs || read.AllOutputs || slices.ContainsFunc(read.Uses, func(u scan.Use) bool { return r.hidden[u.File] })
			continue
		}
		if len(s.Reads) < scan.MaxItems {
			read.Uses, read.AllOutputs = nil, true
			s.Reads = append(s.Reads, read)
		}
		r.faults = append(r.faults, scan.Unresolved{
			Address: read.Address, File: read.File, Line: read.Line,
			Reason: "Terraform makes this read, and OpenTofu does not, because of a .tofu file. The code does not say which of them runs it.",
		})
	}
	for _, u := range other.Unresolved {
		if r.hidden[u.File] {
			r.faults = append(r.faults, u)
		}
	}
}

// note records what a folder that the workspace uses means for the choice between the two programs.
func (r *run) note(f *Folder) {
	r.metBothKinds = r.metBothKinds || f.hasBothKinds
	for _, file := range f.hidden {
		r.hidden[file] = true
	}
}

// asTerraform is a Loader of the same files that passes over .tofu files.
func (l *Loader) asTerraform() *Loader {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.terraform == nil {
		l.terraform = NewLoader(l.files).Within(l.budget).Lacking(l.absent)
		l.terraform.ignoresTofu = true
	}
	return l.terraform
}
