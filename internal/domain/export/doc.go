// Package export writes graphs, history and plans in formats for other tools. Names, tags and reasons stay inert in each.
package export
