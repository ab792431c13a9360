// Package migrations embeds Weir's schema. A released migration is never edited.
package migrations

import "embed"

// Files holds the goose migrations.
//
//go:embed *.sql
var Files embed.FS
