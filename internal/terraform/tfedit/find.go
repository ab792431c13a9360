package tfedit

import (
	"path"
	"slices"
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
		default:
			continue
		}
		instances, why := m.Instances(b)
		for _, in := range instances {
			for _, d := range declare(in) {
				d.open = d.open || why != ""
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
	return f.arguments[sourceOf(m.Folder, b)] != nil || b.Body.Attributes["workspace_name"] != nil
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
	if c.accepts = f.arguments[c.source]; child != nil {
		c.installed, inside = true, f.find(child)
		c.accepts, c.defaults = sharingVariables(child)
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
		if d.open = d.open || inner.open; inner.settings != nil {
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

func sharingVariables(m *tfcode.Module) (accepts, defaults map[string]bool) {
	accepts, defaults = map[string]bool{}, map[string]bool{}
	for _, name := range sharingAttributes() {
		if b := m.Block("var." + name); b != nil {
			accepts[name] = true
			if instances, _ := m.Instances(b); len(instances) == 1 {
				v, _ := instances[0].Attr("default")
				defaults[name] = v.RawEquals(cty.True)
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
			// A known text is no id, but the name, say.
			id := identify(in, value.Expr)
			if d := byWorkspace[id.workspace]; d != nil && id.workspace != "" && !id.assumed && d.idOutput == "" && asText(in.Eval(value.Expr)) == "" {
				d.idOutput = b.Labels[0]
			}
		}
	}
}
