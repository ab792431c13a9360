package tfedit

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// finder lists the declarations under root modules.
type finder struct {
	// arguments holds, by source, the sharing arguments that some call sets. Of a module that is not installed, no more is known.
	arguments map[string]map[string]bool
	// surveyed holds whether a module may declare a workspace. No other is evaluated.
	surveyed map[*tfcode.Folder]bool
	// leaves holds the resources that were found, at any depth, and the calls that hide theirs.
	leaves []*declaration
	leads
}

// leads holds the blocks to point at when a workspace is declared nowhere that Weir can see.
type leads struct {
	// empty holds those whose count or for_each makes nothing, and strangers the calls with a name whose module is not installed.
	empty, strangers []*tfcode.Instance
}

func newFinder() *finder {
	return &finder{arguments: map[string]map[string]bool{}, surveyed: map[*tfcode.Folder]bool{}}
}

// localSource returns the folder that a module block calls by its path.
func localSource(f *tfcode.Folder, b *tfcode.Block) (dir string, local bool) {
	attr := b.Body.Attributes["source"]
	if b.Type != "module" || attr == nil || len(attr.Expr.Variables()) > 0 {
		return "", false
	}
	v, _ := attr.Expr.Value(nil)
	source := asText(v, "")
	if strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") {
		return path.Join(f.Dir, source), true
	}
	return source, false
}

// sourceOf is the same for all calls of one module.
func sourceOf(f *tfcode.Folder, b *tfcode.Block) string {
	source, local := localSource(f, b)
	if local {
		return "./" + source
	}
	return source
}

// installed returns the module that a call makes, if all of its code could be read.
func installed(in *tfcode.Instance) *tfcode.Module {
	if child, _ := in.Child(); child != nil && len(child.Faults) == 0 {
		return child
	}
	return nil
}

// survey evaluates nothing. It notes the sharing arguments of calls, and reports whether a module may declare a workspace.
func (f *finder) survey(m *tfcode.Module) bool {
	may, done := f.surveyed[m.Folder]
	if done {
		return may
	}
	for _, b := range m.Blocks {
		may = may || isResource(b, workspaceType) || isResource(b, settingsType) || b.Type == "variable" && slices.Contains(sharingAttributes(), b.Labels[0])
		if b.Type != "module" {
			continue
		}
		source := sourceOf(m.Folder, b)
		for _, name := range sharingAttributes() {
			if b.Body.Attributes[name] != nil {
				if f.arguments[source] == nil {
					f.arguments[source] = map[string]bool{}
				}
				f.arguments[source][name] = true
			}
		}
		child := installed(&tfcode.Instance{Module: m, Block: b})
		may = child == nil || f.survey(child) || may
	}
	f.surveyed[m.Folder] = may
	return may
}

// find lists the declarations in a module and in those that it calls. All root modules are surveyed first.
func (f *finder) find(m *tfcode.Module) (found []*declaration) {
	for _, b := range m.Blocks {
		whole := &tfcode.Instance{Module: m, Block: b, Address: b.Address}
		var declare func(*tfcode.Instance) []*declaration
		switch {
		case isResource(b, workspaceType):
			declare = func(in *tfcode.Instance) []*declaration {
				return []*declaration{declared(in, kindWorkspace, named(in))}
			}
		case isResource(b, settingsType) && b.Body.Attributes["workspace_id"] != nil:
			declare = func(in *tfcode.Instance) []*declaration {
				d := declared(in, kindSettings, identify(in, b.Body.Attributes["workspace_id"].Expr))
				d.settings = d
				return []*declaration{d}
			}
		case isData(b, lookupType) && strings.HasPrefix(b.Labels[1], lookupName):
			declare = func(in *tfcode.Instance) []*declaration { return []*declaration{declared(in, kindLookup, named(in))} }
		case b.Type == "module" && f.mayDeclare(m, b):
			declare = f.findInCall
		case b.Type == "module" && b.Body.Attributes["name"] != nil && installed(whole) == nil:
			f.strangers = append(f.strangers, whole)
			continue
		default:
			continue
		}
		instances, why := m.Instances(b)
		if len(instances) == 0 && b.Type != "data" {
			f.empty = append(f.empty, whole)
		}
		for _, in := range instances {
			for _, d := range declare(in) {
				// A key that is made from an id is not known either.
				d.open = d.open || why != "" || strings.Contains(asText(in.Key, ""), standInMark)
				if d.Instance == in && d.isLeaf() {
					f.leaves = append(f.leaves, d)
				}
				found = append(found, d)
			}
		}
	}
	return found
}

