package tfstate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

const (
	typeRemoteState = string(topology.RemoteState)
	typeOutputs     = string(topology.TFEOutputs)
	typeSettings    = "tfe_workspace_settings"

	newestFormat  = 4
	byteOrderMark = "\xef\xbb\xbf"

	// maxKept bounds the memory of the result, and apart from it that of the instances
	// which wait for their resource's type. It is room for over 20,000 instances.
	maxKept      = 8 << 20
	instanceCost = 256
)

// parser walks the few levels of a state that can lead to a read, and skips the rest.
type parser struct {
	*scanner
	serial int64
	reads  []topology.Read
	owns   []topology.Ownership
	spent  int
}

// waiting holds instances until the keys that complete their address have passed, as those come in any order.
type waiting struct {
	instances []instance
	spent     int
}

func (w *waiting) add(in instance) {
	if w.spent += in.cost(); w.spent <= maxKept {
		w.instances = append(w.instances, in)
	}
}

func (p *parser) document() {
	if p.current() == byteOrderMark[0] {
		p.literal(byteOrderMark)
	}
	var version int64
	var hasBody bool
	for key := range p.members() {
		switch key {
		case "version":
			version = p.integer("a format version")
		case "serial":
			p.serial, hasBody = p.integer("a serial"), true
		case "resources":
			hasBody = true
			for range p.elements() {
				p.resource()
			}
		case "modules":
			hasBody = true
			for range p.elements() {
				p.legacyModule()
			}
		default:
			p.skip()
		}
	}
	p.skipSpace()
	switch {
	case p.more():
		p.expected("nothing more")
	case version == 0 || !hasBody:
		p.fail(fmt.Errorf("%w: it lacks a format version, or both serial and resources", ErrNotState))
	case version > newestFormat:
		p.fail(fmt.Errorf("%w in a format that Weir knows (1 to %d)", ErrNotState, newestFormat))
	}
}

func (p *parser) resource() {
	var module, mode, kind, name string
	var found waiting
	for key := range p.members() {
		switch {
		case key == "module":
			module = p.text()
		case key == "mode":
			mode = p.text()
		case key == "type":
			kind = p.text()
		case key == "name":
			name = p.text()
		case key == "instances" && (kind == "" || Relevant(kind)):
			for range p.elements() {
				found.add(p.instance())
			}
		default:
			p.skip()
		}
	}
	if kind == "" {
		p.expected("a resource with a type")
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
	for key := range p.members() {
		switch key {
		case "index_key":
			quoted := p.peek() == '"'
			if index := p.text(); quoted {
				in.address = "[" + strconv.Quote(index) + "]"
			} else if index != "" {
				in.address = "[" + index + "]"
			}
		case "attributes", "attributes_flat":
			p.attributes(&in)
		default:
			p.skip()
		}
	}
	return in
}

// legacyModule reads a module of formats 1 to 3, whose resources are keyed by address.
func (p *parser) legacyModule() {
	var prefix string
	var found waiting
	for key := range p.members() {
		switch key {
		case "path":
			prefix = p.legacyPath()
		case "resources":
			for address := range p.members() {
				p.legacyResource(address, &found)
			}
		default:
			p.skip()
		}
	}
	p.record(prefix, found)
}

// legacyPath turns ["root","a","b"] into "module.a.module.b.".
func (p *parser) legacyPath() string {
	prefix, root := "", true
	for range p.elements() {
		if name := p.text(); !root && len(prefix) < maxText {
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
	if in.kind, rest, _ = strings.Cut(rest, "."); !Relevant(in.kind) {
		p.skip()
		return
	}
	if _, index, ok := strings.Cut(rest, "."); ok {
		in.address = strings.TrimSuffix(address, "."+index) + "[" + index + "]"
	}
	for key := range p.members() {
		if key != "primary" {
			p.skip()
			continue
		}
		for key := range p.members() {
			if key == "attributes" {
				p.attributes(&in)
			} else {
				p.skip()
			}
		}
	}
	found.add(in)
}

func (p *parser) record(prefix string, found waiting) {
	if found.spent > maxKept {
		p.fail(ErrTooMany)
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
		if p.spent += in.cost(); p.spent > maxKept {
			p.fail(ErrTooMany)
			return
		}
	}
}
