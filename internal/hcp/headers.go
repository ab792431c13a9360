package hcp

import (
	"cmp"
	"net/http"
	"strconv"
	"time"
)

const (
	// maxWindow is the longest reset of the general limit, which is counted by the second.
	maxWindow = 1500 * time.Millisecond
	// maxReset is the longest reset that is believed. An epoch time is far beyond it.
	maxReset = 2 * time.Minute

	minPause = 50 * time.Millisecond
	// blindPause follows a 429 that does not say how long to wait.
	blindPause = 250 * time.Millisecond
)

// rateHeaders is what a reply says of its limit. What is missing or absurd is zero.
type rateHeaders struct {
	limit float64
	reset time.Duration
	// advertised tells a limit that makes no sense from none.
	advertised, hasReset bool
}

func parseRateHeaders(header http.Header) rateHeaders {
	var h rateHeaders
	text := header.Get("X-RateLimit-Limit")
	h.advertised = text != "" && text != "0"
	if limit, err := strconv.ParseFloat(text, 64); err == nil && limit >= 1 && limit <= 1e9 {
		h.limit = limit
	}
	seconds, err := strconv.ParseFloat(cmp.Or(header.Get("X-RateLimit-Reset"), header.Get("Retry-After")), 64)
	if err == nil && seconds >= 0 && seconds <= maxReset.Seconds() {
		h.reset, h.hasReset = time.Duration(seconds*float64(time.Second)), true
	}
	return h
}

// longWindow reports whether the headers are those of an endpoint with a limit by the minute.
func (h rateHeaders) longWindow() bool { return h.reset > maxWindow }

// general reports whether a successful reply tells the general limit, or that there is none.
func (h rateHeaders) general() bool { return !h.longWindow() && (h.limit > 0 || !h.advertised) }

// pause is how long to wait after a 429.
func (h rateHeaders) pause() time.Duration {
	if !h.hasReset {
		return blindPause
	}
	return max(h.reset, minPause)
}
