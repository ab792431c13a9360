package hcpsim

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// rootModule describes the code to be written for one workspace.
type rootModule struct {
	*Workspace
	// outputs are what it offers.
	outputs []string
	// extra is more code for its main.tf.
	extra string
}

const (
	remoteStateBlock = `data "terraform_remote_state" %q {
  backend = "remote"

  config = {
    organization = %q
    workspaces   = { name = %q }
  }
}

`
	outputsBlock = `data "tfe_outputs" %q {
  organization = %q
  workspace    = %q
}

`
)

// writeRepository connects workspaces to one repository, each at a folder of its own, with code that reads what its state does.
// used names the output that a consumer takes from a producer.
func writeRepository(org, repository string, modules []rootModule, used func(consumer, producer string) string) {
	texts := map[string]string{}
	for _, m := range modules {
		m.Repository, m.WorkingDirectory = repository, "live/"+m.Name
		texts[m.WorkingDirectory+"/main.tf"] = m.write(org, used)
	}
	code := &Code{Files: Files(texts), Commit: commitOf(repository)}
	for _, m := range modules {
		m.Code = code
	}
}

func (m rootModule) write(org string, used func(consumer, producer string) string) string {
	var text, inputs strings.Builder
	for _, r := range withNames(m.State.Reads) {
		block, value := remoteStateBlock, "data.terraform_remote_state."+r.Name+".outputs."
		if r.Outputs {
			block, value = outputsBlock, "data.tfe_outputs."+r.Name+".nonsensitive_values."
		}
		fmt.Fprintf(&text, block, r.Name, cmp.Or(r.Organization, org), r.Workspace)
		fmt.Fprintf(&inputs, "    %s,\n", value+used(m.Name, r.Workspace))
	}
	fmt.Fprintf(&text, "resource \"terraform_data\" \"this\" {\n  input = [\n%s  ]\n}\n%s", &inputs, m.extra)
	for _, name := range m.outputs {
		fmt.Fprintf(&text, "\noutput %q {\n  value = terraform_data.this.id\n}\n", name)
	}
	return text.String()
}

// spreadOverRepositories gives each workspace of a generated organization code in one of count repositories.
func spreadOverRepositories(org *Org, count int) {
	modules := make([]rootModule, len(org.Workspaces))
	for i := range modules {
		modules[i] = rootModule{Workspace: &org.Workspaces[i], outputs: []string{"id"}}
	}
	number := 0
	for chunk := range slices.Chunk(modules, max(1, (len(modules)+count-1)/count)) {
		number++
		writeRepository(org.Name, fmt.Sprintf("%s/infra-%02d", org.Name, number), chunk, func(_, _ string) string { return "id" })
	}
}

// commitOf makes up a commit's id.
func commitOf(seed string) string { return fmt.Sprintf("%.20x", sha256.Sum256([]byte(seed))) }
