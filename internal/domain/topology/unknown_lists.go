package topology

// ConsumerListsUnknown counts the lists that Consumers rests on and that have not been fetched.
func (*Graph) ConsumerListsUnknown(producer *Workspace) int {
	if producer.GrantsKnown {
		return 0
	}
	return 1
}

// ProducerListsUnknown is ConsumerListsUnknown for Producers.
func (g *Graph) ProducerListsUnknown(consumer *Workspace) int {
	unknown := 0
	for _, w := range g.workspaces {
		if !w.GrantsKnown && w != consumer {
			unknown++
		}
	}
	return unknown
}
