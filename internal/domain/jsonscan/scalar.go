package tfstate

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxText bounds each kept string. Workspace names are far shorter; a longer address is cut.
	maxText = 512
	cutMark = "…"
)

// text consumes any value, and returns it if it is a string or a number, which Terraform converts to one.
func (s *scanner) text() string {
	c := s.peek()
	s.skip()
	if c != '"' && c != '-' && !isDigit(c) {
		return ""
	}
	return s.keptText()
}

// integer consumes a whole number that is not negative.
func (s *scanner) integer(what string) int64 {
	s.skipSpace()
	s.scanNumber()
	n, err := strconv.ParseInt(string(s.kept), 10, 64)
	if err != nil || n < 0 {
		s.expected(what)
	}
	return n
}

// keptText returns the latest string or number as valid UTF-8 with no control characters.
func (s *scanner) keptText() string {
	text := string(s.kept)
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + cutMark
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, text)
}

func (s *scanner) keep(b []byte) {
	s.kept = append(s.kept, b[:min(len(b), cap(s.kept)-len(s.kept))]...)
}

func (s *scanner) keepRune(r rune) {
	var b [utf8.UTFMax]byte
	s.keep(utf8.AppendRune(b[:0], r))
}

func (s *scanner) scanString() {
	s.kept = s.kept[:0]
	if !s.accept('"') {
		s.expected("a string")
	}
	for s.err == nil {
		plain := plainPrefix(s.buf[s.pos:])
		s.keep(plain)
		s.pos += len(plain)
		switch {
		case s.accept('"'):
			return
		case s.accept('\\'):
			s.scanEscapes()
		case s.current() < ' ':
			s.expected("the end of a string")
		}
	}
}

// plainPrefix returns the bytes that stand for themselves in a string. Nearly all of a large state passes
// through this loop, in a buffer that no other goroutine sees, so the race detector would only slow it.
//
//go:norace
func plainPrefix(b []byte) []byte {
	for i, c := range b {
		if c == '"' || c == '\\' || c < ' ' {
			return b[:i]
		}
	}
	return b
}

// scanEscapes reads what follows a backslash, and the next escape too if the two may be a surrogate pair.
func (s *scanner) scanEscapes() {
	r := s.escape()
	for utf16.IsSurrogate(r) && s.accept('\\') {
		next := s.escape()
		if pair := utf16.DecodeRune(r, next); pair != utf8.RuneError {
			r = pair
			break
		}
		s.keepRune(utf8.RuneError)
		r = next
	}
	s.keepRune(r)
}

func (s *scanner) escape() rune {
	if i := strings.IndexByte(`"\/bfnrt`, s.current()); i >= 0 {
		s.pos++
		return rune("\"\\/\b\f\n\r\t"[i])
	}
	if !s.accept('u') {
		s.expected("an escape")
	}
	var r rune
	for range 4 {
		digit := strings.IndexByte("0123456789abcdefABCDEF", s.current())
		if digit < 0 {
			s.expected("an escape")
			return 0
		}
		if digit >= 16 {
			digit -= 6
		}
		r = r<<4 | rune(digit)
		s.pos++
	}
	return r
}

func (s *scanner) scanNumber() {
	s.kept = s.kept[:0]
	s.keepOneOf("-")
	if !s.keepOneOf("0") {
		s.scanDigits()
	}
	if s.keepOneOf(".") {
		s.scanDigits()
	}
	if s.keepOneOf("eE") {
		s.keepOneOf("+-")
		s.scanDigits()
	}
}

func (s *scanner) scanDigits() {
	if !isDigit(s.current()) {
		s.expected("a JSON value")
	}
	for isDigit(s.current()) {
		s.keepCurrent()
	}
}

func (s *scanner) keepOneOf(set string) bool {
	if strings.IndexByte(set, s.current()) < 0 {
		return false
	}
	s.keepCurrent()
	return true
}

func (s *scanner) keepCurrent() {
	s.keep(s.buf[s.pos : s.pos+1])
	s.pos++
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
