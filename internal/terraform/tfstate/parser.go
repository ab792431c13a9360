package tfstate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/jsonscan"
)

const (
	typeRemoteState = string(topology.RemoteState)
	typeOutputs     = string(topology.TFEOutputs)
	typeSettings    = "tfe_workspace_settings"
	typeWorkspace   = "tfe_workspace"

	newestFormat = 4

	// maxKept bounds the memory of the result, and apart from it that of the instances
	// which wait for their resource's type. It is room for over 20,000 instances.
	maxKept      = 8 << 20
	instanceCost = 256
)

// parser walks the few levels of a state that can lead to a read, and skips the rest.
type parser struct {
	*jsonscan.Scanner
	serial int64
	reads  []topology.Read
	owns   []topology.Ownership
	spent  int
}

// waiting holds a resource's instances until its type and name have been read, since JSON keys may come in any order.
type waiting struct {
	instances []instance
	spent     int
}

func (w *waiting) add(in instance) {
	w.spent += in.cost()
	if w.spent <= maxKept {
		w.instances = append(w.instances, in)
	}
}

func (p *parser) document() {
	var version int64
	var hasBody bool
	for key := range p.Members() {
		switch key {
		case "version":
			version = p.Integer("a format version")
		case "serial":
			p.serial, hasBody = p.Integer("a serial"), true
		case "resources":
			hasBody = true
			for range p.Elements() {
				p.resource()
			}
		case "modules":
			hasBody = true
			for range p.Elements() {
				p.legacyModule()
			}
		default:
			p.Skip()
		}
	}
	p.End()
	switch {
	case version == 0 || !hasBody:
		p.Fail(fmt.Errorf("%w: it lacks a format version, or both serial and resources", ErrNotState))
	case version > newestFormat:
		p.Fail(fmt.Errorf("%w in a format that Weir knows (1 to %d)", ErrNotState, newestFormat))
	}
}

func (p *parser) resource() {
	var module, mode, kind, name string
	var found waiting
	for key := range p.Members() {
		switch {
		case key == "module":
			module = p.Text()
		case key == "mode":
			mode = p.Text()
		case key == "type":
			kind = p.Text()
		case key == "name":
			name = p.Text()
		case key == "instances" && (kind == "" || Relevant(kind)):
			for range p.Elements() {
				found.add(p.instance())
			}
		default:
			p.Skip()
		}
	}
	if kind == "" {
		p.Expected("a resource with a type")
	}
	if !Relevant(kind) {
		return
	}
	for i := range found.instances {
		found.instances[i].kind, found.instances[i].data = kind, mode == "data"
	}
	prefix := kind + "." + name
	if mode == "data" {
		prefix = "data." + prefix
	}
	if module != "" {
		prefix = module + "." + prefix
	}
	p.record(prefix, found)
}

func (p *parser) instance() instance {
	var in instance
	for key := range p.Members() {
		switch key {
		case "index_key":
			quoted := p.Peek() == '"'
			if index := p.Text(); quoted {
				in.address = "[" + strconv.Quote(index) + "]"
			} else if index != "" {
				in.address = "[" + index + "]"
			}
		case "attributes", "attributes_flat":
			p.attributes(&in)
		default:
			p.Skip()
		}
	}
	return in
}

// legacyModule reads a module of formats 1 to 3, whose resources are keyed by address.
func (p *parser) legacyModule() {
	var prefix string
	var found waiting
	for key := range p.Members() {
		switch key {
		case "path":
			prefix = p.legacyPath()
		case "resources":
			for address := range p.Members() {
				p.legacyResource(address, &found)
			}
		default:
			p.Skip()
		}
	}
	p.record(prefix, found)
}

// legacyPath turns ["root","a","b"] into "module.a.module.b.".
func (p *parser) legacyPath() string {
	prefix, root := "", true
	for range p.Elements() {
		if name := p.Text(); !root && len(prefix) < jsonscan.MaxText {
			prefix += "module." + name + "."
		}
		root = false
	}
	return prefix
}

// legacyResource reads the value of a key such as "data.terraform_remote_state.net.0".
func (p *parser) legacyResource(address string, found *waiting) {
	in := instance{address: address}
	rest, data := strings.CutPrefix(address, "data.")
	in.data = data
	in.kind, rest, _ = strings.Cut(rest, ".")
	if !Relevant(in.kind) {
		p.Skip()
		return
	}
	if _, index, ok := strings.Cut(rest, "."); ok {
		in.address = strings.TrimSuffix(address, "."+index) + "[" + index + "]"
	}
	for key := range p.Members() {
		if key != "primary" {
			p.Skip()
			continue
		}
		for key := range p.Members() {
			if key == "attributes" {
				p.attributes(&in)
			} else {
				p.Skip()
			}
		}
	}
	found.add(in)
}

func (p *parser) record(prefix string, found waiting) {
	if found.spent > maxKept {
		p.Fail(ErrTooMany)
	}
	for _, in := range found.instances {
		in.address = prefix + in.address
		if read, ok := in.read(); ok {
			p.reads = append(p.reads, read)
		} else if own, ok := in.ownership(); ok {
			p.owns = append(p.owns, own)
		} else {
			continue
		}
		p.spent += in.cost()
		if p.spent > maxKept {
			p.Fail(ErrTooMany)
			return
		}
	}
}
