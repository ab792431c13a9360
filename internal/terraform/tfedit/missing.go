package tfedit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// notFound says why no declaration can state a want, and returns the block to look at, if there is one.
func (p *patch) notFound(w *want) (*declaration, string) {
	const install = "Run terraform get, and patch again"
	for _, d := range p.declared[w.Producer.ID] {
		if d.kind == kindHandle && !d.installed {
			return d, "its module is not installed, and no call of it sets sharing, so Weir does not know its variables. " + install
		}
	}
	if call := p.code.namesake(w.Producer.Name); call != nil {
		return call, call.Address + " has its name and may make it, but that module is not installed. " + install
	}
	owner := ""
	if owners := p.g.Owners(w.Producer); len(owners) > 0 {
		owner = fmt.Sprintf(". Its owner is %s in the workspace %s", owners[0].Address, owners[0].Workspace.Name)
	}
	for _, d := range p.code.unnamed {
		if d.in(p.g.Org.Name) {
			_, why := d.Module.Instances(d.Block)
			return d, d.Address + " may declare it, but Weir cannot work out that block's names: " + cmp.Or(why, d.whyUnknown(nameArgument(d.Block))) + owner
		}
	}
	for _, in := range p.code.empty {
		if p.code.varied[rootOf(in.Module)] {
			return p.code.placeOf(in), in.Address + " may declare it, but makes nothing with the variables' defaults. Put their real values in a terraform.tfvars" + owner
		}
	}
	return nil, "no block in this directory declares it" + owner
}

// namesake returns a call that gives a workspace's name to a module which is not installed, and not known to make workspaces.
func (c *Code) namesake(workspace string) *declaration {
	if c.namesakes == nil {
		c.namesakes = map[string]*tfcode.Instance{}
		for _, call := range c.strangers {
			instances, _ := call.Module.Instances(call.Block)
			for _, in := range instances {
				c.namesakes[strings.ToLower(calledBy(in).workspace)] = in
			}
		}
	}
	if in := c.namesakes[strings.ToLower(workspace)]; in != nil {
		return c.placeOf(in)
	}
	return nil
}

// placeOf is a declaration that only gives a block's position.
func (c *Code) placeOf(in *tfcode.Instance) *declaration {
	return &declaration{Instance: in, file: &source{path: in.Block.TypeRange.Filename}}
}
