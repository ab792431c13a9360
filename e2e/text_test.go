package e2e_test

import (
	"encoding/csv"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/net/html"

	"github.com/weir/weir/internal/hcpsim"
)

// hostile is a formula, an element, an attribute, two HCL templates, the end of a DOT label and of a Mermaid one, SQL, and a new line.
const (
	hostileLine = `=1+1 "'><img src=x injected> " injected=" ' injected=' ${injected} %{injected} \"]; injected; -- `
	hostile     = hostileLine + "\r\ninjected = 1"
)

// hostileSite has that text in all that people and the upstream API may word.
func hostileSite(t *testing.T) *site {
	t.Helper()
	s := startSite(t, nil)
	for _, id := range []string{s.producer, s.consumer, s.Sim.ID("ours-dns")} {
		s.Sim.Rename(id, hostile+id)
		s.Sim.Move(id, hostile)
		s.Sim.Tag(id, "key"+hostile, strings.ReplaceAll(hostile, "=", ""))
		s.Sim.FlatTag(id, hostile)
	}
	s.Sim.SetState(s.consumer, hcpsim.State{Reads: []hcpsim.Read{
		{Workspace: hostile, Name: "gone", Module: `module.m["` + hostile + `"]`},
		{Workspace: hostile, Organization: hostile, Host: "elsewhere.example", Name: "outside"},
	}})
	detail, _ := json.Marshal(hostile)
	refusal := hcpsim.Body(http.StatusUnprocessableEntity, `{"errors":[{"title":"invalid","detail":`+string(detail)+`}]}`)
	s.Sim.Fail(hcpsim.ListTriggers.For(s.producer), hcpsim.Always, refusal)
	s.Sync()

	author := s.As(s.Post("/api/v1/tokens", map[string]any{
		"name": hostileLine, "roles": []map[string]string{{"role": "admin", "org": "*"}},
	}).Want(http.StatusCreated).JSON("secret").String())
	author.Post("/api/v1/bindings", map[string]any{"group": hostileLine, "role": "admin", "org": "*"}).Want(http.StatusCreated)
	pair, reason := "~/workspaces/"+s.producer+"/consumers/"+s.consumer, "?reason="+url.QueryEscape(hostile)
	s.Sim.Fail(hcpsim.AddConsumers, 1, refusal)
	author.Put(pair+reason, nil).Want(http.StatusBadGateway)
	author.Put(pair+reason, nil).Want(http.StatusOK)
	author.Put(pair+reason+"&propose=true", nil).Want(http.StatusAccepted)
	author.Post("~/findings/"+s.provide("{finding}")+"/dismiss"+reason, nil).Want(http.StatusOK)
	author.Put("~/rules", "# </textarea>"+hostileLine).Want(http.StatusOK)
	return s
}

func TestPromiseTextStaysTextInEveryReply(t *testing.T) {
	t.Parallel()
	s := hostileSite(t)
	admin, echoed := s.session(s.Token), url.QueryEscape(hostile)
	requests := [][2]string{
		{"GET /orgs/acme/workspaces?select=" + echoed}, {"GET /orgs/acme/workspaces/" + url.PathEscape(hostile)},
		{"GET /orgs/acme/check?producer=" + echoed}, {"GET /orgs/acme?view=table"}, {"GET /orgs/acme/findings?status=all"},
		{"GET /orgs/acme/plan?intent=narrow&producers=name:*&return=" + echoed}, {"GET /orgs/" + url.PathEscape(hostile)},
	}
	for _, id := range s.Get("~/changes").Strings("items.#.id") {
		requests = append(requests, [2]string{"GET /orgs/acme/changes/" + id})
	}
	for _, e := range expectations() {
		if strings.HasPrefix(e.line, http.MethodGet) || strings.Contains(e.line, "tfvars") {
			line, body := s.fill(e, "acme")
			requests = append(requests, [2]string{line, body})
		}
	}
	shown := map[string]int{}
	for _, request := range requests {
		r := s.send(admin, request[0], request[1])
		format, check := formatOf(r)
		if r.Status >= http.StatusInternalServerError || r.Header.Get("injected") != "" {
			t.Errorf("%s: got %d %v", request[0], r.Status, r.Header)
		} else if check != nil && strings.Contains(r.Body, "injected") {
			shown[format]++
			if fault := check(r.Body); fault != "" {
				t.Errorf("%s: in %s, %s", request[0], format, fault)
			}
		}
	}
	for format, least := range map[string]int{"HTML": 20, "JSON": 15, "CSV": 4, "DOT": 2, "Mermaid": 2, "HCL": 2} {
		if shown[format] < least {
			t.Errorf("only %d replies in %s showed the text, want %d", shown[format], format, least)
		}
	}
	if fault := everyLineMatches(`^time=`)(s.Logs()); fault != "" {
		t.Errorf("in the log, %s", fault)
	}
}

