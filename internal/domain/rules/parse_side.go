package rules

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/selector"
)

func (p *parser) side(block *hclsyntax.Block) side {
	if len(block.Labels) > 0 {
		p.report(block.LabelRanges[0], "A %s block takes no name.", block.Type)
	}
	var s side
	earlier := len(p.diagnostics)
	p.strays(block.Body, "A "+block.Type+" block", []string{"names", "project", "tags", "select"}, nil)
	if e := given(block.Body, "names"); e != nil {
		s.names = p.exact(p.list(e, `names takes a list of workspace names, such as ["net-prod"].`), "name")
	}
	if e := given(block.Body, "project"); e != nil {
		name, _ := quoted(e)
		projects := []item{{name, e}}
		if name == "" {
			projects = p.list(e, `project takes a project's name, such as "platform", or a list of them.`)
		}
		s.projects = p.exact(projects, "project")
	}
	if e := given(block.Body, "tags"); e != nil {
		s.tags = p.tags(e)
	}
	if e := given(block.Body, "select"); e != nil {
		s.selector = p.selector(e)
	}
	if len(p.diagnostics) == earlier && s.names == nil && s.projects == nil && len(s.tags) == 0 && s.selector.Empty() {
		p.report(block.TypeRange, `This %s block has no condition. Give names, project, tags or select; for every workspace, write select = "name:*".`, block.Type)
	}
	slices.SortFunc(s.tags, func(a, b tagCondition) int { return strings.Compare(a.key, b.key) })
	s.tags = slices.Compact(s.tags)
	return s
}

// exact makes a set of names in lower case. A wildcard would quietly match nothing, so it is a mistake.
func (p *parser) exact(items []item, term string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, it := range items {
		if strings.Contains(it.text, "*") {
			p.report(it.expr.Range(), "A %s is matched exactly here. For a glob, write select = %q.", term, term+":"+it.text)
		}
		set[strings.ToLower(it.text)] = true
	}
	return set
}

func (p *parser) tags(e hclsyntax.Expression) []tagCondition {
	var conditions []tagCondition
	object, ok := e.(*hclsyntax.ObjectConsExpr)
	if !ok {
		for _, it := range p.list(e, `tags takes a list of keys, such as ["app"], or a map, such as { env = "prod" }.`) {
			conditions = append(conditions, tagCondition{key: it.text, anyValue: true})
		}
		return conditions
	}
	values := map[string]string{}
	for _, entry := range object.Items {
		key := p.tagKey(entry.KeyExpr)
		value, ok := p.scalar(entry.ValueExpr)
		switch earlier, repeated := values[key]; {
		case key == "":
			p.report(entry.KeyExpr.Range(), "A tag's key is a word, or text in double quotes.")
		case !ok:
			p.report(entry.ValueExpr.Range(), "The tag %q takes one value: a string, a number or a boolean. This is %s.%s",
				key, describe(entry.ValueExpr), tagValueAdvice(key, entry.ValueExpr))
		case repeated && earlier != value:
			p.report(entry.KeyExpr.Range(), "The tag %q is given two values, and no workspace can have both.", key)
		default:
			values[key] = value
			conditions = append(conditions, tagCondition{key: key, value: value})
		}
	}
	return conditions
}

func (p *parser) tagKey(e hclsyntax.Expression) string {
	if word := hcl.ExprAsKeyword(e); word != "" {
		return word
	}
	if key, ok := e.(*hclsyntax.ObjectConsKeyExpr); ok {
		e = key.Wrapped
	}
	text, _ := p.scalar(e)
	return text
}

func tagValueAdvice(key string, value hclsyntax.Expression) string {
	key = selector.Quote(key)
	switch describe(value) {
	case "a list":
		return " For one of several, use select with tag:" + key + "=a," + key + "=b."
	case "null":
		return " For any value, put the key in a list, or use select with tag:" + key + "."
	}
	return ""
}

func (p *parser) selector(e hclsyntax.Expression) selector.Selector {
	source, ok := quoted(e)
	if !ok {
		p.mismatch(e, `select takes a selector in double quotes, such as "tag:env=prod".`)
		return selector.Selector{}
	}
	s, err := selector.ParseStrict(source)
	if mistake, ok := errors.AsType[*selector.Error](err); ok {
		at := e.Range()
		// Without escapes or a heredoc, the selector's own position is a column of the file.
		if p.text[at.Start.Byte:at.End.Byte] == `"`+source+`"` {
			at.Start.Column += mistake.Position
		}
		p.report(at, "%s", mistake.Error())
	}
	return s
}
