package problem

import (
	"slices"
	"strings"
)

// OneOf returns the option that given spells, in any letter case, or "" if nothing is given.
// A misspelt filter must not pass for one that matches nothing.
func OneOf[S ~string](what, given string, options []S) (S, error) {
	if option := S(strings.ToLower(given)); given == "" || slices.Contains(options, option) {
		return option, nil
	}
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = string(option)
	}
	return "", New(Invalid, "invalid_request", "Unknown %s %.50q. Use one of: %s.", what, given, strings.Join(names, ", "))
}
