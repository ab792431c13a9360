package plan

import (
	"fmt"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// listed is how many items a sentence names before it counts the rest.
const listed = 8

// List joins items for a sentence: "a, b and c", or the first few "and 12 more".
func List(items []string) string {
	switch n := len(items); {
	case n <= 1:
		return strings.Join(items, "")
	case n > listed:
		return fmt.Sprintf("%s and %s more", strings.Join(items[:listed], ", "), prose.Number(n-listed))
	default:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
}

// Names is List for workspaces.
func Names(workspaces []*topology.Workspace) string {
	names := make([]string, len(workspaces))
	for i, w := range workspaces {
		names[i] = w.Name
	}
	return List(names)
}

// Reading names a pair for a sentence.
func Reading(producer, consumer *topology.Workspace) string {
	return consumer.Name + " reading " + producer.Name
}
