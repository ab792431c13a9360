package store

import (
	"strconv"
	"strings"
)

// columns pairs column names with the variables that they are scanned into or written from,
// so that a statement and its arguments cannot fall out of step.
type columns []struct {
	name  string
	field any
}

func (cs columns) names() string {
	names := make([]string, len(cs))
	for i, c := range cs {
		names[i] = c.name
	}
	return strings.Join(names, ", ")
}

func (cs columns) fields() []any {
	fields := make([]any, len(cs))
	for i, c := range cs {
		fields[i] = c.field
	}
	return fields
}

// placeholders is "$1, $2, …" for the fields.
func (cs columns) placeholders() string {
	numbers := make([]string, len(cs))
	for i := range cs {
		numbers[i] = "$" + strconv.Itoa(i+1)
	}
	return strings.Join(numbers, ", ")
}

// insert is the statement that adds the fields to a table as one row.
func (cs columns) insert(table string) string {
	return `INSERT INTO ` + table + ` (` + cs.names() + `) VALUES (` + cs.placeholders() + `)`
}
