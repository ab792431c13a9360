// Package notify tells people of proposals and reverts, by posting Slack-compatible JSON.
package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

const (
	timeout = 10 * time.Second
	// Waits double from a second up to maxWait, so maxAttempts lasts about a day.
	maxWait     = 10 * time.Minute
	maxAttempts = 150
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

// Job returns the background work. It sends one notice at a time, oldest first.
func (n *Notifier) Job(lease *store.Lease) jobs.Job {
	return jobs.Job{Queue: store.QueueNotices, Width: 1, Next: func(ctx context.Context) ([]jobs.Task, error) {
		due, err := lease.DueNotices(ctx)
		tasks := make([]jobs.Task, len(due))
		for i, notice := range due {
			tasks[i] = jobs.Task{
				Key: strconv.FormatInt(notice.ID, 10),
				Run: func(ctx context.Context) error { return n.deliver(ctx, lease, notice) },
			}
		}
		return tasks, err
	}}
}

func (n *Notifier) deliver(ctx context.Context, lease *store.Lease, notice store.Notice) error {
	if n.options.URL == "" {
		return lease.DropNotice(ctx, notice.ID)
	}
	change, err := lease.Change(ctx, notice.Org, notice.ChangeID)
	if err != nil {
		return err
	}
	err = n.post(ctx, message{Text: text(notice, change, n.options.PublicURL)})
	switch {
	case err == nil:
		n.options.Observe(resultDelivered)
		return lease.DropNotice(ctx, notice.ID)
	case ctx.Err() != nil:
		return ctx.Err()
	case notice.Attempts+1 >= maxAttempts:
		n.options.Observe(resultAbandoned)
		n.log.ErrorContext(ctx, "gave up on a notice to WEIR_NOTIFY_URL", "change", change.ID, "cause", err)
		return lease.DropNotice(ctx, notice.ID)
	}
	wait := min(time.Second<<min(notice.Attempts, 10), maxWait)
	n.options.Observe(resultFailed)
	n.log.WarnContext(ctx, "WEIR_NOTIFY_URL did not take a notice", "change", change.ID, "cause", err, "retry_in", wait)
	return lease.PostponeNotice(ctx, notice.ID, wait)
}

func (n *Notifier) post(ctx context.Context, m message) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.options.URL, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := n.client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d", reply.StatusCode)
	}
	return nil
}

// withoutURL names a network fault in its own words, as those of err quote the URL or its host.
func withoutURL(err error) error {
	_, isDNS := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isDNS:
		return errors.New("its host name does not resolve")
	case isCertificate:
		return errors.New("its TLS certificate is not trusted")
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("it refused the connection")
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("it did not answer within %v", timeout)
	}
	return errors.New("the connection failed")
}
