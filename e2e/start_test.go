package e2e_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

// linkVisit is a server, and a client that signed in with the link that it printed.
type linkVisit struct {
	t      *testing.T
	cmd    *exec.Cmd
	client *http.Client
	site   string
}

func followPrintedLink(t *testing.T, command string, env ...string) *linkVisit {
	t.Helper()
	v := &linkVisit{t: t, cmd: apptest.Command(t, strings.Fields(command)...)}
	v.cmd.Env, v.cmd.Stderr = append(v.cmd.Env, env...), t.Output()
	out, err := v.cmd.StdoutPipe()
	if err == nil {
		err = v.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { v.end(syscall.SIGTERM) })
	lines := bufio.NewScanner(out)
	for lines.Scan() {
		if strings.Contains(lines.Text(), "http://") {
			break
		}
	}
	link, err := url.Parse(strings.TrimSpace(lines.Text()))
	if err != nil || link.Host == "" {
		t.Fatalf("no link was printed: %v", err)
	}
	jar, _ := cookiejar.New(nil)
	v.client, v.site = &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}, "http://"+link.Host
	v.get(link.RequestURI())
	return v
}

func (v *linkVisit) get(path string) string { return v.read(v.client.Get(v.site + path)) }

func (v *linkVisit) read(resp *http.Response, err error) string {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return string(body)
}

func (v *linkVisit) awaitWorkspaces() int64 {
	apptest.Eventually(v.t, "the sync", func() bool { return gjson.Get(v.get("/api/v1/orgs/acme"), "sync.completed_at").String() != "" })
	return gjson.Get(v.get("/api/v1/orgs/acme"), "workspaces").Int()
}

func (v *linkVisit) end(signal syscall.Signal) {
	_ = v.cmd.Process.Signal(signal)
	_ = v.cmd.Wait()
}

func TestDemoAndRealDataStayApartAndRealDataLasts(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "net")
	tokenFile := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(tokenFile, []byte(sim.Token+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	env := []string{"WEIR_DATA_DIR=" + pgtest.Dir(t), "TFE_ADDRESS=" + sim.URL, "TFE_TOKEN_FILE=" + tokenFile, "WEIR_READ_STATE=", "WEIR_LOG_LEVEL=warn"}

	first := followPrintedLink(t, "", env...)
	if n := first.awaitWorkspaces(); n != 2 || strings.Contains(first.get("/"), "imulated") {
		t.Errorf("the real organization has %d workspaces, or is called simulated", n)
	}
	first.end(syscall.SIGKILL)

	sim.ResetRequests()
	demo := followPrintedLink(t, "demo", append(env, "DATABASE_URL=postgres://127.0.0.1:1/unused", "WEIR_ORGS=other")...)
	if n := demo.awaitWorkspaces(); n != int64(len(hcpsim.Demo().Workspaces)) || !strings.Contains(demo.get("/"), "imulated") {
		t.Errorf("the demo has %d workspaces, or does not say that it is simulated", n)
	}
	if demo.end(syscall.SIGINT); demo.cmd.ProcessState.ExitCode() != 0 || sim.Count(hcpsim.Everything) != 0 {
		t.Errorf("the demo ended with %v, after %d requests to TFE_ADDRESS", demo.cmd.ProcessState, sim.Count(hcpsim.Everything))
	}

	sim.Fail(hcpsim.Everything, hcpsim.Always, hcpsim.Status(503))
	if n := followPrintedLink(t, "", env...).awaitWorkspaces(); n != 2 {
		t.Errorf("after the restart, with upstream down, there are %d workspaces", n)
	}
}

func TestEachMistakeAtStartGetsOnePlainMessage(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	closed := listener.Addr().String()
	listener.Close()
	base := []string{"TFE_ADDRESS=" + sim.URL, "TFE_TOKEN=" + sim.Token, "DATABASE_URL=" + pgtest.URL(t), "HOME=" + t.TempDir()}

	for setting, parts := range map[string][]string{
		"TFE_TOKEN=hunter2":            {"401", "TFE_TOKEN"},
		"TFE_TOKEN=":                   {"no upstream token", "terraform login", "weir demo"},
		"TFE_TOKEN_FILE=/dev/null":     {"both TFE_TOKEN and TFE_TOKEN_FILE"},
		"WEIR_ORGS=acme,acmee":         {`no organization "acmee"`, "WEIR_ORGS"},
		"TFE_ADDRESS=http://" + closed: {closed + " is unreachable", "TFE_ADDRESS"},
		"DATABASE_URL=postgres://weir:hunter2@" + closed + "/weir": {"cannot connect to the database", "connection refused", "DATABASE_URL"},
		"DATABASE_URL=postgres://weir:hunter2@:x":                  {"DATABASE_URL does not parse"},
		"WEIR_LISTEN=" + sim.Host:                                  {"in use", "WEIR_LISTEN"},
		"WEIR_PUBLIC_URL=https://example.com/weir":                 {"WEIR_PUBLIC_URL", "no path"},
		"WEIR_ADMIN_TOKEN=hunter2":                                 {"WEIR_ADMIN_TOKEN", "32"},
		"WEIR_RATE_SHARE=0":                                        {"WEIR_RATE_SHARE"},
		"WEIR_READ_STATE=maybe":                                    {"WEIR_READ_STATE"},
		"WEIR_MANAGED=owner:me":                                    {"WEIR_MANAGED"},
		"WEIR_TLS_CERT=cert.pem":                                   {"WEIR_TLS_KEY"},
	} {
		cmd := apptest.Command(t)
		cmd.Env = append(append(cmd.Env, base...), setting)
		out, _ := cmd.CombinedOutput()
		message := strings.TrimSpace(string(out))
		if cmd.ProcessState.ExitCode() != 1 || strings.Contains(message, "\n") || strings.Contains(message, "hunter2") {
			t.Errorf("%s: %v, after: %s", setting, cmd.ProcessState, message)
		}
		for _, part := range parts {
			if !strings.Contains(message, part) {
				t.Errorf("%s: %q lacks %q", setting, message, part)
			}
		}
	}
}
