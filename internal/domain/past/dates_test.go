package past_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/problem"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestAMomentIsADateOrATimeWithItsZone(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "0001-01-01T00:00:00Z",
		"2026-01-31":                "2026-01-31T23:59:59.999999Z",
		"2026-03-31":                "2026-03-31T12:00:00Z",
		"2026-01-31T09:00:00Z":      "2026-01-31T09:00:00Z",
		"2026-01-31T09:00:00+02:00": "2026-01-31T07:00:00Z",
	} {
		if got, err := past.ParseMoment(text, tt.Now()); err != nil || got.Format(time.RFC3339Nano) != want {
			t.Errorf("%q is %s (error: %v), want %s", text, got, err, want)
		}
	}
	for text, saying := range map[string]string{
		"2026-04-01":                "is in the future",
		"2026-03-31T12:00:01Z":      "is in the future",
		"2026-02-30":                "is not a date",
		"03/04/2026":                "is not a date",
		"2026-01-31T09:00:00":       "with its zone",
		"2026-01-31T09:00:00 02:00": "%2B",
	} {
		if _, err := past.ParseMoment(text, tt.Now()); problem.Code(err) != "invalid_request" || !strings.Contains(err.Error(), saying) {
			t.Errorf("%q gives %v, want %q", text, err, saying)
		}
	}
}

func TestTheFirstMomentThatARefusalOffersIsAccepted(t *testing.T) {
	since := tt.Past().Add(300 * time.Millisecond)
	err := past.RequireRecorded("acme", tt.Past(), &since)
	if problem.Code(err) != "before_records" || !strings.Contains(err.Error(), "2026-03-01T12:00:01Z") {
		t.Errorf("a moment before the records gives %v", err)
	}
	if err := past.RequireRecorded("acme", tt.Past().Add(time.Second), &since); err != nil {
		t.Error(err)
	}
	if err := past.RequireRecorded("acme", tt.Now(), nil); problem.Code(err) != "before_records" {
		t.Errorf("with no records: %v", err)
	}
}

func TestAnEndLiesAheadAndWithinTenYears(t *testing.T) {
	if end, err := past.ParseEnd(""); end != nil || err != nil {
		t.Errorf("no text gives %v, %v", end, err)
	}
	for text, want := range map[string]string{"2026-03-31": "", "2036-03-30": "", "2026-03-31T12:00:00Z": "invalid_expiry", "2036-04-01": "invalid_expiry"} {
		end, err := past.ParseEnd(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := problem.Code(past.RequireAhead(*end, tt.Now())); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestAReminderComesThreeDaysAheadOrHalfway(t *testing.T) {
	const day = 24 * time.Hour
	for lasts, want := range map[time.Duration]time.Duration{30 * day: 27 * day, 2 * day: day} {
		if got := past.Reminder(new(tt.Now().Add(lasts)), tt.Now()).Sub(tt.Now()); got != want {
			t.Errorf("access for %s is recalled after %s, want %s", lasts, got, want)
		}
	}
	if past.Reminder(nil, tt.Now()) != nil {
		t.Error("access that does not end has a reminder")
	}
}
