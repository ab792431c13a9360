package prose_test

import (
	"testing"
	"time"

	"github.com/weir/weir/internal/prose"
)

func TestAgo(t *testing.T) {
	at := time.Date(2026, time.March, 31, 14, 0, 0, 0, time.FixedZone("", 2*60*60))
	for passed, want := range map[time.Duration]string{
		-time.Second: "less than a minute", time.Minute: "1 minute", 119 * time.Minute: "119 minutes", 47 * time.Hour: "47 hours", 50 * time.Hour: "2 days",
	} {
		if got := prose.Ago(at, at.Add(passed)); got != want+" ago (2026-03-31 12:00 UTC)" {
			t.Errorf("after %v: %q", passed, got)
		}
	}
}
