package hcp_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/terraform/tfstate"
)

const emptyState = `{"version":4,"serial":7,"resources":[]}`

// linking is an API whose one state version has that link, which leads to download.
func linking(link string, download http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/current-state-version") {
			download(w, r)
			return
		}
		fmt.Fprintf(w, `{"data":{"type":"state-versions","id":"sv-1","attributes":{"hosted-state-download-url":%q}}}`, link)
	}
}

func TestPromiseTheTokenStaysHome(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		form         hcpsim.Download
		home, abroad int
	}{
		"hosted":     {hcpsim.DownloadHosted, 1, 0},
		"relative":   {hcpsim.DownloadRelative, 1, 0},
		"redirected": {hcpsim.DownloadRedirect, 1, 1},
		"other host": {hcpsim.DownloadBlob, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			sim, c := start(t, hcpsim.Options{Download: tc.form})
			sim.SetReads("app", "net")
			equal(t, "reads", must(inspect(t.Context(), c, sim.ID("app"))), []string{"net"})
			equal(t, "downloads", []int{sim.Count(hcpsim.DownloadState), sim.Count(hcpsim.ReadBlob)}, []int{tc.home, tc.abroad})
			equal(t, "the blob got the token", sim.BlobGotToken(), false)
		})
	}
}

func TestPromiseTheTokenStaysHomeWhereverALinkLeads(t *testing.T) {
	const home = "127.0.0.1:8443"
	for name, tc := range map[string]struct {
		// The first hop is the link, and each redirects to the next.
		hops, want []string
	}{
		"within home":     {[]string{"/0", pipedAddress + "/1"}, []string{home + " token", home + " token"}},
		"another port":    {[]string{"http://127.0.0.1:8444/0"}, []string{"127.0.0.1:8444 "}},
		"another name":    {[]string{"http://localhost:8443/0"}, []string{"localhost:8443 "}},
		"no scheme":       {[]string{"//127.0.0.2:8443/0"}, []string{"127.0.0.2:8443 "}},
		"home as a user":  {[]string{"http://" + home + "@127.0.0.2:8443/0"}, []string{"127.0.0.2:8443 "}},
		"away, then back": {[]string{"/0", "//127.0.0.2/1", pipedAddress + "/2"}, []string{home + " token", "127.0.0.2 ", home + " "}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var seen []string
				c := piped(t, linking(tc.hops[0], func(w http.ResponseWriter, r *http.Request) {
					seen = append(seen, r.Host+" "+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")+r.Referer())
					if len(seen) < len(tc.hops) {
						w.Header().Set("Location", tc.hops[len(seen)])
						w.WriteHeader(http.StatusTemporaryRedirect)
					}
					fmt.Fprint(w, emptyState)
				}), hcp.Config{Token: "token"})
				must(inspect(t.Context(), c, "ws-1"))
				equal(t, "requests", seen, tc.want)
			})
		})
	}
}

func TestPromiseTheTokenStaysHomeWhenTheAPIRedirects(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	home := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/secret-path", http.StatusPermanentRedirect))
	defer home.Close()
	c := newClient(t, hcp.Config{Address: home.URL})
	points := "(it points to " + elsewhere.Listener.Addr().String() + ")"
	failsWith(t, ask(t.Context(), c), points)
	failsWith(t, c.AddConsumers(t.Context(), "ws-1", []string{"ws-2"}), points)
}

func TestPromiseTheTokenStaysHomeAndOutOfErrors(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	for padding := 250; padding < 300; padding += 10 {
		sim.Fail(hcpsim.Everything, 1, hcpsim.Body(http.StatusUnauthorized, `{"errors":["`+strings.Repeat("x", padding)+sim.Token+`"]}`))
		failsWith(t, ask(t.Context(), c), "x[token]")
	}
	_, err := c.Organization(t.Context(), sim.Token)
	failsWith(t, err, "could not read organization [token]")
}

