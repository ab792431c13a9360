// Package pagetest uses the dashboard's pages and forms in a test, as a browser without scripts would.
package pagetest

import (
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/testkit/apptest"
)

// Person uses pages and their forms as a browser without scripts would.
type Person struct {
	t           *testing.T
	site, token string
}

// By returns the person who holds a client's token.
func By(t *testing.T, c apptest.Client) Person { return Person{t, c.URL, c.Token} }

// As returns a person with a new token for this role in acme.
func (p Person) As(weir *apptest.Weir, role rights.RoleName, scope string) Person {
	p.token = weir.NewToken(rights.Role{Name: role, Org: "acme", Scope: scope}).Token
	return p
}

// Page is the page on which a request ends.
type Page struct {
	Person
	*http.Response
	Path, HTML string
}

// Open gets a path. One that starts with "~" is a page of acme.
func (p Person) Open(path string) Page { p.t.Helper(); return p.Send(http.MethodGet, path, nil) }

// Send submits a form, and follows redirects.
func (p Person) Send(method, path string, form url.Values) Page {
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
	return Page{p, resp, resp.Request.URL.RequestURI(), string(body)}
}

// All returns the first group of each match of a pattern in the HTML, unescaped.
func (s Page) All(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(s.HTML, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// Boxes lists the values of the warnings' boxes, as fields for press.
func (s Page) Boxes() (fields []string) {
	for _, key := range s.All(`type="checkbox"[^>]* name="acknowledge" value="([^"]*)"`) {
		fields = append(fields, "acknowledge", key)
	}
	return fields
}

// Press submits the first form that has this button, with its hidden fields and these names and values.
func (s Page) Press(do string, fields ...string) Page {
	s.t.Helper()
	for _, text := range regexp.MustCompile(`(?s)<form.*?</form>`).FindAllString(s.HTML, -1) {
		if !strings.Contains(text, `name="do" value="`+do+`"`) {
			continue
		}
		form, values := Page{HTML: text}, url.Values{"do": {do}}
		for i, name := range form.All(`type="hidden" name="([^"]*)"`) {
			values.Add(name, form.All(`type="hidden" name="[^"]*" value="([^"]*)"`)[i])
		}
		for field := range slices.Chunk(fields, 2) {
			values.Add(field[0], field[1])
		}
		return s.Send(http.MethodPost, form.All(` action="([^"]*)"`)[0], values)
	}
	s.t.Fatalf("%s has no button %q: %.3000s", s.Path, do, s.Text())
	return s
}

// Follow opens the first link whose text holds label.
func (s Page) Follow(label string) Page {
	s.t.Helper()
	for _, link := range regexp.MustCompile(`(?s)<a [^>]*href="([^"]*)"[^>]*>(.*?)</a>`).FindAllStringSubmatch(s.HTML, -1) {
		if strings.Contains(Text(link[2]), label) {
			return s.Open(html.UnescapeString(link[1]))
		}
	}
	s.t.Fatalf("%s has no link %q: %.3000s", s.Path, label, s.Text())
	return s
}

var markup = regexp.MustCompile(`(?s)<header.*?</header>|<script.*?</script>|<[^>]*>`)

// Text returns the words of the page, without its header.
func (s Page) Text() string { return Text(s.HTML) }

// Text returns the words in a piece of HTML.
func Text(fragment string) string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(fragment, " "))), " ")
}

// Shows wants a status and some text. Text that starts with "!" must be absent.
func (s Page) Shows(status int, texts ...string) Page {
	s.t.Helper()
	shown := s.Text()
	if s.StatusCode != status {
		s.t.Fatalf("%s answered %d, want %d: %.3000s", s.Path, s.StatusCode, status, shown)
	}
	for _, text := range texts {
		if bare, absent := strings.CutPrefix(text, "!"); strings.Contains(shown, bare) == absent {
			s.t.Fatalf("%s: want %q in: %.3000s", s.Path, text, shown)
		}
	}
	return s
}

// Once reloads the page until it shows this text.
func (s Page) Once(text string) Page {
	s.t.Helper()
	s.Shows(http.StatusOK)
	apptest.Eventually(s.t, text+" on "+s.Path, func() bool {
		s = s.Open(s.Path)
		return strings.Contains(s.Text(), text)
	})
	return s
}
