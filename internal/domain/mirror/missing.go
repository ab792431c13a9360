package mirror

import "fmt"

// minSuspicious is how many workspaces must vanish at once before Weir suspects the token's access, and keeps them.
const minSuspicious = 3

// Suspicion explains why a workspace list that lacks so many of the known workspaces is not believed. It is empty if it is.
func Suspicion(missing, known int) string {
	if missing < minSuspicious || 2*missing <= known {
		return ""
	}
	return fmt.Sprintf("%d of %d workspaces vanished from the list at once, which is likely a token problem, so Weir keeps them. "+
		"Check the token's team and permissions.", missing, known)
}
