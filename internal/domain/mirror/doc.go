// Package mirror decides what one look at the upstream API changes in Weir's copy of it: what to store, what to record
// and what to fetch next. It also says how far a sync has come, and how old each fact is.
package mirror
