package topology

import "regexp"

var possibleName = regexp.MustCompile(`^[\w.-]{1,255}$`)

// PossibleName reports whether text could be a name or an id upstream. It allows more than any server does.
func PossibleName(text string) bool { return possibleName.MatchString(text) }
