package selector

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The wildcards, as values that no character has.
const (
	anyRun rune = -1 - iota
	anyOne
)

// pattern is literal text, or a glob when wild is set.
type pattern struct {
	text     string
	anywhere bool
	wild     []rune
}

// compile reads unquoted * and ? as wildcards. With anywhere, the pattern may match any part of a string.
func compile(v value, fold, anywhere bool) pattern {
	var runes []rune
	for _, c := range v {
		switch {
		case c.is('*'):
			runes = append(runes, anyRun)
		case c.is('?'):
			runes = append(runes, anyOne)
		case fold:
			runes = append(runes, unicode.ToLower(c.r))
		default:
			runes = append(runes, c.r)
		}
	}
	if !slices.ContainsFunc(runes, func(r rune) bool { return r < 0 }) {
		return pattern{text: string(runes), anywhere: anywhere}
	}
	if anywhere {
		runes = slices.Concat([]rune{anyRun}, runes, []rune{anyRun})
	}
	return pattern{wild: slices.CompactFunc(runes, func(a, b rune) bool { return a == anyRun && b == anyRun })}
}

func (p *pattern) match(s string) bool {
	switch {
	case p.wild != nil:
		return glob(p.wild, s)
	case p.anywhere:
		return strings.Contains(s, p.text)
	}
	return s == p.text
}

// glob goes back only to the latest star, so that no pattern takes exponential time.
func glob(wild []rune, s string) bool {
	w, i, star, resume := 0, 0, -1, 0
	for i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case w < len(wild) && wild[w] == anyRun:
			star, resume = w, i
			w++
			if w == len(wild) {
				return true
			}
		case w < len(wild) && (wild[w] == anyOne || wild[w] == r):
			w, i = w+1, i+size
		case star >= 0:
			_, size = utf8.DecodeRuneInString(s[resume:])
			resume += size
			w, i = star+1, resume
		default:
			return false
		}
	}
	return w == len(wild) || w == len(wild)-1 && wild[w] == anyRun
}
