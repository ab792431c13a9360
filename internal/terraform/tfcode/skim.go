package tfcode

import (
	"bytes"
	"hash/maphash"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/scan"
)

// Most code is resources that neither read a workspace nor declare one, and parsing takes fifty times the memory of
// the text. So a Loader that skims sets those blocks aside, and parses one only if it is referred to or may use a read.

// skimmedFile is a file with the places of the blocks that were set aside.
type skimmedFile struct {
	name  string
	src   []byte
	aside []span
	types typeSet
}

type span struct {
	start, end, line int32
	// address is the hash of the block's address.
	address uint64
}

// setAside is what a Folder has not parsed.
type setAside struct {
	files []*skimmedFile

	mu sync.Mutex
	// places gives, for the hash of an address, the index of the file and of the span in it.
	places map[uint64][2]int32
	parsed map[*span]*Block
}

const spanBytes = 64

var addressSeed = maphash.MakeSeed()

// plainAddress returns the address of the resource or data block that text opens, unless Weir has an interest in its type.
func plainAddress(text []byte) string {
	// Any other spelling than that of terraform fmt is left to the parser.
	parts := bytes.SplitN(text, []byte(`"`), 5)
	if len(parts) < 5 || string(parts[2]) != " " || !bytes.HasPrefix(parts[4], []byte(" {")) {
		return ""
	}
	address := string(parts[1]) + "." + string(parts[3])
	switch {
	case strings.HasPrefix(address, "tfe_"), strings.HasPrefix(address, "weir_"), strings.HasPrefix(address, "terraform_remote_state."),
		strings.ContainsAny(address, `\$%`):
		return ""
	case string(parts[0]) == "resource ":
		return address
	case string(parts[0]) == "data ":
		return "data." + address
	}
	return ""
}

// skim parses a file but for its plain blocks. One that an override file changes is parsed, to be merged.
func (l *Loader) skim(p *parsed, name string, src []byte, overridden map[string]bool) {
	file := &skimmedFile{name: name, src: src, types: typeSet{}}
	var kept []span
	for s, line := (splitter{src: src}), int32(1); s.at < len(src); {
		start := s.at
		if !s.statement() {
			p.body, p.fault = l.parseSource(name, false, src, fileBlocks)
			return
		}
		text := src[start:s.at]
		here := span{start: int32(start), end: int32(s.at), line: line}
		line += int32(bytes.Count(text, []byte("\n")))
		switch address := plainAddress(text); {
		case address != "" && !overridden[address]:
			here.address = maphash.String(addressSeed, address)
			file.aside = append(file.aside, here)
			file.types.add(address)
		case !isBlank(text):
			kept = append(kept, here)
		}
	}
	l.reserve((len(file.aside) + len(file.types)) * spanBytes)
	p.body = &hclsyntax.Body{}
	for _, at := range kept {
		body, u := l.parseSpan(file, &at)
		if u != nil {
			p.fault = u
			return
		}
		p.body.Blocks = append(p.body.Blocks, body.Blocks...)
	}
	p.skimmed = file
}

// isBlank reports whether a line holds at most a comment.
func isBlank(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || (line[0] == '#' || bytes.HasPrefix(line, []byte("//"))) && bytes.IndexByte(line, '\r') < 0
}

func (l *Loader) parseSpan(file *skimmedFile, at *span) (*hclsyntax.Body, *scan.Unresolved) {
	src, start := file.src[at.start:at.end], hcl.Pos{Line: int(at.line), Column: 1, Byte: int(at.start)}
	if !l.admit(src) {
		return nil, new(fault("", hcl.Range{Filename: file.name, Start: start}, reasonTooMuch))
	}
	return parseNative(file.name, src, start)
}

// parseAside parses a block that was set aside, once. It gives nil if that fails.
func (f *Folder) parseAside(file *skimmedFile, at *span) *Block {
	f.aside.mu.Lock()
	defer f.aside.mu.Unlock()
	if b := f.aside.parsed[at]; b != nil {
		return b
	}
	body, u := f.loader.parseSpan(file, at)
	if u != nil || len(body.Blocks) != 1 {
		return nil
	}
	f.aside.parsed[at] = newBlock(body.Blocks[0], false)
	return f.aside.parsed[at]
}

// findAside returns the block with this address if it was set aside, or nil.
func (f *Folder) findAside(address string) *Block {
	if f.aside == nil {
		return nil
	}
	f.aside.mu.Lock()
	if f.aside.places == nil {
		f.aside.places = map[uint64][2]int32{}
		for i, file := range f.aside.files {
			for j, at := range file.aside {
				f.aside.places[at.address] = [2]int32{int32(i), int32(j)}
			}
		}
	}
	place, found := f.aside.places[maphash.String(addressSeed, address)]
	f.aside.mu.Unlock()
	if !found {
		return nil
	}
	file := f.aside.files[place[0]]
	return f.parseAside(file, &file.aside[place[1]])
}

// allBlocks gives Blocks, and then those that were set aside and may refer to a read.
func (m *Module) allBlocks() iter.Seq[*Block] {
	if m.aside == nil {
		return slices.Values(m.Blocks)
	}
	return func(yield func(*Block) bool) {
		for _, b := range m.Blocks {
			if !yield(b) {
				return
			}
		}
		carrying := map[string]bool{}
		for _, file := range m.aside.files {
			for i := range file.aside {
				at := &file.aside[i]
				if !m.run.spend(1 + int(at.end-at.start)/1024) {
					return
				} else if !m.mentionsRead(file.src[at.start:at.end], carrying) {
					continue
				}
				if b := m.parseAside(file, at); b == nil {
					m.run.stop("a block of " + file.name + " that may use a read does not parse, or is past the limit on code")
				} else if !yield(b) {
					return
				}
			}
		}
	}
}

// oddReference is a reference that is spread out with spaces or comments, or spelled with brackets.
var oddReference = regexp.MustCompile(`^(?:\.[\w-]+)?(?:\s+\.|\.\s|\.?\s*(?:#|//|/\*|\[))`)

// mentionsRead reports whether text names something that carries a read. A name in a string or a comment counts too.
func (m *Module) mentionsRead(text []byte, carrying map[string]bool) bool {
	for _, root := range []string{"data", "local", "var", "module", "ephemeral"} {
		for _, rest, found := bytes.Cut(text, []byte(root)); found; _, rest, found = bytes.Cut(rest, []byte(root)) {
			steps := 1
			if root == "data" || root == "ephemeral" {
				steps = 2
			}
			names := leadingSteps(rest, steps)
			if names == nil {
				if len(rest) > 0 && rest[0] != '"' && !isNameByte(rest[0]) && oddReference.Match(rest[:min(len(rest), 1000)]) {
					return true
				}
				continue
			}
			address := root + string(names)
			carries, asked := carrying[address]
			if !asked && m.run.spend(4) {
				reference := hcl.Traversal{hcl.TraverseRoot{Name: root}}
				for name := range strings.SplitSeq(string(names[1:]), ".") {
					reference = append(reference, hcl.TraverseAttr{Name: name})
				}
				carries = m.run.refersToRead(reference, m.env)
				carrying[address] = carries
			}
			if carries {
				return true
			}
		}
	}
	return false
}

// leadingSteps returns the n steps such as .name that text starts with, or nil.
func leadingSteps(text []byte, n int) []byte {
	end := 0
	for range n {
		if end+1 >= len(text) || text[end] != '.' || !isNameByte(text[end+1]) {
			return nil
		}
		for end++; end < len(text) && isNameByte(text[end]); {
			end++
		}
	}
	return text[:end]
}

func isNameByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '-' || c >= 0x80
}
