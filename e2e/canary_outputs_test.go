package e2e_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

const keptOutput = "planted_plain"

// canaryOutputs plants values that upstream shows, the sensitive ones too, in two states.
func canaryOutputs(t *testing.T) *hcpsimtest.Sim {
	planted := func(age string) map[string]any {
		value := hcpsim.Canary + "-" + age
		return map[string]any{keptOutput: value, "nested": map[string]any{value + "-key": []string{value}}, "secret": hcpsim.Sensitive{Value: value}}
	}
	sim := hcpsimtest.Start(t, hcpsim.Options{UnmaskedOutputs: true})
	sim.AddProducer("net", 200*time.Hour, planted("old"))
	sim.AddConsumer("app", 100*time.Hour, "net."+keptOutput, "net.nested", "net.secret")
	sim.SetState("net", hcpsim.State{Age: 50 * time.Hour, Outputs: planted("new")})
	sim.Fail("GET /state-versions/*/outputs", 1, hcpsim.Truncate())
	return sim
}

// wantNoValue looks for the planted values and their digests, and reports whether content names the output that changed.
func wantNoValue(t *testing.T, sim *hcpsimtest.Sim, place string, content []byte) bool {
	t.Helper()
	wantNoSecret(t, sim, place, content)
	for _, value := range []string{`CANARY-old`, `CANARY-new`, `"CANARY-old"`, `"CANARY-new"`} {
		sum := sha256.Sum256([]byte(value))
		for _, digest := range []string{hex.EncodeToString(sum[:6]), base64.StdEncoding.EncodeToString(sum[:6])} {
			if bytes.Contains(content, []byte(digest)) {
				t.Errorf("%s holds a digest of %s", place, value)
			}
		}
	}
	return bytes.Contains(content, []byte(keptOutput))
}

func TestPromiseNoOutputIsKeptByACommand(t *testing.T) {
	t.Parallel()
	sim, home := canaryOutputs(t), t.TempDir()
	for _, args := range [][]string{{"stale"}, {"stale", "--json"}, {"report", "--json", "--html", "report.html"}} {
		cmd := apptest.Command(t, args...)
		cmd.Dir, cmd.Env = home, append(cmd.Env, "TFE_ADDRESS="+sim.URL, "TFE_TOKEN="+sim.Token, "HOME="+home, "XDG_CACHE_HOME=", "TMPDIR="+home)
		if output, err := cmd.CombinedOutput(); !wantNoValue(t, sim, "the output of "+args[0], output) {
			t.Errorf("weir %v: %v\n%s", args, err, output)
		}
	}
	files := 0
	err := filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if wantNoValue(t, sim, path, content) {
			files++
		}
		return err
	})
	if err != nil || files < 2 {
		t.Errorf("want the output's name in the cache and in the report, found it in %d files: %v", files, err)
	}
}

func TestPromiseNoOutputIsKeptByTheServer(t *testing.T) {
	t.Parallel()
	sim := canaryOutputs(t)
	weir := apptest.Exec(t, apptest.Options{Sim: sim}, "WEIR_READ_CODE=true", "WEIR_READ_OUTPUTS=true", "WEIR_LOG_LEVEL=debug")
	apptest.Eventually(t, "the comparison", func() bool { return weir.Get("~/stale").JSON("items.0.outputs.#").Int() == 3 })
	for _, path := range []string{"~/stale", "~/findings", "~/export/report", "/orgs/acme/workspaces/net", "/orgs/acme/workspaces/app"} {
		if !wantNoValue(t, sim, path, weir.Get(path).Body) {
			t.Errorf("%s lacks the output's name", path)
		}
	}
	weir.Stop()
	wantNoValue(t, sim, "the log", []byte(weir.Logs()))
	dump, err := exec.Command(terraformtest.NeedProgram(t, "pg_dump"), weir.DatabaseURL).CombinedOutput()
	if wantNoValue(t, sim, "the dump", dump); err != nil || !bytes.Contains(dump, []byte(`"changed": {"nested"`)) {
		t.Errorf("pg_dump failed or lacks the comparison: %v\n%.500s", err, dump)
	}
}
