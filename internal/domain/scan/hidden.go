package scan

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
