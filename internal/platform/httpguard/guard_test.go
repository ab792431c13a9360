package httpguard_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weir/weir/internal/platform/httpguard"
)

// outcome is what became of one request.
type outcome struct {
	*httptest.ResponseRecorder
	handled bool
	code    string
	log     string
}

func pass(t *testing.T, cfg httpguard.Config, r *http.Request, handler http.HandlerFunc) outcome {
	t.Helper()
	var log bytes.Buffer
	guard, err := httpguard.New(cfg, slog.New(slog.NewTextHandler(&log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	out := outcome{ResponseRecorder: httptest.NewRecorder()}
	guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if out.handled = true; handler != nil {
			handler(w, r)
		}
	})).ServeHTTP(out, r)
	var document httpguard.Document
	_ = json.Unmarshal(out.Body.Bytes(), &document)
	out.code, out.log = document.Code, log.String()
	return out
}

func request(method, target string, headers ...string) *http.Request {
	r := httptest.NewRequest(method, target, nil)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	return r
}

func TestHeaders(t *testing.T) {
	h := pass(t, httpguard.Config{}, request("GET", "/"), nil).Header()
	policy := h.Get("Content-Security-Policy")
	if !strings.Contains(policy, "script-src 'self';") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	for name, want := range map[string]string{
		"X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY", "Referrer-Policy": "same-origin",
		"Cache-Control": "no-store", "Strict-Transport-Security": "",
	} {
		if got := h.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	h = pass(t, httpguard.Config{PublicURL: "https://weir.example.com"}, request("GET", "/"), nil).Header()
	if h.Get("Strict-Transport-Security") == "" {
		t.Error("no HSTS under HTTPS")
	}
}

func TestCrossSiteWritesAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		r    *http.Request
		want bool
	}{
		"a program":              {request("POST", "/"), true},
		"a page of ours":         {request("POST", "/", "Sec-Fetch-Site", "same-origin"), true},
		"a link from elsewhere":  {request("GET", "/", "Sec-Fetch-Site", "cross-site"), true},
		"ours, behind a proxy":   {request("POST", "/", "Origin", "https://weir.example.com"), true},
		"another site":           {request("POST", "/", "Sec-Fetch-Site", "cross-site"), false},
		"a sibling domain":       {request("DELETE", "/", "Sec-Fetch-Site", "same-site"), false},
		"an old browser":         {request("POST", "/", "Origin", "https://other.example"), false},
		"a frame with no origin": {request("POST", "/", "Origin", "null"), false},
	} {
		out := pass(t, httpguard.Config{PublicURL: "https://weir.example.com/"}, c.r, nil)
		if out.handled != c.want || !c.want && (out.Code != http.StatusForbidden || out.code != "cross_site") {
			t.Errorf("%s: handled %t with %d %s", name, out.handled, out.Code, out.code)
		}
	}
}

func TestBodyLimit(t *testing.T) {
	for _, declared := range []bool{true, false} {
		for size, want := range map[int]int{httpguard.MaxBody: http.StatusOK, httpguard.MaxBody + 1: http.StatusRequestEntityTooLarge} {
			r := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(make([]byte, size)))
			if !declared {
				r.ContentLength = -1
			}
			out := pass(t, httpguard.Config{}, r, func(_ http.ResponseWriter, r *http.Request) {
				if n, _ := io.Copy(io.Discard, r.Body); n != int64(size) {
					t.Errorf("the handler read %d of %d bytes", n, size)
				}
			})
			if out.Code != want || out.handled != (want == http.StatusOK) {
				t.Errorf("%d bytes, length declared %t: got %d, want %d", size, declared, out.Code, want)
			}
		}
	}
}

func TestMalformedAddressesAreRefused(t *testing.T) {
	for _, target := range []string{"/a%00b", "/?q=%00", "/%ff", "/?q=%c3", "/?q=%zz", "/?propose=true;reason=x"} {
		if out := pass(t, httpguard.Config{}, request("GET", target), nil); out.handled || out.code != "malformed_request" {
			t.Errorf("%s: handled %t with %q", target, out.handled, out.code)
		}
	}
}

func TestForwardedHeadersCountOnlyFromTrustedProxies(t *testing.T) {
	const peer = "192.0.2.1" // that of httptest.NewRequest
	for _, c := range []struct{ trusted, forwardedFor, want string }{
		{"", "198.51.100.7", peer + " false false"},
		{"203.0.113.0/24", "198.51.100.7", peer + " false false"},
		{peer, "198.51.100.7", "198.51.100.7 true true"},
		{"192.0.2.0/24", "203.0.113.9, 198.51.100.7, 192.0.2.2", "198.51.100.7 true true"},
		{peer, "[2001:db8::1]:443", "2001:db8::1 true true"},
		{peer, "unknown", peer + " true true"},
	} {
		r := request("GET", "/", "X-Forwarded-For", c.forwardedFor, "X-Forwarded-Proto", "https", "X-Request-Id", "from-proxy")
		out := pass(t, httpguard.Config{TrustedProxies: []string{c.trusted}}, r, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, httpguard.Client(r), httpguard.IsHTTPS(r), httpguard.RequestID(r.Context()) == "from-proxy")
		})
		if got := out.Body.String(); got != c.want {
			t.Errorf("trusting %q, for %q: got %q, want %q", c.trusted, c.forwardedFor, got, c.want)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for setting, cfg := range map[string]httpguard.Config{
		"WEIR_TRUSTED_PROXIES": {TrustedProxies: []string{"proxy.internal"}},
		"WEIR_PUBLIC_URL":      {PublicURL: "weir.example.com"},
	} {
		if _, err := httpguard.New(cfg, slog.Default()); err == nil || !strings.Contains(err.Error(), setting) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}

func TestAPanicIsLoggedAndNotShown(t *testing.T) {
	out := pass(t, httpguard.Config{}, request("GET", "/"), func(http.ResponseWriter, *http.Request) { panic("nil map") })
	id := out.Header().Get("X-Request-Id")
	if body := out.Body.String(); out.Code != http.StatusInternalServerError || strings.Contains(body, "nil map") || !strings.Contains(body, id) {
		t.Errorf("got %d %s", out.Code, body)
	}
	if !strings.Contains(out.log, "nil map") || !strings.Contains(out.log, id) {
		t.Errorf("the log is %s", out.log)
	}
}

func TestPromiseTextStaysTextInTheAccessLog(t *testing.T) {
	r := request("GET", "/a%0Alevel=ERROR?code=a-sign-in-code", "Authorization", "Bearer a-token")
	out := pass(t, httpguard.Config{}, r, func(_ http.ResponseWriter, r *http.Request) {
		httpguard.NameCaller(r.Context(), "ci\nlevel=ERROR")
	})
	if strings.Count(out.log, "\n") != 1 || strings.Contains(out.log, "a-sign-in-code") || strings.Contains(out.log, "a-token") {
		t.Errorf("the log is %s", out.log)
	}
}
