package rights

import "time"

// Binding gives a role to a group or to a verified email. Exactly one of the two is set.
type Binding struct {
	ID    string
	Group string
	Email string
	Role  Role
	// Seeded marks a binding that is in WEIR_BINDINGS.
	Seeded    bool
	CreatedBy string
	CreatedAt time.Time
	// ExpiresAt is nil for a binding that does not end.
	ExpiresAt *time.Time
	// Removed marks a binding that an admin took away, so that seeding does not bring it back.
	Removed bool
}

// Subject names who has the role, for people.
func (b Binding) Subject() string {
	if b.Email != "" {
		return b.Email
	}
	return "group " + b.Group
}

// String describes the binding in history.
func (b Binding) String() string {
	s := b.Subject() + ": " + b.Role.String()
	if b.ExpiresAt != nil {
		s += " until " + b.ExpiresAt.UTC().Format(time.RFC3339)
	}
	return s
}
