package tfcode

import (
	"bytes"
	"regexp"
)

// splitter finds where the top-level blocks of a file end, about a hundred times faster than HCL's lexer and with
// no memory. It knows only brackets, comments, strings and heredocs, and gives up on anything that is odd.
type splitter struct {
	src   []byte
	at    int
	depth int
}

var heredocOpening = regexp.MustCompile(`^<<-?([A-Za-z_][\w-]*)\r?\n`)

func (s *splitter) sees(text string) bool { return bytes.HasPrefix(s.src[s.at:], []byte(text)) }

// statement moves past the next line break that is inside nothing, or to the end.
func (s *splitter) statement() bool { return s.code('\n') }

// code moves past closer.
func (s *splitter) code(closer byte) bool {
	s.depth++
	if s.depth > MaxNesting {
		return false
	}
	for ok := true; ok; {
		if s.at == len(s.src) {
			s.depth--
			return closer == '\n'
		}
		c := s.src[s.at]
		s.at++
		switch c {
		case closer:
			s.depth--
			return true
		case '{':
			ok = s.code('}')
		case '}':
			ok = false
		case '"':
			ok = s.quoted()
		case '#':
			s.toEndOfLine()
		case '/':
			ok = s.comment()
		case '<':
			ok = !s.sees("<") || s.heredoc()
		}
	}
	return false
}

func (s *splitter) toEndOfLine() {
	if n := bytes.IndexByte(s.src[s.at:], '\n'); n >= 0 {
		s.at += n
	} else {
		s.at = len(s.src)
	}
}

func (s *splitter) comment() bool {
	if s.sees("/") {
		s.toEndOfLine()
	} else if s.sees("*") {
		n := bytes.Index(s.src[s.at+1:], []byte("*/"))
		s.at += n + len("**/")
		return n >= 0
	}
	return true
}

func (s *splitter) quoted() bool {
	for s.at < len(s.src) {
		switch s.src[s.at] {
		case '"':
			s.at++
			return true
		case '\n':
			return false
		case '\\':
			s.at += 2
		default:
			if !s.templateText() {
				return false
			}
		}
	}
	return false
}

// templateText moves past one character of a string, or past the ${…} or %{…} that it opens.
func (s *splitter) templateText() bool {
	c := s.src[s.at]
	s.at++
	switch {
	case c != '$' && c != '%':
	case s.sees("{"):
		s.at++
		return s.code('}')
	case s.sees(string(c) + "{"):
		// After a third sign it is unclear which two make the escape.
		before := s.src[s.at-2]
		s.at += 2
		return before != '$' && before != '%'
	}
	return true
}

func (s *splitter) heredoc() bool {
	opening := heredocOpening.FindSubmatch(s.src[s.at-1 : min(len(s.src), s.at+200)])
	if opening == nil {
		return false
	}
	for s.at += len(opening[0]) - 1; s.at < len(s.src); s.at++ {
		start := s.at
		s.toEndOfLine()
		if bytes.Equal(bytes.TrimSpace(s.src[start:s.at]), opening[1]) {
			return true
		}
		for s.at = start; s.at < len(s.src) && s.src[s.at] != '\n'; {
			if !s.templateText() {
				return false
			}
		}
	}
	return false
}
