package scan

import "slices"

// IsOutsideModule reports whether u is the call of a module that comes from a registry or another repository, and is not installed.
func (u Unresolved) IsOutsideModule() bool { return u.Source != "" }

// ClearModules takes the calls that are known to read nothing out of Unresolved, and lists them in Cleared.
func (s *Scan) ClearModules(readsNothing func(Unresolved) bool) {
	for _, u := range s.Unresolved {
		if readsNothing(u) {
			u.Reason = "The module is not in the code. The summary of the workspace's state shows no read in it."
			s.Cleared = append(s.Cleared, u)
			s.Complete = true
		}
	}
	s.Unresolved = slices.DeleteFunc(slices.Clone(s.Unresolved), readsNothing)
	s.Complete = s.Complete && len(s.Unresolved) == 0
}
