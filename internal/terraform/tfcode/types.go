package tfcode

import (
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
)

// typeSet gathers the types of resources and data sources.
type typeSet map[string]bool

// add takes the address of a resource or a data block.
func (s typeSet) add(address string) {
	if end := strings.LastIndexByte(address, '.'); end > 0 && len(s) < scan.MaxTypes && !s[address[:end]] {
		s[strings.Clone(address[:end])] = true
	}
}

// types lists the types of the blocks in the module and in those that it calls, whether or not they have an instance.
func (m *Module) types() scan.Types {
	found, visited := typeSet{}, map[*Folder]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		if n.folder == nil || visited[n.folder] {
			return
		}
		visited[n.folder] = true
		for _, b := range n.folder.Blocks {
			switch b.Type {
			case "resource", "data":
				found.add(b.Address)
			case "module":
				visit(m.run.child(n, b))
			}
		}
		if aside := n.folder.aside; aside != nil {
			for _, file := range aside.files {
				maps.Copy(found, file.types)
			}
		}
	}
	visit(m.node)
	return scan.TypesOf(slices.Collect(maps.Keys(found))...)
}
