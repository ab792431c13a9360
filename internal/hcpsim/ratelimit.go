package hcpsim

import (
	"math"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// limiter counts what each user has been allowed. Refused requests cost nothing.
type limiter struct {
	mu    sync.Mutex
	usage map[string]*usage
}

type usage struct {
	allowed []time.Time // in the current window, oldest first
	fullAt  time.Time   // when the token bucket will be full again
}

// quota is a number of requests in a period.
type quota struct {
	limit  int
	period time.Duration
	window Window
}

// take spends one request. It returns how many remain, or else how long to wait.
func (l *limiter) take(key string, q quota, now time.Time) (remaining int, wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.usage == nil {
		l.usage = map[string]*usage{}
	}
	u := l.usage[key]
	if u == nil {
		u = &usage{}
		l.usage[key] = u
	}
	if q.window == TokenBucket {
		return u.takeToken(q, now)
	}
	for len(u.allowed) > 0 && now.Sub(u.allowed[0]) >= q.period {
		u.allowed = u.allowed[1:]
	}
	if len(u.allowed) >= q.limit {
		return 0, u.allowed[0].Add(q.period).Sub(now)
	}
	if q.window == FixedWindow {
		now = now.Truncate(q.period)
	}
	u.allowed = append(u.allowed, now)
	return q.limit - len(u.allowed), 0
}

func (u *usage) takeToken(q quota, now time.Time) (remaining int, wait time.Duration) {
	cost := q.period / time.Duration(q.limit)
	debt := max(u.fullAt.Sub(now), 0) + cost
	if debt > q.period {
		return 0, debt - q.period
	}
	u.fullAt = now.Add(debt)
	return int((q.period - debt) / cost), 0
}

// admit applies the general limit and reports whether the request may go on.
func (c *call) admit(h http.Header) bool {
	if c.opts.RateLimit <= 0 {
		return true
	}
	return c.spend(h, c.payer(), quota{c.opts.RateLimit, time.Second, c.opts.Window})
}

func (c *call) spend(h http.Header, key string, q quota) bool {
	remaining, wait := c.limiter.take(key, q, time.Now())
	h.Set("X-RateLimit-Limit", strconv.Itoa(q.limit))
	h.Set("X-RateLimit-Remaining", strconv.Itoa(remaining))
	h.Set("X-RateLimit-Reset", "0.0")
	if wait == 0 {
		return true
	}
	h.Set("X-RateLimit-Reset", strconv.FormatFloat(math.Ceil(wait.Seconds()*1000)/1000, 'f', 3, 64))
	if c.opts.RetryAfter {
		h.Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	}
	return false
}

// payer is whose allowance the request spends: the user's, or the address's if there is no user.
func (c *call) payer() string {
	switch {
	case c.token == nil:
		host, _, _ := net.SplitHostPort(c.r.RemoteAddr)
		return "address " + host
	case c.token.kind == TeamToken && c.opts.SeparateTeamLimits:
		return "token " + c.token.id
	}
	return "user " + c.token.user
}

// tooManyRequests has a numeric status, unlike every other error of this API.
func tooManyRequests() reply {
	return jsonReply(http.StatusTooManyRequests, object{"errors": []object{{
		"status": http.StatusTooManyRequests, "title": "Too many requests", "detail": "You have exceeded the API's rate limit.",
	}}})
}
