package topology

// strength ranks what an edge proves about dependency, the strongest first.
type strength uint8

const (
	seenRead strength = iota
	seenTrigger
	// assumedRead is a grant to a consumer whose reads are unknown, so that it may be in use.
	assumedRead
	// permission is any other grant. It is no dependency.
	permission
)

func strengthOf(kind Kind, consumerInspected bool) strength {
	switch {
	case kind == KindRead:
		return seenRead
	case kind == KindTrigger:
		return seenTrigger
	case consumerInspected:
		return permission
	}
	return assumedRead
}

// arc is an edge in the compact form that walks use: eight bytes, and no pointer to follow.
type arc struct {
	to       int32
	strength strength
}

func (a arc) kind() Kind {
	switch a.strength {
	case seenRead:
		return KindRead
	case seenTrigger:
		return KindTrigger
	default:
		return KindGrant
	}
}

func (a arc) depends() bool { return a.strength != permission }

func ofKinds(kinds Kinds) func(arc) bool {
	return func(a arc) bool { return kinds.Has(a.kind()) }
}
