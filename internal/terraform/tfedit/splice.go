package tfedit

import (
	"cmp"
	"slices"
	"strings"
)

// splice replaces the bytes from start up to end.
type splice struct {
	start, end int
	text       string
}

func insertion(at int, text string) splice { return splice{at, at, text} }

func cut(start, end int) splice { return splice{start: start, end: end} }

// spliced makes all the splices at once. Cuts may overlap, and insertions at one place keep their order.
func spliced(text string, splices ...splice) string {
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	done := 0
	for _, s := range splices {
		out.WriteString(text[done:max(done, s.start)])
		out.WriteString(s.text)
		done = max(done, s.end)
	}
	return out.String() + text[done:]
}

// lineBreak is the line end that a file has at the first one after an offset, or else before it.
func lineBreak(text string, at int) string {
	i := strings.LastIndexByte(text[:at], '\n')
	if next := strings.IndexByte(text[at:], '\n'); next >= 0 {
		i = at + next
	}
	if i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

const blanks = " \t"

// lineStart returns where the line of an offset begins, and whether only blanks come between.
func lineStart(text string, at int) (start int, first bool) {
	before := strings.TrimRight(text[:at], blanks)
	if before == "" || strings.HasSuffix(before, "\n") {
		return len(before), true
	}
	return strings.LastIndexByte(before, '\n') + 1, false
}

// indentAt is the indentation of the line of an offset.
func indentAt(text string, at int) string {
	start, _ := lineStart(text, at)
	return text[start:afterBlanks(text, start)]
}

func afterBlanks(text string, at int) int {
	return len(text) - len(strings.TrimLeft(text[at:], blanks))
}

func beforeBlanks(text string, at int) int { return len(strings.TrimRight(text[:at], blanks)) }
