package scan

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// MaxTypes bounds the types that are kept of one workspace.
const MaxTypes = 1000

// Types is a set of resource types, with "data." before those of data sources. It is one string, sorted and with spaces
// between, because a graph holds two for each workspace and a list would take three times the memory.
type Types string

var typePattern = regexp.MustCompile(`^(data\.)?[A-Za-z_][\w-]{0,127}$`)

// IsType reports whether a resource or a data source can have this type.
func IsType(name string) bool { return typePattern.MatchString(name) }

// TypesOf leaves out repeats, what is no type, and any past MaxTypes.
func TypesOf(names ...string) Types {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	names = slices.DeleteFunc(names, func(name string) bool { return !IsType(name) })
	return Types(strings.Join(names[:min(len(names), MaxTypes)], " "))
}

// All gives each type once.
func (t Types) All() iter.Seq[string] { return strings.FieldsSeq(string(t)) }

// With is the union of both sets.
func (t Types) With(more Types) Types { return TypesOf(strings.Fields(string(t + " " + more))...) }
