package cli

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// lifetime is a flag's length of time. Go's own durations have no days.
type lifetime time.Duration

// forever removes an end date, where no lifetime leaves it alone.
const forever lifetime = -1

var lifetimeForm = regexp.MustCompile(`^([1-9][0-9]{0,3})([mhdw])$`)

// UnmarshalText reads 30m, 12h, 14d, 2w or forever.
func (l *lifetime) UnmarshalText(text []byte) error {
	if strings.EqualFold(strings.TrimSpace(string(text)), "forever") {
		*l = forever
		return nil
	}
	parts := lifetimeForm.FindStringSubmatch(strings.TrimSpace(string(text)))
	if parts == nil {
		return fmt.Errorf("%.50q is not a length of time: give minutes, hours, days or weeks, such as 30m, 12h, 14d or 2w, or forever", text)
	}
	n, err := strconv.Atoi(parts[1])
	const day = 24 * time.Hour
	*l = lifetime(time.Duration(n) * map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day}[parts[2]])
	return err
}

// end is zero for no lifetime, and for forever.
func (l lifetime) end() time.Time {
	if l <= 0 {
		return time.Time{}
	}
	return time.Now().Add(time.Duration(l)).UTC().Truncate(time.Second)
}
