package tfstate

import (
	"errors"
	"fmt"
	"io"
	"iter"
)

const (
	bufferSize = 64 << 10
	maxDepth   = 10_000
)

// scanner validates JSON as it passes, in constant memory. encoding/json cannot: even its
// token reader holds each string whole. After the first error every method does nothing.
type scanner struct {
	r      io.Reader
	buf    []byte
	pos    int
	offset int64 // of buf in the stream
	limit  int64
	depth  int
	kept   []byte // the start of the latest string or number
	end    error  // what the reader said after its last byte
	err    error
}

func newScanner(r io.Reader, limit int64) *scanner {
	return &scanner{r: r, buf: make([]byte, 0, bufferSize), limit: limit, kept: make([]byte, 0, maxText+1)}
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.pos = len(s.buf)
}

// expected reports a fault by its position alone, as the content may be secret.
func (s *scanner) expected(what string) {
	s.fail(fmt.Errorf("%w: expected %s near byte %d", ErrNotState, what, s.offset+int64(s.pos)))
}

// more reports whether a byte is waiting. A clean end of the stream is no error here.
func (s *scanner) more() bool {
	for s.pos == len(s.buf) {
		if s.end != nil && !errors.Is(s.end, io.EOF) {
			s.fail(fmt.Errorf("read the state: %w", s.end))
		}
		if s.err != nil || s.end != nil {
			return false
		}
		s.offset += int64(len(s.buf))
		var n int
		n, s.end = s.r.Read(s.buf[:cap(s.buf)])
		s.buf, s.pos = s.buf[:n], 0
		if s.offset+int64(n) > s.limit {
			s.fail(ErrTooLarge)
		}
	}
	return true
}

// current returns the waiting byte, or 0 at an error. Inside a document the stream may not end.
func (s *scanner) current() byte {
	if !s.more() {
		s.fail(ErrTruncated)
		return 0
	}
	return s.buf[s.pos]
}

func (s *scanner) accept(c byte) bool {
	if s.current() != c {
		return false
	}
	s.pos++
	return true
}

func (s *scanner) skipSpace() {
	for s.more() {
		if c := s.buf[s.pos]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return
		}
		s.pos++
	}
}

// peek returns the first byte of the next token.
func (s *scanner) peek() byte {
	s.skipSpace()
	return s.current()
}

func (s *scanner) literal(word string) {
	for i := range len(word) {
		if !s.accept(word[i]) {
			s.expected("a JSON value")
			return
		}
	}
}

// open enters an object or array and reports whether it has an item. null counts as an empty one.
func (s *scanner) open(opening, closing byte, what string) bool {
	if s.peek() == 'n' {
		s.literal("null")
		return false
	}
	if !s.accept(opening) {
		s.expected(what)
		return false
	}
	if s.peek() == closing {
		s.pos++
		return false
	}
	if s.depth++; s.depth > maxDepth {
		s.expected("less nesting")
	}
	return s.err == nil
}

// another moves past an item and reports whether one follows.
func (s *scanner) another(closing byte) bool {
	s.skipSpace()
	if s.accept(',') {
		return true
	}
	if !s.accept(closing) {
		s.expected("a comma or a closing bracket")
	}
	s.depth--
	return false
}

func (s *scanner) key() {
	s.skipSpace()
	s.scanString()
	s.skipSpace()
	if !s.accept(':') {
		s.expected("a colon")
	}
}

// members yields the keys of an object. The loop's body must consume each value.
func (s *scanner) members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for ok := s.open('{', '}', "an object"); ok; ok = s.another('}') {
			if s.key(); s.err != nil || !yield(s.keptText()) {
				return
			}
		}
	}
}

// elements runs the loop's body, which must consume the value, for each element of an array.
func (s *scanner) elements() func(func() bool) {
	return func(yield func() bool) {
		for ok := s.open('[', ']', "an array"); ok; ok = s.another(']') {
			if !yield() {
				return
			}
		}
	}
}

// skip consumes any value without allocating.
func (s *scanner) skip() {
	switch s.peek() {
	case '{':
		for ok := s.open('{', '}', "an object"); ok; ok = s.another('}') {
			s.key()
			s.skip()
		}
	case '[':
		for ok := s.open('[', ']', "an array"); ok; ok = s.another(']') {
			s.skip()
		}
	case '"':
		s.scanString()
	case 't':
		s.literal("true")
	case 'f':
		s.literal("false")
	case 'n':
		s.literal("null")
	default:
		s.scanNumber()
	}
}
