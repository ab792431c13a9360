package tfedit

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// verify evaluates the patched code, and returns the wants whose edit of an origin misses its aim or does more. A local
// or a variable may also feed another workspace's list, say, or the for_each that makes the workspaces.
func (p *patch) verify(ctx context.Context, wants []*want) (map[*want]bool, error) {
	faulty := map[*want]bool{}
	blame := func(wants []*want) {
		for _, w := range wants {
			faulty[w] = true
		}
	}
	byRoot := map[string][]*want{}
	var followed []*want
	for _, w := range wants {
		if w.followed != nil {
			dir := rootOf(w.at.Module).Dir
			followed, byRoot[dir] = append(followed, w), append(byRoot[dir], w)
		}
	}
	if len(followed) == 0 {
		return faulty, nil
	}
	// Both sides are evaluated afresh, so that each has the evaluator's whole limit.
	before, err := Load(ctx, p.code.files)
	if err != nil {
		return nil, err
	}
	edited := editedFS{p.code.files, map[string][]byte{}}
	for _, f := range p.Files {
		edited.content[f.Path] = f.After
	}
	after, unusable := Load(ctx, edited)
	if unusable != nil {
		blame(followed)
		return faulty, ctx.Err()
	}

	now, suspects := map[string]*declaration{}, map[*originEdit]bool{}
	// suspect notes who is at fault for a declaration: other wants that edited an origin of its sharing, or else its own want.
	unexplained := false
	suspect := func(d *declaration, own *want) {
		edits := p.othersEdits(d, own)
		for _, edit := range edits {
			suspects[edit] = true
		}
		if len(edits) == 0 && own != nil && own.followed != nil {
			faulty[own] = true
		} else if len(edits) == 0 {
			unexplained = true
		}
	}
	for _, d := range after.declarations {
		now[d.key()] = d
	}
	for _, d := range p.code.declarations {
		w := p.wants[p.id(d.workspace)]
		want := p.stated(d)
		switch {
		case d.kind == kindLookup:
			continue
		case w != nil && w.followed != nil && w.at == d:
			want.apply(*w.followed)
		case w != nil && w.followed != nil && w.maker == d:
			want.apply(change{flags: map[string]bool{globalFlag: w.flags()[globalFlag]}})
		case w != nil && w.patched && w.at == d:
			// It was edited in the block, and only a flag can be changed behind its back, by the edit of another's origin.
			if edited := now[d.key()]; edited != nil && w.setsMode && edited.flagsContradict(w) {
				suspect(d, w)
			}
			continue
		}
		if now[d.key()] == nil || !want.equal(p.stated(now[d.key()])) {
			suspect(d, w)
		}
	}
	for edit := range suspects {
		blame(edit.by)
	}
	if unexplained {
		blame(followed)
	}
	for i, root := range before.roots {
		if len(byRoot[root.Dir]) > 0 && (len(after.roots) != len(before.roots) || !sameEffect(root, after.roots[i])) {
			blame(byRoot[root.Dir])
		}
	}
	return faulty, ctx.Err()
}

// key is the same for a declaration before and after an edit.
func (d *declaration) key() string {
	return fmt.Sprint(rootOf(d.Module).Dir, " ", d.Address, " ", d.workspace)
}

// othersEdits returns the edits of the origins of d's sharing that serve other wants than its own, which may be nil.
func (p *patch) othersEdits(d *declaration, own *want) (edits []*originEdit) {
	for _, name := range sharingAttributes() {
		for _, o := range p.code.origins(d, name) {
			if edit := p.origins[o.spot()]; edit != nil && (len(edit.by) > 1 || edit.by[0] != own) {
				edits = append(edits, edit)
			}
		}
	}
	return edits
}

// statement is what a declaration says of sharing. A flag that is not stated and has no default is missing, and an unknown consumer is "".
type statement struct {
	flags     map[string]string
	consumers map[string]bool
}

