package rules

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/plan"
)

func (p *parser) sameTags(e hclsyntax.Expression) []plan.SameTag {
	const want = `same_tags takes a list of tag keys or sets of tags, such as ["region", ["staging", "production"]].`
	tuple, ok := e.(*hclsyntax.TupleConsExpr)
	if !ok {
		p.mismatch(e, want)
		return nil
	}
	var entries []plan.SameTag
	for _, element := range tuple.Exprs {
		key, _ := p.scalar(element)
		switch set, isSet := element.(*hclsyntax.TupleConsExpr); {
		case key != "":
			entries = append(entries, plan.SameTag{Key: key})
		case !isSet:
			p.report(element.Range(), "%s This item is %s.", want, describe(element))
		case len(set.Exprs) == 0:
			p.report(element.Range(), "%s This set is empty.", want)
		default:
			entries = append(entries, plan.SameTag{Set: texts(p.list(set, "A set in same_tags takes the names of tags."))})
		}
	}
	return entries
}
