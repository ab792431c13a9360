package topology

// CodePlace is a line of code, which is the same for all the workspaces that run it.
type CodePlace struct {
	// Owner is the repository or, for code that has none, the workspace.
	Owner, File string
	Line        int
}

// Place is a position in the scanned code.
func (s *Scan) Place(file string, line int) CodePlace {
	if s.Repository == "" {
		return CodePlace{s.Workspace, file, line}
	}
	return CodePlace{s.Repository, file, line}
}