func (p *patch) stated(d *declaration) statement {
	s := statement{flags: map[string]string{}}
	for _, name := range []string{globalFlag, projectFlag} {
		if value, stated, known := d.flag(name); stated {
			s.flags[name] = fmt.Sprint(value, known)
		} else if d.expression(name) == nil && (d.defaults[name] == "true" || d.defaults[name] == "false") {
			s.flags[name] = d.defaults[name] + " true"
		}
	}
	if d.expression(consumerIDs) == nil && d.defaults[consumerIDs] == "[]" {
		s.consumers = map[string]bool{}
	} else if d.states(consumerIDs) {
		s.consumers = map[string]bool{}
		ids, _ := p.items(d, d.expression(consumerIDs), true)
		for _, id := range ids {
			s.consumers[id] = true
		}
	}
	return s
}

func (s *statement) apply(c change) {
	for name, value := range c.flags {
		s.flags[name] = fmt.Sprint(value, true)
	}
	if c.list && s.consumers == nil {
		s.consumers = map[string]bool{}
	}
	maps.DeleteFunc(s.consumers, func(id string, _ bool) bool { return c.lose[id] })
	for _, id := range c.add {
		s.consumers[id] = true
	}
}

func (s *statement) equal(other statement) bool {
	return maps.Equal(s.flags, other.flags) && maps.Equal(s.consumers, other.consumers) && (s.consumers == nil) == (other.consumers == nil)
}

// sameEffect reports whether a root module's resources and outputs are as they were, apart from sharing and what was added.
func sameEffect(before, after *tfcode.Module) bool {
	was, is := map[string]cty.Value{}, map[string]cty.Value{}
	effect(before, was)
	effect(after, is)
	for key, v := range was {
		if now, kept := is[key]; !kept || !now.RawEquals(v) {
			return false
		}
	}
	return true
}

func effect(m *tfcode.Module, values map[string]cty.Value) {
	for _, b := range m.Blocks {
		if b.Type != "resource" && b.Type != "module" && (b.Type != "output" || m.Call != nil) {
			continue
		}
		instances, _ := m.Instances(b)
		address := b.Address
		if m.Call != nil {
			address = m.Call.Address + "." + address
		}
		values[address+" instances"] = cty.NumberIntVal(int64(len(instances)))
		for _, in := range instances {
			if child := installed(in); child != nil {
				effect(child, values)
			} else {
				arguments(in, in.Address, b.Body, values)
			}
		}
	}
}

func arguments(in *tfcode.Instance, address string, body *hclsyntax.Body, values map[string]cty.Value) {
	for name, attr := range body.Attributes {
		ofInstances := body == in.Block.Body && slices.Contains([]string{"for_each", "count", "depends_on"}, name)
		if !ofInstances && !slices.Contains(sharingAttributes(), name) {
			values[address+" "+name], _ = in.Eval(attr.Expr)
		}
	}
	for i, nested := range body.Blocks {
		if nested.Type != "lifecycle" {
			arguments(in, fmt.Sprint(address, " ", i), nested.Body, values)
		}
	}
}

// editedFS is a directory in which some files have another content.
type editedFS struct {
	fs.FS
	content map[string][]byte
}

type editedFile struct {
	fs.File
	content *bytes.Reader
}

func (f editedFile) Read(buffer []byte) (int, error) { return f.content.Read(buffer) }

type editedInfo struct {
	fs.FileInfo
	size int64
}

func (i editedInfo) Size() int64 { return i.size }

func (e editedFS) Open(name string) (fs.File, error) {
	file, err := e.FS.Open(name)
	if content, edited := e.content[name]; edited && err == nil {
		return editedFile{file, bytes.NewReader(content)}, nil
	}
	return file, err
}

// Stat opens only what was edited, as opening a pipe would wait for ever.
func (e editedFS) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(e.FS, name)
	if content, edited := e.content[name]; edited && err == nil {
		return editedInfo{info, int64(len(content))}, nil
	}
	return info, err
}

func (e editedFS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(e.FS, name) }

func (e editedFS) ReadLink(name string) (string, error) { return fs.ReadLink(e.FS, name) }
