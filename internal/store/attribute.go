package store

import (
	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
)

// attribute is ledger.Attribute for the write that saw a difference. A fetch of the sync has no write, so w may be nil.
func (w *Write) attribute(e topology.Event) (event topology.Event, rule string) {
	if w == nil {
		w = &Write{}
	}
	return ledger.Attribute(e, w.Change, w.Steps)
}