func (f *finder) mayDeclare(m *tfcode.Module, b *tfcode.Block) bool {
	if child := installed(&tfcode.Instance{Module: m, Block: b}); child != nil {
		return f.survey(child)
	}
	source := sourceOf(m.Folder, b)
	return f.arguments[source] != nil || known(source) != nil || workspaceModule.MatchString(source) || b.Body.Attributes["workspace_name"] != nil
}

// isLeaf reports whether a declaration is a resource, or a call that surely makes a workspace in code that Weir lacks.
func (d *declaration) isLeaf() bool {
	if d.Block.Type == "module" {
		return !d.installed && (d.kind == kindCall || workspaceModule.MatchString(d.source))
	}
	return d.kind != kindLookup
}

func declared(in *tfcode.Instance, k kind, id identity) *declaration {
	return &declaration{Instance: in, kind: k, workspace: id.workspace, organization: id.organization}
}

// findInCall gives a call a declaration for each workspace that it makes. If the module has variables for sharing,
// they stand for the blocks inside.
func (f *finder) findInCall(in *tfcode.Instance) []*declaration {
	c := call{source: sourceOf(in.Module.Folder, in.Block), alone: true}
	child := installed(in)
	var inside []*declaration
	c.accepts = f.arguments[c.source]
	if child != nil {
		c.installed, inside = true, f.find(child)
		c.accepts, c.defaults = sharingVariables(child)
	} else {
		c.known = known(c.source)
	}
	if c.known != nil {
		c.accepts, c.idOutput = map[string]bool{globalFlag: true, consumerIDs: true, projectFlag: c.accepts[projectFlag]}, c.known.idOutput
		c.defaults = map[string]string{globalFlag: c.known.flagDefault, consumerIDs: c.known.listDefault}
	}
	k := kindHandle
	if len(c.accepts) > 0 {
		k = kindCall
	}

	var calls []*declaration
	byWorkspace := map[string]*declaration{}
	for _, inner := range inside {
		if inner.kind == kindLookup {
			continue
		}
		d := byWorkspace[inner.workspace]
		if d == nil {
			d = declared(in, k, identity{workspace: inner.workspace, organization: inner.organization})
			calls, byWorkspace[d.workspace] = append(calls, d), d
		}
		d.open = d.open || inner.open
		if inner.settings != nil {
			d.settings = inner.settings
		}
	}
	if len(calls) == 0 && (child == nil || k == kindCall) {
		calls = append(calls, declared(in, k, calledBy(in)))
	} else if len(calls) == 1 && calls[0].workspace == "" {
		calls[0].workspace = calledBy(in).workspace
	}
	c.alone = len(calls) == 1
	for _, d := range calls {
		d.call = c
	}
	if child != nil {
		noteIDOutputs(child, byWorkspace)
	}
	if k == kindCall {
		return calls
	}
	return append(calls, inside...)
}

func sharingVariables(m *tfcode.Module) (accepts map[string]bool, defaults map[string]string) {
	accepts, defaults = map[string]bool{}, map[string]string{}
	for _, name := range sharingAttributes() {
		if b := m.Block("var." + name); b != nil {
			accepts[name] = true
			if instances, _ := m.Instances(b); len(instances) == 1 {
				switch v, _ := instances[0].Attr("default"); {
				case !v.IsKnown():
				case v.IsNull():
					defaults[name] = "null"
				case v.Type() == cty.Bool:
					defaults[name] = strconv.FormatBool(v.True())
				case v.CanIterateElements() && v.LengthInt() == 0:
					defaults[name] = "[]"
				}
			}
		}
	}
	return accepts, defaults
}

func noteIDOutputs(m *tfcode.Module, byWorkspace map[string]*declaration) {
	for _, b := range m.Blocks {
		value := b.Body.Attributes["value"]
		if b.Type != "output" || value == nil {
			continue
		}
		instances, _ := m.Instances(b)
		for _, in := range instances {
			// A text that is no stand-in is no id, but the name, say.
			id := identify(in, value.Expr)
			if d := byWorkspace[id.workspace]; d != nil && id.workspace != "" && !id.assumed && d.idOutput == "" && asName(in.Eval(value.Expr)) == "" {
				d.idOutput = b.Labels[0]
			}
		}
	}
}
