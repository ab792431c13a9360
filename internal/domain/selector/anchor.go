package selector

// Anchors lists the names or ids that its upstream, downstream and around terms start from, unless they are negated.
func (s Selector) Anchors() []string {
	var names []string
	for _, t := range s.terms {
		for _, a := range t.anchors {
			if !t.negated {
				names = append(names, a.name)
			}
		}
	}
	return names
}
