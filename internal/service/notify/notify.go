// Package notify tells people of proposals, reverts, stale consumers and access that will end, by posting Slack-compatible JSON.
package notify

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

const (
	timeout = 10 * time.Second
	// Waits double from a second up to maxWait, so maxAttempts lasts about a day.
	maxWait     = 10 * time.Minute
	maxAttempts = 150
	// pace is the rest after each post: Slack takes one message a second.
	pace = time.Second
	// maxGathered is the most notices in one message.
	maxGathered = 20
)

// What becomes of an attempt.
const (
	resultDelivered = "delivered"
	resultFailed    = "failed"
	resultAbandoned = "abandoned"
)

// Results lists all that Options.Observe may be told.
var Results = []string{resultDelivered, resultFailed, resultAbandoned}

// Options are the notifier's settings.
type Options struct {
	// URL receives the notices; without one they are dropped. It is a secret, and appears in no error or log.
	URL string
	// PublicURL is Weir's address, for the links.
	PublicURL string
	// Observe is told what became of each attempt.
	Observe func(result string)
}

// Notifier delivers the store's notices, each at least once.
type Notifier struct {
	options Options
	client  *http.Client
	log     *slog.Logger
}

// New checks the URL and returns a notifier.
func New(o Options, log *slog.Logger) (*Notifier, error) {
	if u, err := url.Parse(o.URL); o.URL != "" && (err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http") {
		return nil, errors.New("WEIR_NOTIFY_URL is not a URL: give the whole address of an incoming webhook, starting with https")
	}
	o.PublicURL = strings.TrimRight(o.PublicURL, "/")
	return &Notifier{options: o, log: log, client: &http.Client{
		Timeout: timeout,
		// Following a redirect would turn the POST into a GET, and its 200 would pass for a delivery.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Job returns the background work. It posts one message at a time, which tells of all that gathered since the last.
func (n *Notifier) Job(lease *store.Lease) jobs.Job {
	return jobs.Job{Queue: store.QueueNotices, Width: 1, Next: func(ctx context.Context) ([]jobs.Task, error) {
		due, err := lease.DueNotices(ctx, maxGathered)
		if len(due) == 0 {
			return nil, err
		}
		return []jobs.Task{{Key: "post", Run: func(ctx context.Context) error { return n.deliver(ctx, lease, due) }}}, nil
	}}
}

func (n *Notifier) deliver(ctx context.Context, lease *store.Lease, notices []store.Notice) error {
	if n.options.URL == "" {
		return lease.DropNotices(ctx, notices)
	}
	m, err := n.compose(ctx, lease, notices)
	if err != nil {
		return err
	}
	defer jobs.Pause(ctx, pace)
	asked, err := n.post(ctx, m)
	switch {
	case err == nil:
		n.options.Observe(resultDelivered)
		return lease.DropNotices(ctx, notices)
	case ctx.Err() != nil:
		return ctx.Err()
	}
	attempts := 0
	var spent []store.Notice
	for _, notice := range notices {
		attempts = max(attempts, notice.Attempts)
		if notice.Attempts+1 >= maxAttempts {
			spent = append(spent, notice)
			n.log.ErrorContext(ctx, "gave up on a notice to WEIR_NOTIFY_URL", "change", notice.ChangeID, "cause", err)
		}
	}
	wait := max(asked, min(time.Second<<min(attempts, 10), maxWait))
	if len(spent) > 0 {
		n.options.Observe(resultAbandoned)
	} else {
		n.options.Observe(resultFailed)
	}
	n.log.WarnContext(ctx, "WEIR_NOTIFY_URL did not take a message", "notices", len(notices), "cause", err, "retry_in", wait)
	return errors.Join(lease.PostponeNotices(ctx, notices, wait), lease.DropNotices(ctx, spent))
}

func (n *Notifier) compose(ctx context.Context, lease *store.Lease, notices []store.Notice) (message, error) {
	parts := make([]string, len(notices))
	for i, notice := range notices {
		if notice.Kind == store.NoticeStale {
			parts[i] = staleConsumers(notice, n.options.PublicURL)
			continue
		}
		if notice.About != nil {
			parts[i] = reminder(notice, n.options.PublicURL)
			continue
		}
		change, err := lease.Change(ctx, notice.Org, notice.ChangeID)
		if err != nil {
			return message{}, err
		}
		parts[i] = text(notice, change, n.options.PublicURL, len(notices) > 1)
	}
	return message{Text: strings.Join(parts, "\n\n")}, nil
}
