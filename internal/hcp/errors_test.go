package hcp_test

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
)

func TestEveryFaultKeepsItsStatusAndNamesItsFix(t *testing.T) {
	for name, tc := range map[string]struct {
		fault            hcpsim.Fault
		status, attempts int
		transient        bool
		text             string
	}{
		"400":            {hcpsim.Status(400), 400, 1, false, "answered 400 (bad request)"},
		"401":            {hcpsim.Status(401), 401, 1, false, "create a new one and set TFE_TOKEN"},
		"403":            {hcpsim.Status(403), 403, 1, false, "give the token's team permission"},
		"404":            {hcpsim.Status(404), 404, 1, false, "does not exist or the token lacks permission"},
		"407":            {hcpsim.HTMLPage(407), 407, 1, true, "put them in HTTPS_PROXY"},
		"409":            {hcpsim.Status(409), 409, 1, false, "answered 409 (conflict)"},
		"422":            {hcpsim.Body(422, `{"errors":[{"title":"invalid","detail":"two\nlines"}]}`), 422, 1, false, "(invalid: two lines)"},
		"plain strings":  {hcpsim.Body(422, `{"errors":["one","two"]}`), 422, 1, false, "(one; two)"},
		"429":            {hcpsim.Status(429), 429, 11, true, "lower WEIR_RATE_SHARE"},
		"500":            {hcpsim.Status(500), 500, 3, true, "try again later"},
		"proxy's page":   {hcpsim.HTMLPage(502), 502, 3, true, "answered 502; the fault is the server's"},
		"sign-in page":   {hcpsim.HTMLPage(200), 200, 3, true, "no proxy or sign-in page"},
		"redirect":       {hcpsim.HTMLPage(302), 302, 1, false, "set TFE_ADDRESS to the API's own address"},
		"no content":     {hcpsim.Ignore(), 200, 3, true, "is not the JSON:API document"},
		"another type":   {hcpsim.Body(200, `{"data":{"type":"users","id":"u"}}`), 200, 3, true, "is not the JSON:API document"},
		"dropped":        {hcpsim.Drop(), 0, 3, true, "broke before the reply was complete"},
		"truncated":      {hcpsim.Truncate(), 0, 3, true, "broke before the reply was complete"},
		"hang":           {hcpsim.Hang(), 0, 3, true, "did not answer within 15s"},
		"endless detail": {hcpsim.Body(422, `{"errors":["`+strings.Repeat("é", 9000)+`"]}`), 422, 1, false, "é…)"},
	} {
		t.Run(name, func(t *testing.T) {
			simulated(t, hcpsim.Options{}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
				remove := sim.Fail(hcpsim.Everything, hcpsim.Always, tc.fault)
				began := time.Now()
				err := ask(t.Context(), c)
				failsWith(t, err, "could not read organization acme: ", tc.text)
				equal(t, "status", hcp.Status(err), tc.status)
				equal(t, "transient", hcp.IsTransient(err), tc.transient)
				equal(t, "not found", hcp.IsNotFound(err), tc.status == http.StatusNotFound)
				equal(t, "attempts", sim.Count(hcpsim.Everything), tc.attempts)
				if _, ok := errors.AsType[*problem.Error](err); !ok || strings.ContainsAny(err.Error(), "\n<") || len(err.Error()) > 600 {
					t.Errorf("not a problem of one plain line: %q", err)
				}
				if took := time.Since(began); took > 46*time.Second {
					t.Errorf("took %v", took)
				}
				remove()
				succeed(t, ask(t.Context(), c))
			})
		})
	}
}

func TestReadsAreRepeatedAndWritesOnlyAfterA429(t *testing.T) {
	for name, fault := range map[string]hcpsim.Fault{
		"429": hcpsim.Status(429), "503": hcpsim.Status(503), "drop": hcpsim.Drop(), "hang": hcpsim.Hang(),
	} {
		t.Run(name, func(t *testing.T) {
			simulated(t, hcpsim.Options{}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
				sim.Fail("GET", 2, fault)
				succeed(t, ask(t.Context(), c))

				sim.Fail(hcpsim.Writes, 1, fault)
				err := c.AddConsumers(t.Context(), sim.ID("net"), []string{sim.ID("app")})
				if name == "429" {
					succeed(t, err)
					equal(t, "consumers", sim.Consumers("net"), []string{"app"})
					return
				}
				equal(t, "transient", hcp.IsTransient(err), true)
				equal(t, "writes", sim.Count(hcpsim.Writes), 1)
			})
		})
	}
}

