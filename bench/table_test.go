package bench

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"
)

var table struct {
	sync.Mutex
	rows []string
}

func TestMain(m *testing.M) {
	code := m.Run()
	if len(table.rows) > 0 {
		fmt.Print("\n| Work | Target | Measured | |\n|---|---|---|---|\n")
		for _, row := range table.rows {
			fmt.Println(row)
		}
	}
	os.Exit(code)
}

// report adds a row to the table. A miss is a result like any other, and fails nothing.
func report(work, target string, met bool, format string, args ...any) {
	verdict := "met"
	if !met {
		verdict = "**missed**"
	}
	table.Lock()
	defer table.Unlock()
	table.rows = append(table.rows, fmt.Sprintf("| %s | %s | %s | %s |", work, target, fmt.Sprintf(format, args...), verdict))
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// sample times f for each of n rounds.
func sample(n int, f func(round int)) []time.Duration {
	times := make([]time.Duration, n)
	for i := range times {
		times[i] = timed(func() { f(i) })
	}
	return times
}

func p95(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[(95*len(times)+99)/100-1]
}

func ms(d time.Duration) string { return fmt.Sprintf("%.0f ms", d.Seconds()*1000) }
