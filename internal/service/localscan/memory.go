package localscan

import (
	"context"
	"sync"
)

// The memory for archives is admitted as it is needed, so a slow download holds only what has arrived.
const (
	// An archive that needs no more than tinyArchive never waits.
	tinyArchive = 2 << 20
	// The others share sharedMemory, and those up to smallArchive have smallReserve more, so as not to wait for large ones.
	sharedMemory = 96 << 20
	smallArchive = 16 << 20
	smallReserve = 48 << 20
)

// gate admits the memory of all archives in the process.
type gate struct {
	mu   sync.Mutex
	used int64
	// beyond is the one account that may grow when all memory is given out, and is not counted in used.
	// Without it, archives that are each half read would wait for one another for ever.
	beyond *account
	// freed is closed, and replaced, when memory comes back.
	freed chan struct{}
}

var archives = &gate{freed: make(chan struct{})}

// account is the memory of one archive.
type account struct {
	gate *gate
	used int64
}

// take waits until there is room for n more bytes.
func (a *account) take(ctx context.Context, n int64) error {
	for {
		freed := a.tryTake(n)
		if freed == nil {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tryTake returns nil if it succeeds, and otherwise what to wait for.
func (a *account) tryTake(n int64) <-chan struct{} {
	g := a.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	room := int64(sharedMemory)
	if a.used+n <= smallArchive {
		room += smallReserve
	}
	switch {
	case g.beyond == a:
	case a.used+n <= tinyArchive || g.used+n <= room:
		g.used += n
	case g.beyond == nil:
		g.beyond, g.used = a, g.used-a.used
		g.wake()
	default:
		return g.freed
	}
	a.used += n
	return nil
}

func (a *account) size() int64 {
	a.gate.mu.Lock()
	defer a.gate.mu.Unlock()
	return a.used
}

// shrink gives back all but keep bytes.
func (a *account) shrink(keep int64) {
	g := a.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.beyond != a:
		g.used -= a.used - keep
	case keep == 0 || g.used+keep <= sharedMemory:
		g.beyond, g.used = nil, g.used+keep
	}
	a.used = keep
	g.wake()
}

func (g *gate) wake() {
	close(g.freed)
	g.freed = make(chan struct{})
}
