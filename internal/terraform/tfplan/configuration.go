package tfplan

import "github.com/weir/weir/internal/domain/scan"

// maxModuleDepth bounds the modules inside one another whose configuration is read.
const maxModuleDepth = 64

// omitted says which attributes a tfe_workspace_settings leaves out. Its change shows those as unknown, as it does computed ones.
type omitted struct{ global, project, list bool }

// configuration reads the part of a plan that describes its code.
func (p *parser) configuration() {
	for key := range p.Members() {
		if key == "root_module" {
			p.module("", 0)
		} else {
			p.Skip()
		}
	}
}

func (p *parser) module(prefix string, depth int) {
	for key := range p.Members() {
		switch {
		case key == "resources":
			for range p.Elements() {
				p.configuredResource(prefix)
			}
		case key == "outputs" && depth == 0:
			for name := range p.Members() {
				p.declaredOutputs[name] = true
				p.Skip()
				p.bound()
			}
		case key == "module_calls" && depth < maxModuleDepth:
			for name := range p.Members() {
				p.moduleCall(prefix+"module."+name+".", depth+1)
			}
		default:
			p.Skip()
		}
	}
}

func (p *parser) moduleCall(prefix string, depth int) {
	for key := range p.Members() {
		if key == "module" && len(prefix) <= scan.MaxText {
			p.module(prefix, depth)
		} else {
			p.Skip()
		}
	}
}

func (p *parser) configuredResource(prefix string) {
	var address, kind string
	left := omitted{true, true, true}
	for key := range p.Members() {
		switch key {
		case "address":
			address = p.Text()
		case "type":
			kind = p.Text()
		case "expressions":
			for name := range p.Members() {
				left.global = left.global && name != "global_remote_state"
				left.project = left.project && name != "project_remote_state"
				left.list = left.list && name != "remote_state_consumer_ids"
				p.Skip()
			}
		default:
			p.Skip()
		}
	}
	if kind == typeSettings {
		p.omitted[prefix+address] = left
		p.bound()
	}
}
