package hcpsim

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha512"
	"encoding/hex"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	defaultDeliveryTimeout = 10 * time.Second
	maxDeliveryReply       = 4 << 10
)

// Delivery is one attempt to send a notification.
type Delivery struct {
	URL     string
	Payload []byte
	SentAt  time.Time
	// Status and Reply are the receiver's answer. If there was none, Err says why.
	Status int
	Reply  string
	Err    error
}

// Succeeded reports whether the receiver answered 2xx.
func (d Delivery) Succeeded() bool { return d.Status >= 200 && d.Status < 300 }

func (d Delivery) response() object {
	return object{
		"url": d.URL, "body": d.Reply, "code": strconv.Itoa(d.Status), "successful": strconv.FormatBool(d.Succeeded()),
		"headers": object{}, "sent-at": timestamp(d.SentAt),
	}
}

// Sign returns the X-TFE-Notification-Signature of a payload.
func Sign(token string, payload []byte) string {
	mac := hmac.New(sha512.New, []byte(token))
	mac.Write(payload)
	return hex.EncodeToString(mac.Sum(nil))
}

type message struct {
	to   Notification
	body []byte
	// task marks the request of a run task.
	task bool
}

// newDeliveryClient goes to the configured URL and nowhere else: through no proxy, and after no redirect.
func newDeliveryClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// announce makes a change under the lock, and then delivers the messages about it without the lock.
func (s *Server) announce(ctx context.Context, change func() []message) []Delivery {
	messages := func() []message {
		defer s.write()()
		return change()
	}()
	opts := s.options.Load()
	if opts.RepeatDeliveries {
		messages = append(messages, messages...)
	}
	var deliveries []Delivery
	for _, m := range messages {
		for range 1 + opts.DeliveryRetries {
			d := s.post(ctx, m)
			deliveries = append(deliveries, d)
			s.remember(m.to.ID, d)
			if d.Succeeded() {
				break
			}
		}
	}
	return deliveries
}

func (s *Server) remember(configID string, d Delivery) {
	defer s.write()()
	if n := s.notifications[configID]; n != nil {
		n.last = &d
	}
}

func (s *Server) post(ctx context.Context, m message) Delivery {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.options.Load().DeliveryTimeout, defaultDeliveryTimeout))
	defer cancel()
	d := Delivery{URL: m.to.URL, Payload: m.body, SentAt: time.Now()}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.to.URL, bytes.NewReader(m.body))
	d.Err = err
	if err != nil {
		return d
	}
	request.Header.Set("Content-Type", "application/json")
	header := "X-TFE-Notification-Signature"
	if m.task {
		header = "X-TFC-Task-Signature"
	}
	if m.to.Token != "" {
		request.Header.Set(header, Sign(m.to.Token, m.body))
	}
	response, err := s.client.Do(request)
	d.Err = err
	if err != nil {
		return d
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxDeliveryReply))
	d.Status, d.Reply = response.StatusCode, string(body)
	return d
}
