package scan

import "slices"

// Hiding returns a test of whether something unresolved in s may hide a read at an address.
func (s *Scan) Hiding() func(address string) bool {
	places := map[string]bool{}
	for _, u := range s.Unresolved {
		places[u.Address] = true
	}
	return func(address string) bool {
		for i, c := range address {
			if (c == '.' || c == '[') && places[address[:i]] {
				return true
			}
		}
		// A file that could not be read may hold anything.
		return places[address] || places[""]
	}
}

// Keep adds the reads of an earlier scan that lie where s could not look, such as in a module that is not installed.
func (s *Scan) Keep(earlier *Scan) {
	hides, found := s.Hiding(), map[string]bool{}
	for _, r := range s.Reads {
		found[r.Address] = true
	}
	s.Reads = slices.Clone(s.Reads)
	for _, r := range earlier.Reads {
		if !found[r.Address] && hides(r.Address) {
			s.Reads = append(s.Reads, r)
		}
	}
	s.Normalize()
}
