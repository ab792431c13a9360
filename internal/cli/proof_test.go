package cli_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// clone is a git checkout whose origin is a folder beside it.
type clone struct {
	t   *testing.T
	dir string
}

func (c clone) git(args ...string) string {
	c.t.Helper()
	cmd := exec.CommandContext(c.t.Context(), "git", append([]string{"-C", c.dir, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (c clone) write(name, content string) {
	c.t.Helper()
	path := filepath.Join(c.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		c.t.Fatal(err)
	}
}

// commit commits a file and all else that has changed, and returns the commit.
func (c clone) commit(name, content string) string {
	c.t.Helper()
	c.write(name, content)
	c.git("add", "--all")
	c.git("commit", "--message", "Change "+name)
	return c.git("rev-parse", "HEAD")
}

func (c clone) push(content string) string {
	c.t.Helper()
	commit := c.commit("app/main.tf", content)
	c.git("push", "origin", "HEAD")
	return commit
}

func readsOf(producers ...string) string {
	code := "output \"id\" { value = 1 }\n"
	for _, producer := range producers {
		code += fmt.Sprintf("data \"tfe_outputs\" %q {\n  organization = \"acme\"\n  workspace = %[1]q\n}\n", producer)
	}
	return code
}

// provenEstate has app, which reads net and has a spare grant on db. Its repository has been scanned from a fresh clone.
type provenEstate struct {
	shell
	clone
	t      *testing.T
	weir   *apptest.Weir
	origin string
}

func newProvenEstate(t *testing.T, more ...hcpsim.Workspace) provenEstate {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	e := provenEstate{t: t, origin: t.TempDir()}
	clone{t, e.origin}.git("init", "--bare", "--initial-branch=main")
	first := e.newClone()
	first.git("symbolic-ref", "HEAD", "refs/heads/main")
	for _, name := range []string{"net", "db", "dns", "app"} {
		sim.Add(hcpsim.Workspace{Name: name, Repository: "acme/infra", WorkingDirectory: name, State: &hcpsim.State{Age: time.Hour}})
		first.write(name+"/main.tf", readsOf())
	}
	sim.Add(more...)
	sim.Grant("net", "app")
	sim.Grant("db", "app")
	sim.SetSharing("dns", hcpsim.Global)
	first.write("tools/main.tf", readsOf())
	first.write(".gitignore", "*.auto.tfvars\nsecret.tfvars\n")
	first.push(readsOf("net"))

	e.weir = apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.ReadState = false }})
	e.shell, e.clone = newShell(t, e.weir.Client), e.newClone()
	e.scan(0, e.dir).says("Weir has proof of the reads of 4 workspaces.")
	return e
}

func (e provenEstate) newClone(options ...string) clone {
	c := clone{e.t, e.t.TempDir()}
	c.git(append(append([]string{"clone"}, options...), "file://"+filepath.ToSlash(e.origin), ".")...)
	return c
}

func (e provenEstate) scan(status int, dir string, args ...string) output {
	e.t.Helper()
	return e.run(status, append([]string{"scan", dir, "--repository=acme/infra", "--tfe-address", e.weir.Sim.URL, "--tfe-token", e.weir.Sim.Token}, args...)...)
}

// apply has app write a state from a commit, which may be unknown.
func (e provenEstate) apply(commit string) {
	// The upstream API gives the time of an apply to the millisecond.
	e.weir.Sim.SetState("app", hcpsim.State{Commit: commit, Age: -time.Millisecond})
	e.weir.Post("~/workspaces/app/refresh", nil).Want(http.StatusOK)
}

// aligned aligns net and db, and fails the test unless app may then read exactly these of them.
func (e provenEstate) aligned(producers ...string) {
	e.t.Helper()
	e.run(0, "align", "name:net,db", "--auto-approve")
	var open []string
	for _, producer := range []string{"db", "net"} {
		if strings.Contains(strings.Join(e.weir.Sim.Consumers(producer), " "), "app") {
			open = append(open, producer)
		}
	}
	apptest.Equal(e.t, "what app may read", open, producers...)
}

func (e provenEstate) standing(want string) {
	e.t.Helper()
	if got := e.weir.Get("~/workspaces/app/scan").JSON("[origin,proof,possibly_behind]").Raw; got != want {
		e.t.Errorf("the scan of app stands as %s, want %s", got, want)
	}
}

func TestAFreshCloneIsProofAndStaysSoThroughItsApply(t *testing.T) {
	e := newProvenEstate(t)
	narrowsQuietly := func() {
		t.Helper()
		plan := e.weir.Post("~/plans", map[string]any{"intent": "narrow", "producers": "name:dns"}).Want(http.StatusOK)
		apptest.Equal(t, "the warnings of a narrow", plan.Strings("warnings.#.message"))
	}
	narrowsQuietly()

	merged := e.push(readsOf("db"))
	e.write("secret.tfvars", "unused = 1")
	e.write("app/.terraform/environment", "app")
	e.write("NOTES.md", "Not Terraform.")
	e.scan(0, e.dir).says("proof of the reads of 4 workspaces", "app no longer reads net.")
	e.apply(merged)
	e.apply(merged)
	e.standing(`["checkout",true,false]`)
	narrowsQuietly()
	e.aligned("db")
}

func TestAnApplyOfOtherCodeEndsProof(t *testing.T) {
	for name, commit := range map[string]string{"another commit": strings.Repeat("f", 40), "an unknown commit": ""} {
		t.Run(name, func(t *testing.T) {
			e := newProvenEstate(t)
			e.apply(commit)
			e.standing(`["checkout",false,true]`)
			e.aligned("db", "net")
			e.run(1, "narrow", "name:dns", "--auto-approve").says("reads_unknown", "app: Its scan is no proof. It is possibly behind")
			e.run(1, "revoke", "db", "app", "--auto-approve").says("reads_unknown")
			apptest.Equal(t, "the consumers of db", e.weir.Sim.Consumers("db"), "app")
		})
	}
}

func TestAScanOfOtherCodeRemovesNoRead(t *testing.T) {
	for why, scanOther := range map[string]func(provenEstate) output{
		"not committed, such as app/main.tf": func(e provenEstate) output {
			e.write("app/main.tf", readsOf())
			return e.scan(0, e.dir)
		},
		"not committed, such as app/mine.auto.tfvars": func(e provenEstate) output {
			e.push("variable \"n\" { default = 1 }\n" + strings.Replace(readsOf("net"), "  organization", "  count = var.n\n  organization", 1))
			e.write("app/mine.auto.tfvars", "n = 0")
			return e.scan(0, e.dir)
		},
		"not committed, such as app/n.txt": func(e provenEstate) output {
			e.write("app/n.txt", "1")
			e.push(strings.Replace(readsOf("net"), "  organization", "  count = tonumber(file(\"n.txt\"))\n  organization", 1))
			e.write("app/n.txt", "0")
			return e.scan(0, e.dir)
		},
		"not of the latest commit on main": func(e provenEstate) output {
			e.git("switch", "--create", "feature")
			e.push(readsOf())
			return e.scan(0, e.dir, "--current")
		},
		"the folder tools, and the workspace runs app": func(e provenEstate) output {
			return e.scan(0, filepath.Join(e.dir, "tools"), "--workspace=app")
		},
		"the repository other/infra": func(e provenEstate) output {
			e.push(readsOf())
			return e.scan(0, filepath.Join(e.dir, "app"), "--workspace=app", "--repository=other/infra")
		},
		"It is incomplete": func(e provenEstate) output {
			e.push(`module "outside" { source = "acme/outside/aws" }`)
			return e.scan(2, e.dir)
		},
		"A scan of a newer commit is recorded": func(e provenEstate) output {
			e.push(readsOf())
			slow := e.newClone()
			e.push(readsOf("net"))
			e.scan(0, e.newClone("--depth=1").dir).says("proof of the reads of 4")
			return e.scan(0, slow.dir)
		},
		"applied after the checkout was last fetched": func(e provenEstate) output {
			e.push(readsOf())
			old := e.newClone()
			e.apply(e.push(readsOf("net")))
			return e.scan(0, old.dir)
		},
		"nothing from git": func(e provenEstate) output {
			loose := clone{e.t, e.t.TempDir()}
			loose.write("app/main.tf", readsOf())
			return e.scan(0, filepath.Join(loose.dir, "app"), "--workspace=app")
		},
	} {
		t.Run(why, func(t *testing.T) {
			e := newProvenEstate(t)
			scanOther(e).says("the scan adds its reads and removes none", why, "app still counts as reading net")
			e.run(0, "align", "name:net", "--auto-approve")
			apptest.Equal(t, "the consumers of net", e.weir.Sim.Consumers("net"), "app")
		})
	}
}

func TestAReadOnAFeatureBranchKeepsAccessAndCreatesNone(t *testing.T) {
	e := newProvenEstate(t)
	e.git("switch", "--create", "feature")
	e.write("net/main.tf", readsOf("db"))
	e.push(readsOf("net", "db"))
	e.scan(0, e.dir)
	e.standing(`["checkout",true,false]`)
	e.run(0, "align", "name:db", "--auto-approve").says("not known to run: net reading db")
	apptest.Equal(t, "the consumers of db", e.weir.Sim.Consumers("db"), "app")

	verdict := e.weir.Post("~/checks", map[string]any{"scans": gjson.Get(e.scan(0, e.dir, "--dry-run", "--json").out, "scans").Value()})
	if got := verdict.JSON(`problems.#(code=="access_missing")#.[consumer.name,new]`).Raw; got != `[["net",true]]` {
		t.Errorf("the check has %s in %s", got, verdict.Body)
	}

	e.git("switch", "main")
	printed := e.scan(0, e.dir, "--json").out
	if got := gjson.Get(printed, "scans.0.[workspace,origin,proof,dropped.0]").Raw; got != `["app","checkout",true,"db"]` {
		t.Errorf("got %s in %s", got, printed)
	}
	e.aligned("net")
}

func TestACheckoutIsProofOnlyForWorkspacesOnItsBranch(t *testing.T) {
	e := newProvenEstate(t, hcpsim.Workspace{Name: "app-next", Repository: "acme/infra", WorkingDirectory: "app", Branch: "next", State: &hcpsim.State{Age: time.Hour}})
	e.weir.Sim.Grant("db", "app-next")
	e.scan(0, e.dir).says("No proof for app-next", "the latest commit on next")
	e.run(0, "align", "name:db", "--auto-approve")
	apptest.Equal(t, "the consumers of db", e.weir.Sim.Consumers("db"), "app-next")

	e.git("switch", "--create", "next")
	e.push(readsOf("dns"))
	e.scan(0, e.dir).says("proof of the reads of 1 workspace.", "app-next no longer reads net.")
}

func TestAWorkspaceThatHasNeverRunKeepsItsGrants(t *testing.T) {
	e := newProvenEstate(t, hcpsim.Workspace{Name: "new"})
	e.weir.Sim.Grant("db", "new")
	e.run(0, "align", "name:db", "--auto-approve").says("may need the grant for its first run: new reading db")
	apptest.Equal(t, "the consumers of db", e.weir.Sim.Consumers("db"), "new")
	e.run(0, "narrow", "name:dns", "--auto-approve").says("no code and no state")

	// Only its sender knows that this folder is the workspace's.
	tools := filepath.Join(e.dir, "tools")
	e.scan(0, tools, "--workspace=new").says("No proof for new", "--current")
	e.scan(0, tools, "--workspace=new", "--current").says("proof of the reads of 1 workspace.")
	e.run(0, "align", "name:db", "--auto-approve")
	apptest.Equal(t, "the consumers of db", e.weir.Sim.Consumers("db"))
}

func TestReadsThatRestOnVariablesOutlastOneApply(t *testing.T) {
	e := newProvenEstate(t)
	e.weir.Sim.SetVariables("app", hcpsim.Variable{Key: "producer", Value: "net"})
	merged := e.push("variable \"producer\" {}\n" + strings.Replace(readsOf("net"), `workspace = "net"`, "workspace = var.producer", 1))
	e.scan(0, e.dir)
	e.apply(merged)
	e.standing(`["checkout",true,false]`)
	e.apply(merged)
	e.standing(`["checkout",false,true]`)
	e.aligned("db", "net")
}

func TestAScannedStateIsProofWhileItIsTheCurrentOne(t *testing.T) {
	e := newProvenEstate(t)
	state := func(serial int64, producer string) output {
		const format = `{"version":4,"serial":%d,"resources":[{"mode":"data","type":"tfe_outputs","name":"n","instances":[{"attributes":{"organization":"acme","workspace":%q}}]}]}`
		return e.typing(fmt.Sprintf(format, serial, producer)).run(0, "scan", "--workspace=app", "--state=-")
	}
	known := func(want string) {
		t.Helper()
		if got := e.weir.Get("~/workspaces/app/scan").JSON("[reads.#.workspace,outputs.#.name]").Raw; got != want {
			t.Errorf("Weir knows %s, want %s", got, want)
		}
	}
	e.apply("")
	state(2, "db").says("proof of the reads of 1 workspace.", "still counts as reading net")
	e.standing(`["state",true,false]`)
	known(`[["db","net"],["id"]]`)
	state(1, "dns").says("not the workspace's current one")
	known(`[["db","dns","net"],["id"]]`)

	// Weir has yet to see this state.
	e.weir.Sim.SetState("app", hcpsim.State{})
	state(3, "dns").says("app no longer reads db.")
	known(`[["dns","net"],["id"]]`)
	e.apply("")
	e.standing(`["checkout",false,true]`)
}
