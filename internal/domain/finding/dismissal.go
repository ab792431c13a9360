package finding

import "time"

// Dismissal is someone's word that a finding needs no attention.
type Dismissal struct {
	FindingID string
	By        string
	Reason    string
	At        time.Time
}
