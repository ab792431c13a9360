package web_test

import (
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// smallEstate has one producer in each mode, a seen reader, a grant with no read, and a workspace with no access.
func smallEstate(t *testing.T) *hcpsimtest.Sim {
	t.Helper()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(hcpsim.Org{Name: "acme", Workspaces: []hcpsim.Workspace{
		{Name: "net", Project: "core", Sharing: hcpsim.Global},
		{Name: "db", Project: "data", Consumers: []string{"app", "old"}},
		{Name: "metrics", Project: "data", Sharing: hcpsim.InProject},
		{Name: "app", Project: "apps", State: hcpsim.Reading("net", "db"), Tags: map[string]string{"env": "qa"}},
		{Name: "old", Project: "apps", State: hcpsim.Reading()},
		{Name: "new", Project: "apps"},
	}})
	return sim
}

// person uses pages and their forms as a browser without scripts would.
type person struct {
	t           *testing.T
	site, token string
}

func startSmall(t *testing.T, configure func(*app.Config)) (*apptest.Weir, person) {
	t.Helper()
	return startOn(t, smallEstate(t), configure)
}

func startOn(t *testing.T, sim *hcpsimtest.Sim, configure func(*app.Config)) (*apptest.Weir, person) {
	t.Helper()
	t.Parallel()
	weir := apptest.Start(t, apptest.Options{Sim: sim, Configure: configure})
	return weir, by(t, weir.Client)
}

func (p person) as(weir *apptest.Weir, role rights.RoleName, scope string) person {
	p.token = weir.NewToken(rights.Role{Name: role, Org: "acme", Scope: scope}).Token
	return p
}

// sheet is the page on which a request ends.
type sheet struct {
	person
	*http.Response
	path, html string
}

// open gets a path. One that starts with "~" is a page of acme.
func (p person) open(path string) sheet { p.t.Helper(); return p.request(http.MethodGet, path, nil) }

func (p person) request(method, path string, form url.Values) sheet {
	p.t.Helper()
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		path = "/orgs/acme" + rest
	}
	req, err := http.NewRequestWithContext(p.t.Context(), method, p.site+path, strings.NewReader(form.Encode()))
	if err != nil {
		p.t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if p.token != "" {
		req.Header.Set("Authorization", "Bearer "+p.token)
	}
	resp, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(req)
	if err != nil {
		p.t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		p.t.Fatal(err)
	}
	return sheet{p, resp, resp.Request.URL.RequestURI(), string(body)}
}

func (s sheet) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(s.html, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// boxes lists the values of the warnings' boxes, as fields for press.
func (s sheet) boxes() (fields []string) {
	for _, key := range s.all(`type="checkbox"[^>]* name="acknowledge" value="([^"]*)"`) {
		fields = append(fields, "acknowledge", key)
	}
	return fields
}

// press submits the first form that has this button, with its hidden fields and these names and values.
func (s sheet) press(do string, fields ...string) sheet {
	s.t.Helper()
	for _, text := range regexp.MustCompile(`(?s)<form.*?</form>`).FindAllString(s.html, -1) {
		if !strings.Contains(text, `name="do" value="`+do+`"`) {
			continue
		}
		form, values := sheet{html: text}, url.Values{"do": {do}}
		for i, name := range form.all(`type="hidden" name="([^"]*)"`) {
			values.Add(name, form.all(`type="hidden" name="[^"]*" value="([^"]*)"`)[i])
		}
		for field := range slices.Chunk(fields, 2) {
			values.Add(field[0], field[1])
		}
		return s.request(http.MethodPost, form.all(` action="([^"]*)"`)[0], values)
	}
	s.t.Fatalf("%s has no button %q: %.3000s", s.path, do, s.text())
	return s
}

// follow opens the first link whose text holds label.
func (s sheet) follow(label string) sheet {
	s.t.Helper()
	for _, link := range regexp.MustCompile(`(?s)<a [^>]*href="([^"]*)"[^>]*>(.*?)</a>`).FindAllStringSubmatch(s.html, -1) {
		if strings.Contains(sheet{html: link[2]}.text(), label) {
			return s.open(html.UnescapeString(link[1]))
		}
	}
	s.t.Fatalf("%s has no link %q: %.3000s", s.path, label, s.text())
	return s
}

var markup = regexp.MustCompile(`(?s)<header.*?</header>|<script.*?</script>|<[^>]*>`)

func (s sheet) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(s.html, " "))), " ")
}

// shows wants a status and some text. Text that starts with "!" must be absent.
func (s sheet) shows(status int, texts ...string) sheet {
	s.t.Helper()
	shown := s.text()
	if s.StatusCode != status {
		s.t.Fatalf("%s answered %d, want %d: %.3000s", s.path, s.StatusCode, status, shown)
	}
	for _, text := range texts {
		if bare, absent := strings.CutPrefix(text, "!"); strings.Contains(shown, bare) == absent {
			s.t.Fatalf("%s: want %q in: %.3000s", s.path, text, shown)
		}
	}
	return s
}

// once reloads the page until it shows this text.
func (s sheet) once(text string) sheet {
	s.t.Helper()
	s.shows(http.StatusOK)
	apptest.Eventually(s.t, text+" on "+s.path, func() bool {
		s = s.open(s.path)
		return strings.Contains(s.text(), text)
	})
	return s
}

func wantConsumers(t *testing.T, weir *apptest.Weir, producer string, want ...string) {
	t.Helper()
	if got := slices.Sorted(slices.Values(weir.Sim.Consumers(producer))); !slices.Equal(got, want) {
		t.Fatalf("upstream, the consumers of %s are %v, want %v", producer, got, want)
	}
}
