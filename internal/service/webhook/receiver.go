package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"regexp"

	"github.com/weir/weir/internal/domain/problem"
)

// SignatureHeader carries the hex HMAC-SHA512 of a delivery's body.
const SignatureHeader = "X-TFE-Notification-Signature"

// What becomes of a delivery.
const (
	resultAccepted  = "accepted"
	resultIgnored   = "ignored"
	resultUnsigned  = "bad_signature"
	resultMalformed = "malformed"
	resultFailed    = "failed"
)

// Results lists all that can become of a delivery.
var Results = []string{resultAccepted, resultIgnored, resultUnsigned, resultMalformed, resultFailed}

// plainName fits every organization's name, and every workspace's name and id.
var plainName = regexp.MustCompile(`^[\w-][\w.-]{0,254}$`)

// hint is all that Weir takes from a payload: which workspace to read again.
type hint struct {
	Org  string `json:"organization_name"`
	ID   string `json:"workspace_id"`
	Name string `json:"workspace_name"`
}

// Receive checks a delivery's signature and stores a refresh of its workspace. It makes no upstream request.
func (s *Service) Receive(ctx context.Context, body []byte, signature string) error {
	result, err := s.receive(ctx, body, signature)
	s.observe(result)
	return err
}

func (s *Service) receive(ctx context.Context, body []byte, signature string) (result string, err error) {
	if !Signed(s.secret, body, signature) {
		return resultUnsigned, problem.New(problem.Unauthenticated, "bad_signature",
			"The header %s is missing, or is not the HMAC-SHA512 of the body. Give the notification configuration Weir's webhook secret as its token.", SignatureHeader)
	}
	h, ok := parse(body)
	if !ok {
		return resultMalformed, problem.New(problem.Malformed, "malformed_request", "The body is not a JSON object. Use the destination type generic.")
	}
	// A verification names no workspace. Refusing it, or what Weir has no use for, would mark the configuration as broken.
	target := cmp.Or(h.ID, h.Name)
	if !plainName.MatchString(h.Org) || !plainName.MatchString(target) {
		return resultIgnored, nil
	}
	switch _, err := s.store.RequestRefresh(ctx, h.Org, target, 0); {
	case problem.Code(err) == "organization_not_found":
		return resultIgnored, nil
	case err != nil:
		return resultFailed, err
	}
	return resultAccepted, nil
}

// Signed reports whether signature is the hex HMAC-SHA512 of body, as upstream signs notifications and run tasks alike.
func Signed(secret string, body []byte, signature string) bool {
	given, err := hex.DecodeString(signature)
	mac := hmac.New(sha512.New, []byte(secret))
	mac.Write(body)
	return err == nil && hmac.Equal(given, mac.Sum(nil))
}

// parse finds the hint at the top, as in version 1, or under details, as in version 2.
func parse(body []byte) (h hint, ok bool) {
	if !json.Valid(body) || !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return h, false
	}
	var payload struct {
		hint
		Details hint `json:"details"`
	}
	// All that can go wrong here is a field of another type, which a new trigger is free to have. The rest is still decoded.
	_ = json.Unmarshal(body, &payload)
	top, details := payload.hint, payload.Details
	return hint{Org: cmp.Or(top.Org, details.Org), ID: cmp.Or(top.ID, details.ID), Name: cmp.Or(top.Name, details.Name)}, true
}
