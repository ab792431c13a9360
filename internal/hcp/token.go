package hcp

import (
	"errors"
	"slices"
	"strings"
	"sync"
)

// token is the service token, which may be replaced while Weir runs.
type token struct {
	// reload is nil if there is nowhere to find a newer one.
	reload func() (string, error)

	mu sync.Mutex
	// held ends with the current token. Earlier ones may still be valid, so they too are kept out of messages.
	held []string
}

func checkToken(text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("the upstream token holds a space, line break or other character that no token has; check TFE_TOKEN")
	}
	return nil
}

func (t *token) current() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.held[len(t.held)-1]
}

// renew looks for a newer token after one was refused, and reports whether there is another to try.
func (t *token) renew(refused string) (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if replaced := t.held[len(t.held)-1] != refused; replaced || t.reload == nil {
		return replaced, nil
	}
	next, err := t.reload()
	if err == nil {
		err = checkToken(next)
	}
	if err != nil || next == refused {
		return false, err
	}
	t.held = append(slices.DeleteFunc(t.held, func(earlier string) bool { return earlier == next }), next)
	return true, nil
}

// hide replaces each token that Weir has held.
func (t *token) hide(text string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, secret := range t.held {
		text = strings.ReplaceAll(text, secret, "[token]")
	}
	return text
}
