package rules

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/prose"
)

// maxOperators bounds chains such as !!!x, which nest in the parser without a bracket. Valid files have next to none.
const maxOperators = 1000

// clean drops what editors add, so that positions are those that a person sees.
// To HCL a lone CR ends no line, so the first comment would swallow every rule.
func clean(source string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(prose.Decode([]byte(source)))
}

// syntax parses HCL. It reports only the first mistake, as the rest mostly follow from it.
func syntax(text string) (*hclsyntax.Body, *Diagnostic) {
	if d := encodingFault(text); d != nil {
		return nil, d
	}
	tokens, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos)
	if d := nestingFault(tokens); d != nil {
		return nil, d
	}
	file, diagnostics := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	for _, d := range diagnostics {
		if d.Severity != hcl.DiagError {
			continue
		}
		at := hcl.InitialPos
		if d.Subject != nil {
			at = d.Subject.Start
		}
		if r, _ := utf8.DecodeRuneInString(text[min(at.Byte, len(text)):]); !unicode.IsPrint(r) && r != '\n' && r != '\t' {
			return nil, &Diagnostic{at.Line, at.Column, fmt.Sprintf("There is an invisible character here, %U. Delete it, or type a plain space.", r)}
		}
		// HCL writes other places as "file:line,column", and this file has no name.
		return nil, &Diagnostic{at.Line, at.Column, d.Summary + ". " + strings.ReplaceAll(d.Detail, " at :", " at line ")}
	}
	return file.Body.(*hclsyntax.Body), nil
}

func encodingFault(text string) *Diagnostic {
	line, column := 1, 1
	for i, r := range text {
		if _, size := utf8.DecodeRuneInString(text[i:]); r == 0 || r == utf8.RuneError && size == 1 {
			return &Diagnostic{line, column, "This is not UTF-8 text, or it holds a NUL byte. Save the file as UTF-8."}
		}
		column++
		if r == '\n' {
			line, column = line+1, 1
		}
	}
	return nil
}

// nestingFault runs before the parser, which recurses without a limit.
func nestingFault(tokens hclsyntax.Tokens) *Diagnostic {
	depth, operators := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote,
			hclsyntax.TokenOHeredoc, hclsyntax.TokenTemplateInterp:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote,
			hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateSeqEnd:
			depth = max(0, depth-1)
		case hclsyntax.TokenTemplateControl:
			depth++
			operators++
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenStar:
			operators++
		}
		if at := t.Range.Start; depth > MaxDepth {
			return &Diagnostic{at.Line, at.Column, fmt.Sprintf("This is nested more than %d deep. Look for a bracket that is not closed.", MaxDepth)}
		} else if operators > maxOperators {
			return &Diagnostic{at.Line, at.Column, fmt.Sprintf("There are more than %d operators. Rules take plain values only.", maxOperators)}
		}
	}
	return nil
}
