package history

import (
	"time"

	"github.com/weir/weir/internal/domain/past"
)

// ParsePeriod reads the two ends of an EventFilter. Each is empty, a time, or a date that takes in its whole day in UTC.
func ParsePeriod(since, until string) (start, end time.Time, err error) {
	if start, err = past.ParseTime("The start of the period", since, past.StartOfDay); err == nil {
		end, err = past.ParseTime("The end of the period", until, past.EndOfDay)
	}
	return start, end, err
}
