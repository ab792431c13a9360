package selector

import "slices"

// Uses reports whether the selector has a term with one of these Keys.
func (s Selector) Uses(keys ...string) bool {
	return slices.ContainsFunc(s.terms, func(t term) bool { return slices.Contains(keys, string(t.key)) })
}