// formatOf returns a reply's format, and a check that says what in it is more than text.
func formatOf(r siteReply) (string, func(string) string) {
	const dotLabel = `label="([^"\\<&]|\\["\\]|&#\d+;)*"`
	media, file := r.Header.Get("Content-Type"), r.Header.Get("Content-Disposition")
	switch {
	case strings.Contains(media, "html"):
		return "HTML", faultInHTML
	case strings.Contains(media, "json"):
		return "JSON", faultInJSON
	case strings.Contains(media, "csv"):
		return "CSV", faultInCSV
	case strings.Contains(file, ".dot"):
		return "DOT", everyLineMatches(`^(digraph weir \{|\}|  rankdir=LR;|  node \[.*|  ` + dotLabel + `;|  n\d+ (-> n\d+ )?\[` + dotLabel + `(, (style|color|fontcolor)=(\w+|"[#\w,]+"))*\];)$`)
	case strings.Contains(file, ".mmd"):
		return "Mermaid", everyLineMatches(`^(flowchart LR|  (n\d+|caption)\["[\w#;./() -]*"\]|  n\d+ [-.=]+>(\|[\w#; ]*\|)? n\d+|  (style|linkStyle) \w+ [\w#:, -]+)$`)
	case strings.Contains(file, ".tf"):
		return "HCL", faultInHCL
	}
	return "", nil
}

func everyLineMatches(pattern string) func(string) string {
	return func(text string) string {
		re := regexp.MustCompile(pattern)
		for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
			if !re.MatchString(line) {
				return "there is the line " + line
			}
		}
		return ""
	}
}

// faultInHTML also looks for what the Content-Security-Policy would block.
func faultInHTML(text string) string {
	page, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return err.Error()
	}
	for node := range page.Descendants() {
		for _, attribute := range node.Attr {
			if attribute.Key == "injected" || attribute.Key == "style" || strings.HasPrefix(attribute.Key, "on") {
				return "<" + node.Data + "> has the attribute " + attribute.Key
			}
		}
	}
	return ""
}

func faultInJSON(text string) string {
	if err := json.Unmarshal([]byte(text), new(any)); err != nil {
		return err.Error()
	}
	return ""
}

func faultInCSV(text string) string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		return err.Error()
	}
	for _, row := range rows {
		for _, cell := range row {
			if strings.HasPrefix(strings.TrimSpace(cell), "=") {
				return "there is the formula " + cell
			}
		}
	}
	return ""
}

func faultInHCL(text string) string {
	if _, diagnostics := hclsyntax.ParseConfig([]byte(text), "export.tf", hcl.InitialPos); diagnostics.HasErrors() {
		return diagnostics.Error()
	}
	tokens, _ := hclsyntax.LexConfig([]byte(text), "export.tf", hcl.InitialPos)
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenIdent && string(token.Bytes) == "injected" {
			return "there is code at " + token.Range.String()
		}
	}
	return ""
}
