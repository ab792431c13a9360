package ledger

// Page asks for part of a list that is ordered newest first.
type Page struct {
	Limit  int
	Cursor string
	// NoTotal lets a list skip counting, for a caller that walks every page.
	NoTotal bool
}

// List is one page. Next is the cursor of the following one, or empty.
type List[T any] struct {
	Items []T
	Total int
	Next  string
}
