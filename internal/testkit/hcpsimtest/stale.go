package hcpsimtest

import (
	"fmt"
	"strings"
	"time"

	"github.com/weir/weir/internal/hcpsim"
)

const useBlocks = `
data "terraform_remote_state" "p%[1]d" {
  backend = "remote"
  config  = { hostname = %[2]q, organization = "acme", workspaces = { name = %[3]q } }
}

resource "terraform_data" "p%[1]d" {
  input = data.terraform_remote_state.p%[1]d.outputs.%[4]s
}
`

// AddProducer adds a workspace that anyone may read, and that was applied with these outputs that long ago.
func (s *Sim) AddProducer(name string, age time.Duration, outputs map[string]any) {
	s.Add(hcpsim.Workspace{Name: name, Sharing: hcpsim.Global, RunStatus: "applied", State: &hcpsim.State{Age: age, Outputs: outputs}, Code: s.CodeUsing()})
}

// AddConsumer adds a workspace that was applied that long ago, from code with these uses, each "producer.output".
func (s *Sim) AddConsumer(name string, age time.Duration, uses ...string) {
	state := &hcpsim.State{Age: age}
	for i, use := range uses {
		producer, _, _ := strings.Cut(use, ".")
		state.Reads = append(state.Reads, hcpsim.Read{Workspace: producer, Name: fmt.Sprint("p", i)})
	}
	s.Add(hcpsim.Workspace{Name: name, Repository: "acme/" + name, RunStatus: "applied", State: state, Code: s.CodeUsing(uses...)})
}

// CodeUsing is a root module with these uses, each "producer.output".
func (s *Sim) CodeUsing(uses ...string) *hcpsim.Code {
	code := "resource \"terraform_data\" \"own\" {}\n"
	for i, use := range uses {
		producer, output, _ := strings.Cut(use, ".")
		code += fmt.Sprintf(useBlocks, i, s.Host, producer, output)
	}
	return &hcpsim.Code{Files: hcpsim.Files(map[string]string{"main.tf": code})}
}
