package ui

import (
	"cmp"
	"strings"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/service/history"
)

// Dates is the moment that an address asks about with "at", and the one that "versus" compares it with. Each is today by default.
type Dates struct {
	At, Versus *organization.View
	// Refusal says what is wrong with a date. Both views are then nil.
	Refusal error
}

// AsksAboutPast reports whether the address has a date.
func (f *Frame) AsksAboutPast() bool {
	query := f.URL.Query()
	return strings.TrimSpace(query.Get("at")+query.Get("versus")) != ""
}

// dayIn is the day of a date or a time in an address. A date field shows nothing for any other value.
func dayIn(text string) string {
	at, err := past.ParseTime("", strings.TrimSpace(text), past.StartOfDay)
	if err != nil || at.IsZero() {
		return ""
	}
	return past.Day(at)
}

// OpenDates opens both moments.
func (s *Site) OpenDates(p *Page, about history.About) (Dates, error) {
	at, err := s.History.At(p.Ctx, p.View, p.Value("at"), about)
	versus, otherErr := s.History.At(p.Ctx, p.View, p.Value("versus"), about)
	err = cmp.Or(err, otherErr)
	switch {
	case Refused(err):
		return Dates{Refusal: err}, nil
	case err != nil:
		return Dates{}, err
	}
	return Dates{At: at, Versus: versus}, nil
}

// InOrder returns the earlier view first.
func (d Dates) InOrder() (before, after *organization.View) {
	if d.At.Past == nil || d.Versus.Past != nil && d.Versus.Past.At.Before(d.At.Past.At) {
		return d.Versus, d.At
	}
	return d.At, d.Versus
}

// Span is "from 2026-01-31 to today".
func (d Dates) Span() string {
	before, after := d.InOrder()
	return "from " + DayOf(before) + " to " + DayOf(after)
}

// DayOf is the date that a view shows, or "today".
func DayOf(v *organization.View) string {
	if v.Past == nil {
		return "today"
	}
	return past.Day(v.Past.At)
}
