package topology

// Managed reports whether other code owns producer's sharing, as state or a scan shows, or the settings declare.
func (g *Graph) Managed(producer *Workspace) bool {
	return len(g.Owners(producer)) > 0 || g.Org.DeclaredManaged[producer.ID]
}
