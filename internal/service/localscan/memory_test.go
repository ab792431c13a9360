package localscan

import "testing"

func TestMemoryIsAdmittedBySize(t *testing.T) {
	g := &gate{freed: make(chan struct{})}
	admitted := func(a *account, n int64) bool { return a.tryTake(n) == nil }
	first, second, third, small := &account{gate: g}, &account{gate: g}, &account{gate: g}, &account{gate: g}
	if !admitted(first, sharedMemory) || !admitted(second, 2*smallArchive) || !admitted(second, sharedMemory) {
		t.Fatal("one archive must be able to finish when the memory is given out")
	}
	wait := third.tryTake(2 * smallArchive)
	if wait == nil || admitted(first, 1) {
		t.Fatal("large archives were admitted past the limit")
	}
	if !admitted(small, smallArchive) {
		t.Fatal("a small archive waits for large ones")
	}
	for range 2 * smallReserve / tinyArchive {
		tiny := &account{gate: g}
		defer tiny.shrink(0)
		if !admitted(tiny, tinyArchive) {
			t.Fatal("a tiny archive waits")
		}
	}
	second.shrink(0)
	<-wait
	if !admitted(third, 2*smallArchive) {
		t.Fatal("the memory that came back was not given out")
	}
	for _, a := range []*account{first, third, small} {
		a.shrink(0)
	}
	if g.used != 2*smallReserve || g.beyond != nil {
		t.Errorf("%d bytes are still counted", g.used)
	}
}
