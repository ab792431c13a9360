// Package jsonscan walks a JSON document of any size in constant memory. Its errors never quote the document.
package jsonscan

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

// The ways in which a document is refused. Any other error is the reader's, or one given to Fail.
var (
	ErrTooLarge   = errors.New("the document is too large")
	ErrTruncated  = errors.New("the document ends too early")
	ErrUnexpected = errors.New("expected")
)

// Scanner validates JSON as it passes, in constant memory. encoding/json cannot: even its
// token reader holds each string whole. After the first error every method does nothing.
type Scanner struct {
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

// New returns a scanner that reads at most limit bytes.
func New(r io.Reader, limit int64) *Scanner {
	return &Scanner{r: r, buf: make([]byte, 0, bufferSize), limit: limit, kept: make([]byte, 0, MaxText+1)}
}

// Err returns the first error.
func (s *Scanner) Err() error { return s.err }

// End consumes the rest of the stream, which must be blank.
func (s *Scanner) End() {
	s.skipSpace()
	if s.more() {
		s.Expected("nothing more")
	}
}

// Fail ends the scan with err, unless it has failed already.
func (s *Scanner) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.pos = len(s.buf)
}

// Expected reports a fault by its position alone, as the content may be secret.
func (s *Scanner) Expected(what string) {
	s.Fail(fmt.Errorf("%w %s near byte %d", ErrUnexpected, what, s.offset+int64(s.pos)))
}

// more reports whether a byte is waiting. A clean end of the stream is no error here.
func (s *Scanner) more() bool {
	for s.pos == len(s.buf) {
		if s.end != nil && !errors.Is(s.end, io.EOF) {
			s.Fail(fmt.Errorf("read the document: %w", s.end))
		}
		if s.err != nil || s.end != nil {
			return false
		}
		s.offset += int64(len(s.buf))
		var n int
		n, s.end = s.r.Read(s.buf[:cap(s.buf)])
		s.buf, s.pos = s.buf[:n], 0
		if s.offset+int64(n) > s.limit {
			s.Fail(ErrTooLarge)
		}
	}
	return true
}

// current returns the waiting byte, or 0 at an error. Inside a document the stream may not end.
func (s *Scanner) current() byte {
	if !s.more() {
		s.Fail(ErrTruncated)
		return 0
	}
	return s.buf[s.pos]
}

func (s *Scanner) accept(c byte) bool {
	if s.current() != c {
		return false
	}
	s.pos++
	return true
}

func (s *Scanner) skipSpace() {
	for s.more() {
		if c := s.buf[s.pos]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return
		}
		s.pos++
	}
}

// Peek returns the first byte of the next token.
func (s *Scanner) Peek() byte {
	s.skipSpace()
	return s.current()
}

func (s *Scanner) literal(word string) {
	for i := range len(word) {
		if !s.accept(word[i]) {
			s.Expected("a JSON value")
			return
		}
	}
}

// open enters an object or array and reports whether it has an item. null counts as an empty one.
func (s *Scanner) open(opening, closing byte, what string) bool {
	if s.Peek() == 'n' {
		s.literal("null")
		return false
	}
	if !s.accept(opening) {
		s.Expected(what)
		return false
	}
	if s.Peek() == closing {
		s.pos++
		return false
	}
	s.depth++
	if s.depth > maxDepth {
		s.Expected("less nesting")
	}
	return s.err == nil
}

// another moves past an item and reports whether one follows.
func (s *Scanner) another(closing byte) bool {
	s.skipSpace()
	if s.accept(',') {
		return true
	}
	if !s.accept(closing) {
		s.Expected("a comma or a closing bracket")
	}
	s.depth--
	return false
}

func (s *Scanner) key() {
	s.skipSpace()
	s.scanString()
	s.skipSpace()
	if !s.accept(':') {
		s.Expected("a colon")
	}
}

// Members yields the keys of an object. The loop's body must consume each value.
func (s *Scanner) Members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for ok := s.open('{', '}', "an object"); ok; ok = s.another('}') {
			s.key()
			if s.err != nil || !yield(s.keptText()) {
				return
			}
		}
	}
}

// Elements runs the loop's body, which must consume the value, for each element of an array.
func (s *Scanner) Elements() func(func() bool) {
	return func(yield func() bool) {
		for ok := s.open('[', ']', "an array"); ok; ok = s.another(']') {
			if !yield() {
				return
			}
		}
	}
}

// Skip consumes any value without allocating.
func (s *Scanner) Skip() {
	switch s.Peek() {
	case '{':
		for ok := s.open('{', '}', "an object"); ok; ok = s.another('}') {
			s.key()
			s.Skip()
		}
	case '[':
		for ok := s.open('[', ']', "an array"); ok; ok = s.another(']') {
			s.Skip()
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
