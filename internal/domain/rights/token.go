package rights

import (
	"fmt"
	"time"
)

// Token is an API token, without its secret.
type Token struct {
	ID        string
	Name      string
	Roles     []Role
	CreatedBy string
	CreatedAt time.Time
	ExpiresAt time.Time
	// LastUsedAt is exact to a minute, and nil for a token never used.
	LastUsedAt *time.Time
}

// String describes the token in history.
func (t Token) String() string {
	return fmt.Sprintf("%s (%s): %s", t.Name, t.ID, Describe(t.Roles))
}
