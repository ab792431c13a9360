package selector

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// char is one character of a term, with the quotes taken off.
type char struct {
	r      rune
	quoted bool
	offset int
}

// is reports whether c is this punctuation and not protected by quotes.
func (c char) is(r rune) bool { return c.r == r && !c.quoted }

// value is a term, or a part of one.
type value []char

func (v value) String() string {
	runes := make([]rune, len(v))
	for i, c := range v {
		runes[i] = c.r
	}
	return string(runes)
}

// cut splits v around the first unquoted sep, and returns the offset just after it.
func (v value) cut(sep rune) (before, after value, offset int, found bool) {
	i := slices.IndexFunc(v, func(c char) bool { return c.is(sep) })
	if i < 0 {
		return v, nil, 0, false
	}
	return v[:i], v[i+1:], v[i].offset + 1, true
}

// field is one term's characters, and where it starts.
type field struct {
	value
	offset int
}

// scan splits source at the spaces outside quotes.
func scan(source string) ([]field, error) {
	var (
		fields          []field
		inside, escaped bool
		quote           = -1
	)
	for offset, r := range source {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return nil, errorAt(source, offset, "expected printable UTF-8 text, found %q.", r)
		}
		if quote < 0 && unicode.IsSpace(r) {
			inside = false
			continue
		}
		if !inside {
			fields, inside = append(fields, field{offset: offset}), true
		}
		switch last := &fields[len(fields)-1]; {
		case escaped || r != '"' && (r != '\\' || quote < 0):
			last.value, escaped = append(last.value, char{r, quote >= 0, offset}), false
		case r == '\\':
			escaped = true
		case quote < 0:
			quote = offset
		default:
			quote = -1
		}
	}
	if quote >= 0 {
		return nil, errorAt(source, quote, "expected a closing quote to match this one.")
	}
	return fields, nil
}
