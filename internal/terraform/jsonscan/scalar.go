package jsonscan

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// MaxText bounds each string that is returned.
	MaxText = 512
	// CutMark ends a string that was longer.
	CutMark = "…"
)

// Text consumes any value, and returns it if it is a string or a number, which Terraform converts to one.
func (s *Scanner) Text() string {
	c := s.Peek()
	s.Skip()
	if c != '"' && c != '-' && !isDigit(c) {
		return ""
	}
	return s.keptText()
}

// True consumes any value, and reports whether it is true or the string "true".
func (s *Scanner) True() bool {
	literal := s.Peek() == 't'
	return s.Text() == "true" || literal
}

// Integer consumes a whole number that is not negative.
func (s *Scanner) Integer(what string) int64 {
	s.skipSpace()
	s.scanNumber()
	n, err := strconv.ParseInt(string(s.kept), 10, 64)
	if err != nil || n < 0 {
		s.Expected(what)
	}
	return n
}

// keptText returns the latest string or number as valid UTF-8 with no control characters.
func (s *Scanner) keptText() string {
	text := string(s.kept)
	if len(text) > MaxText {
		text = strings.ToValidUTF8(text[:MaxText], "") + CutMark
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, text)
}

func (s *Scanner) keep(b []byte) {
	s.kept = append(s.kept, b[:min(len(b), cap(s.kept)-len(s.kept))]...)
}

func (s *Scanner) keepRune(r rune) {
	var b [utf8.UTFMax]byte
	s.keep(utf8.AppendRune(b[:0], r))
}

func (s *Scanner) scanString() {
	s.kept = s.kept[:0]
	if !s.accept('"') {
		s.Expected("a string")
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
			s.Expected("the end of a string")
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
func (s *Scanner) scanEscapes() {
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

func (s *Scanner) escape() rune {
	if i := strings.IndexByte(`"\/bfnrt`, s.current()); i >= 0 {
		s.pos++
		return rune("\"\\/\b\f\n\r\t"[i])
	}
	if !s.accept('u') {
		s.Expected("an escape")
	}
	var r rune
	for range 4 {
		digit := strings.IndexByte("0123456789abcdefABCDEF", s.current())
		if digit < 0 {
			s.Expected("an escape")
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

func (s *Scanner) scanNumber() {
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

func (s *Scanner) scanDigits() {
	if !isDigit(s.current()) {
		s.Expected("a JSON value")
	}
	for isDigit(s.current()) {
		s.keepCurrent()
	}
}

func (s *Scanner) keepOneOf(set string) bool {
	if strings.IndexByte(set, s.current()) < 0 {
		return false
	}
	s.keepCurrent()
	return true
}

func (s *Scanner) keepCurrent() {
	s.keep(s.buf[s.pos : s.pos+1])
	s.pos++
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
