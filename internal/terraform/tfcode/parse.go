package tfcode

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/scan"
)

const reasonNesting = "The file nests brackets or chains operators more than 1,000 deep."

// parseFile parses either syntax. blocks says which JSON properties are blocks.
func parseFile(name string, isJSON bool, src []byte, blocks jsonBlocks) (*hclsyntax.Body, *scan.Unresolved) {
	if isJSON {
		return parseJSON(name, src, blocks)
	}
	return parseNative(name, src, hcl.InitialPos)
}

// parseNative parses a file, or the part of one that begins at start.
func parseNative(name string, src []byte, start hcl.Pos) (*hclsyntax.Body, *scan.Unresolved) {
	if at, deep := tooDeep(src, name, hclsyntax.LexConfig); deep {
		at.Start.Line += start.Line - 1
		return nil, new(fault("", at, reasonNesting))
	}
	// To HCL a lone CR ends no line, so a comment would swallow the code after it.
	if cr := bytes.IndexByte(src, '\r'); cr >= 0 && !bytes.Contains(src[cr:len(src)-1], []byte("\n")) && len(bytes.TrimSpace(src[cr:])) > 0 {
		return nil, new(fault("", startOf(name), "The file's lines end with CR alone. Save it with LF or CRLF."))
	}
	file, diagnostics := hclsyntax.ParseConfig(src, name, start)
	if diagnostics.HasErrors() {
		return nil, syntaxFault(name, src, diagnostics)
	}
	return file.Body.(*hclsyntax.Body), nil
}

func startOf(file string) hcl.Range { return hcl.Range{Filename: file, Start: hcl.InitialPos} }

// syntaxFault gives only the position, as the parser's own messages quote the source.
func syntaxFault(name string, src []byte, diagnostics hcl.Diagnostics) *scan.Unresolved {
	at := startOf(name)
	if subject := diagnostics[0].Subject; subject != nil {
		at.Start = subject.Start
	}
	if !utf8.Valid(src) || bytes.IndexByte(src, 0) >= 0 {
		return new(fault("", at, "The file is not UTF-8 text. Save it as UTF-8."))
	}
	return new(fault("", at, fmt.Sprintf("The file does not parse at column %d. Run terraform validate to see why.", at.Start.Column)))
}

type lexer func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// tooDeep runs before the parser, which recurses without a limit. Most files are too plain to need the tokens.
func tooDeep(src []byte, name string, lex lexer) (hcl.Range, bool) {
	openers := 0
	for _, c := range []byte("([{!-?*") {
		openers += bytes.Count(src, []byte{c})
	}
	if openers <= MaxNesting && len(src) <= 64<<10 {
		return hcl.Range{}, false
	}
	tokens, _ := lex(src, name, hcl.InitialPos)
	// A bracket is the depth just inside it. Operators add to that until their expression ends.
	type bracket struct {
		depth int
		// byLine says that a line break ends an expression, as in a block or an object.
		byLine bool
	}
	opened, depth := []bracket{{}}, 0
	for i, t := range tokens {
		inner := &opened[len(opened)-1]
		switch t.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote,
			hclsyntax.TokenOHeredoc, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			if t.Type == hclsyntax.TokenOBrack && i > 0 && endsTerm(tokens[i-1]) {
				depth++ // An index nests in the tree after its bracket has closed.
			} else if t.Type == hclsyntax.TokenTemplateControl {
				depth = max(inner.depth, depth+directiveDepth[firstWord(tokens[i+1:])])
			}
			depth++
			opened = append(opened, bracket{depth, t.Type == hclsyntax.TokenOBrace && firstWord(tokens[i+1:]) != "for"})
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote,
			hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateSeqEnd:
			if len(opened) > 1 {
				depth, opened = inner.depth-1, opened[:len(opened)-1]
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			depth = inner.depth
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
			if inner.byLine && bytes.HasSuffix(t.Bytes, []byte("\n")) {
				depth = inner.depth
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenStar, hclsyntax.TokenPlus,
			hclsyntax.TokenSlash, hclsyntax.TokenPercent, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenEqualOp,
			hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan,
			hclsyntax.TokenGreaterThanEq:
			depth++
		}
		if depth > MaxNesting {
			return t.Range, true
		}
	}
	return hcl.Range{}, false
}

// directiveDepth is what each directive of a template does to the depth of the text after it.
var directiveDepth = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}

func firstWord(tokens hclsyntax.Tokens) string {
	for _, t := range tokens {
		if t.Type != hclsyntax.TokenNewline && t.Type != hclsyntax.TokenComment {
			return string(t.Bytes)
		}
	}
	return ""
}

func endsTerm(t hclsyntax.Token) bool {
	return t.Type == hclsyntax.TokenCBrack || t.Type == hclsyntax.TokenIdent || t.Type == hclsyntax.TokenNumberLit ||
		t.Type == hclsyntax.TokenNewline || t.Type == hclsyntax.TokenComment
}

// parseText parses an expression or a template that is not a file of its own. It returns nil if that fails.
func parseText(text string, at hcl.Range, template bool) hclsyntax.Expression {
	lex, parse := hclsyntax.LexExpression, hclsyntax.ParseExpression
	if template {
		lex, parse = hclsyntax.LexTemplate, hclsyntax.ParseTemplate
	}
	if _, deep := tooDeep([]byte(text), at.Filename, lex); deep {
		return nil
	}
	expr, diagnostics := parse([]byte(text), at.Filename, at.Start)
	if diagnostics.HasErrors() {
		return nil
	}
	return expr
}

// clip makes a path or an address fit a scan.
func clip(s string) string {
	if scan.IsText(s) {
		return s
	}
	s = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, s)
	if len(s) > scan.MaxText {
		s = strings.ToValidUTF8(s[:scan.MaxText-len("…")], "") + "…"
	}
	return s
}
