package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/prose"
)

// maxDiagnostics keeps the reply to a file of nonsense small.
const maxDiagnostics = 100

// Parse reads a rules file. Its error is an *Error, with one diagnostic for each mistake.
func Parse(source string) (*File, error) {
	if len(source) > MaxSize {
		return nil, &Error{[]Diagnostic{{1, 1, fmt.Sprintf(
			"The file is larger than the limit of %d KiB. Pick by tag or project in place of long lists of names.", MaxSize>>10)}}}
	}
	p := parser{text: clean(source), lines: map[string]int{}}
	body, mistake := syntax(p.text)
	if mistake != nil {
		return nil, &Error{[]Diagnostic{*mistake}}
	}
	f := p.file(body)
	if len(p.diagnostics) > 0 {
		slices.SortFunc(p.diagnostics, func(a, b Diagnostic) int {
			return cmp.Or(a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
		})
		return nil, &Error{p.diagnostics[:min(len(p.diagnostics), maxDiagnostics)]}
	}
	return f, nil
}

type parser struct {
	text        string
	diagnostics []Diagnostic
	// lines holds the line on which each rule name was first used.
	lines map[string]int
}

func (p *parser) report(at hcl.Range, format string, args ...any) {
	p.diagnostics = append(p.diagnostics, Diagnostic{at.Start.Line, at.Start.Column, fmt.Sprintf(format, args...)})
}

func (p *parser) file(body *hclsyntax.Body) *File {
	p.strays(body, "A rules file", nil, []string{"share", "forbid"})
	f := &File{}
	for i, block := range body.Blocks {
		if i == MaxRules {
			p.report(block.TypeRange, "A file holds at most %d rules.", MaxRules)
			break
		}
		switch block.Type {
		case "share":
			f.shares = append(f.shares, p.share(block))
		case "forbid":
			f.forbids = append(f.forbids, p.rule(block))
		}
	}
	slices.SortFunc(f.shares, compareRules)
	slices.SortFunc(f.forbids, compareRules)
	return f
}

func compareRules(a, b *rule) int {
	switch {
	case a.auto && !b.auto:
		return -1
	case b.auto && !a.auto:
		return 1
	}
	return strings.Compare(a.name, b.name)
}

// strays reports what a body should not hold. It returns the names that were probably meant,
// so that a misspelt one is not also reported as missing.
func (p *parser) strays(body *hclsyntax.Body, where string, attributes, blocks []string) (meant []string) {
	known := slices.Concat(blocks, attributes)
	unknown := func(at hcl.Range, what, name string) {
		nearest, _ := prose.Nearest(name, known...)
		meant = append(meant, nearest)
		p.report(at, "Unknown %s %q.%s %s takes %s.", what, name, prose.Question(name, known...), where, plan.List(known))
	}
	for name, attribute := range body.Attributes {
		if slices.Contains(blocks, name) {
			meant = append(meant, name)
			p.report(attribute.NameRange, "%s is a block: write it without the =.", name)
		} else if !slices.Contains(attributes, name) {
			unknown(attribute.NameRange, "attribute", name)
		}
	}
	for _, block := range body.Blocks {
		if slices.Contains(attributes, block.Type) {
			p.report(block.TypeRange, "%s is an attribute: write %s = followed by its value.", block.Type, block.Type)
		} else if !slices.Contains(blocks, block.Type) {
			unknown(block.TypeRange, "block", block.Type)
		}
	}
	return meant
}

// rule reads what share and forbid have in common.
func (p *parser) rule(block *hclsyntax.Block, attributes ...string) *rule {
	r := &rule{kind: block.Type, name: p.name(block)}
	sides := []string{"producers", "consumers"}
	meant := p.strays(block.Body, "A "+block.Type+" rule", attributes, sides)
	for i, into := range []*side{&r.producers, &r.consumers} {
		found := false
		for _, inner := range block.Body.Blocks {
			switch {
			case inner.Type != sides[i]:
			case found:
				p.report(inner.TypeRange, "A rule takes one %s block. Merge the two, or write a second rule.", inner.Type)
			default:
				*into, found = p.side(inner), true
			}
		}
		if !found && !slices.Contains(meant, sides[i]) {
			p.report(block.TypeRange, "This rule needs a %s block, such as %s { project = \"platform\" }.", sides[i], sides[i])
		}
	}
	return r
}

func (p *parser) name(block *hclsyntax.Block) string {
	if len(block.Labels) != 1 {
		p.report(block.TypeRange, "A rule takes one name, as in %s \"network\" {.", block.Type)
		return ""
	}
	name, at := block.Labels[0], block.LabelRanges[0]
	switch first := p.lines[strings.ToLower(name)]; {
	case strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > MaxNameLength ||
		strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		p.report(at, "A rule's name needs 1 to %d printable characters.", MaxNameLength)
	case first != 0:
		p.report(at, "Duplicate rule name %q: line %d uses it already. Give each rule its own.", name, first)
	default:
		p.lines[strings.ToLower(name)] = at.Start.Line
	}
	return name
}

func (p *parser) share(block *hclsyntax.Block) *rule {
	r := p.rule(block, "same_tags", "apply", "exclusive")
	if e := given(block.Body, "same_tags"); e != nil {
		r.sameTags = p.sameTags(e)
	}
	if e := given(block.Body, "apply"); e != nil {
		mode, _ := quoted(e)
		r.auto, r.onRequest = mode == "auto", mode == "request"
		if !r.auto && !r.onRequest && mode != "propose" {
			p.mismatch(e, `apply takes "propose", "auto" or "request".`+prose.Question(mode, "propose", "auto", "request"))
		}
	}
	if e := given(block.Body, "exclusive"); e != nil {
		var ok bool
		if r.exclusive, ok = boolean(e); !ok {
			p.mismatch(e, "exclusive takes true or false.")
		}
	}
	return r
}