func TestAListThatMayBePartialIsAnError(t *testing.T) {
	for name, body := range map[string]string{
		"no data":      `{"meta":{"pagination":{"current-page":1}}}`,
		"null data":    `{"data":null,"meta":{"pagination":{"current-page":1}}}`,
		"a stuck page": `{"data":[],"meta":{"pagination":{"current-page":1,"next-page":2,"total-pages":2}}}`,
		"a loop":       `{"data":[],"meta":{"pagination":{"current-page":1,"next-page":1}}}`,
		"a bad item":   `{"data":[{"type":"workspaces"}],"meta":{"pagination":{"current-page":1}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			simulated(t, hcpsim.Options{}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
				sim.Fail(hcpsim.Everything, hcpsim.Always, hcpsim.Body(http.StatusOK, body))
				_, _, err := c.Consumers(t.Context(), sim.ID("net"))
				failsWith(t, err, "the reply from")
			})
		})
	}
}

func TestAFailedPageFailsTheWholeList(t *testing.T) {
	simulated(t, hcpsim.Options{}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
		sim.Grant("net", sim.AddNumbered("app", 101)...)
		sim.Fail("GET ?page[number]=2", hcpsim.Always, hcpsim.Status(http.StatusInternalServerError))
		list, _, err := c.Consumers(t.Context(), sim.ID("net"))
		if len(list) > 0 || hcp.Status(err) != http.StatusInternalServerError {
			t.Errorf("got %d consumers, %v", len(list), err)
		}
	})
}

func TestAListWithNoEndIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := piped(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"data":[],"meta":{"pagination":{"current-page":%s,"total-pages":99999}}}`, r.FormValue("page[number]"))
		}), hcp.Config{})
		_, err := c.Organizations(t.Context())
		failsWith(t, err, "a list with no end")
	})
}

// drip sends a byte a second, so that the connection is never silent, until the client leaves.
func drip(w http.ResponseWriter, r *http.Request) {
	for r.Context().Err() == nil {
		fmt.Fprint(w, " ")
		_ = http.NewResponseController(w).Flush()
		time.Sleep(time.Second)
	}
}

func TestTheDeadlineCoversTheBody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := piped(t, http.HandlerFunc(drip), hcp.Config{Timeout: 5 * time.Second})
		failsWith(t, ask(t.Context(), c), "did not answer within 5s")
	})
}

func TestTheCallersContextEndsACall(t *testing.T) {
	for name, fault := range map[string]hcpsim.Fault{"in flight": hcpsim.Hang(), "in a pause": hcpsim.TooManyRequests("4")} {
		t.Run(name, func(t *testing.T) {
			simulated(t, hcpsim.Options{}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
				sim.Fail(hcpsim.Everything, hcpsim.Always, fault)
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				began := time.Now()
				if err := ask(ctx, c); !errors.Is(err, context.DeadlineExceeded) || !hcp.IsTransient(err) {
					t.Errorf("got %v", err)
				}
				equal(t, "took", time.Since(began), time.Second)
			})
		})
	}
}

func TestAnUnreachableServerIsExplained(t *testing.T) {
	for text, cause := range map[string]error{
		"(connection refused); check TFE_ADDRESS": &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED},
		"does not resolve; check TFE_ADDRESS":     &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}},
		"check TFE_ADDRESS, the firewall":         &net.OpError{Op: "dial", Err: syscall.EHOSTUNREACH},
		"check HTTPS_PROXY and NO_PROXY":          &net.OpError{Op: "proxyconnect", Err: syscall.ECONNREFUSED},
	} {
		synctest.Test(t, func(t *testing.T) {
			var observed []int
			c := newClient(t, hcp.Config{Address: pipedAddress, Observe: func(status int) { observed = append(observed, status) }})
			c.DialWith(func(context.Context, string, string) (net.Conn, error) { return nil, cause })
			failsWith(t, ask(t.Context(), c), "127.0.0.1:8443", text)
			equal(t, "observed", observed, []int{0, 0, 0})
		})
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	sim := hcpsim.New(hcpsim.Options{})
	sim.AddWorkspaces("net", "app")
	server := httptest.NewUnstartedServer(sim)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())

	trusting := newClient(t, hcp.Config{Address: server.URL, RootCAs: roots})
	succeed(t, trusting.AddConsumers(t.Context(), sim.ID("net"), []string{sim.ID("app")}))
	failsWith(t, ask(t.Context(), newClient(t, hcp.Config{Address: server.URL})), "is not trusted", "SSL_CERT_FILE")
	failsWith(t, ask(t.Context(), newClient(t, hcp.Config{Address: server.URL, RootCAs: x509.NewCertPool()})), "is not trusted")

	plain := httptest.NewServer(sim)
	defer plain.Close()
	failsWith(t, ask(t.Context(), newClient(t, hcp.Config{Address: plain.Listener.Addr().String()})), "does not speak TLS")
}
