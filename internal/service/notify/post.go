package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"
)

// maxRetryAfter keeps one odd reply from silencing Weir for days.
const maxRetryAfter = time.Hour

// post also returns how long a receiver that refuses asks to be left alone.
func (n *Notifier) post(ctx context.Context, m message) (time.Duration, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.options.URL, bytes.NewReader(body))
	if err != nil {
		return 0, withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := n.client.Do(request)
	if err != nil {
		return 0, withoutURL(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return retryAfter(reply.Header.Get("Retry-After")), fmt.Errorf("it answered %d", reply.StatusCode)
	}
	return 0, nil
}

func retryAfter(header string) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return min(time.Until(at), maxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(header, 10, 32) // No number gives 0, and one too large the maximum.
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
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