func TestAStateThatCannotBeReadIsAnErrorWithoutSecrets(t *testing.T) {
	for name, tc := range map[string]struct {
		fault     hcpsim.Fault
		status    int
		transient bool
		is        error
	}{
		"401":       {fault: hcpsim.Status(401), status: 401},
		"403":       {fault: hcpsim.Body(403, `{"errors":["CANARY"]}`), status: 403},
		"404":       {fault: hcpsim.Status(404), status: 404},
		"503":       {fault: hcpsim.HTMLPage(503), status: 503, transient: true},
		"429":       {fault: hcpsim.Status(429), status: 429, transient: true},
		"cut off":   {fault: hcpsim.Truncate(), transient: true},
		"hang":      {fault: hcpsim.Hang(), transient: true},
		"too short": {hcpsim.Body(200, `{"version":4,"outputs":{"a":"CANARY`), 200, true, tfstate.ErrTruncated},
		"not state": {hcpsim.Body(200, `{"password":"CANARY"}`), 200, false, tfstate.ErrNotState},
		"a page":    {hcpsim.HTMLPage(200), 200, false, tfstate.ErrNotState},
	} {
		t.Run(name, func(t *testing.T) {
			options := hcpsim.Options{Download: hcpsim.DownloadRedirect, BlobURL: "http://127.0.0.1:8444"}
			simulated(t, options, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
				sim.SetReads("app", "net")
				sim.Fail(hcpsim.ReadBlob, hcpsim.Always, tc.fault)
				reads, err := inspect(t.Context(), c, sim.ID("app"))
				failsWith(t, err, "could not download state sv-")
				equal(t, "status", hcp.Status(err), tc.status)
				equal(t, "transient", hcp.IsTransient(err), tc.transient)
				if reads != nil || hcp.IsNotFound(err) || tc.is != nil && !errors.Is(err, tc.is) || strings.Contains(fmt.Sprintf("%v %#v", err, err), hcpsim.Canary) {
					t.Errorf("got %v, %#v", reads, err)
				}
			})
		})
	}
}

func TestAStateVersionDoesNotPrintItsLink(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{Download: hcpsim.DownloadBlob})
	sim.SetReads("app", "net")
	version := must(c.CurrentState(t.Context(), sim.ID("app")))
	if text := fmt.Sprintf("%v %+v %#v", version, version, version); strings.Contains(text, hcpsim.Canary) {
		t.Error(text)
	}
}

func TestLinksThatAreNotFollowed(t *testing.T) {
	for link, text := range map[string]string{
		"":                                "gives no link",
		"http://blobs.example.test/state": "not an HTTPS URL",
		"file:///state":                   "not an HTTPS URL",
		"https://%zz":                     "not an HTTPS URL",
		"/loop":                           "redirects more than 5 times",
		"/huge":                           "larger than 512 MB",
	} {
		synctest.Test(t, func(t *testing.T) {
			c := piped(t, linking(link, func(w http.ResponseWriter, r *http.Request) {
				switch r.URL.Path {
				case "/loop":
					http.Redirect(w, r, "/loop", http.StatusFound)
				case "/huge":
					w.Header().Set("Content-Length", fmt.Sprint(tfstate.MaxSize+1))
				default:
					t.Errorf("%s was followed", link)
				}
			}), hcp.Config{})
			_, err := inspect(t.Context(), c, "ws-1")
			failsWith(t, err, text)
			equal(t, "transient", hcp.IsTransient(err), link == "") // The state may be unfinished.
		})
	}
}

func TestASlowDownloadOutlastsTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := piped(t, linking("/state", func(w http.ResponseWriter, _ *http.Request) {
			for _, r := range emptyState {
				fmt.Fprint(w, string(r))
				_ = http.NewResponseController(w).Flush()
				time.Sleep(10 * time.Second)
			}
		}), hcp.Config{})
		_, err := inspect(t.Context(), c, "ws-1")
		succeed(t, err)
	})
}

func TestADownloadWithNoEndIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := piped(t, linking("/state", drip), hcp.Config{})
		began := time.Now()
		_, err := inspect(t.Context(), c, "ws-1")
		failsWith(t, err, "was still sending after 15m0s")
		between(t, "minutes", time.Since(began).Minutes(), 15, 15.5)
	})
}

func TestDownloadsFromAnotherHostSpendNoBudget(t *testing.T) {
	options := hcpsim.Options{RateLimit: 1, Download: hcpsim.DownloadBlob, BlobURL: "http://127.0.0.1:8444"}
	simulated(t, options, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
		sim.SetReads("app", "net")
		version, began := must(c.CurrentState(t.Context(), sim.ID("app"))), time.Now()
		var wg sync.WaitGroup
		for range 10 {
			wg.Go(func() { must(c.InspectState(t.Context(), version)) })
		}
		wg.Wait()
		equal(t, "took", time.Since(began), 0)
	})
}
