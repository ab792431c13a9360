package organization

import (
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/rights"
)

// findingsLast bounds the age of cached findings, since some arise with time alone.
const findingsLast = 10 * time.Minute

type findingCache struct {
	mu   sync.Mutex
	at   time.Time
	list []finding.Finding
}

// Findings lists all that Weir finds, dismissed or not, the most severe first.
func (v *View) Findings() []finding.Finding {
	cache := &v.findings
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if now := time.Now(); now.Sub(cache.at) > findingsLast {
		cache.at, cache.list = now, finding.All(v.Graph, v.Policy.Guard, now)
	}
	return cache.list
}

// MayDismiss reports whether who edits the finding's producer or, where it has none, another workspace that it is about.
func (v *View) MayDismiss(who rights.Principal, f finding.Finding) bool {
	edits := func(id string) bool {
		w, _ := v.Find(id)
		return who.CanEdit(v.Org.Name, w)
	}
	if f.Producer != nil && f.Producer.ID != "" {
		return edits(f.Producer.ID)
	}
	return f.Involves(edits)
}
