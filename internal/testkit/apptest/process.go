package apptest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/weir/weir/internal/testkit/pgtest"
	"github.com/tidwall/gjson"
)

// Process is the real binary, serving.
type Process struct {
	*Weir

	cmd    *exec.Cmd
	exited chan struct{}
}

// build puts the binary beside the test's own, which go test removes.
var build = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(filepath.Dir(self), "weir")
	args := []string{"build", "-buildvcs=false", "-ldflags=-w", "-o", binary}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "github.com/weir/weir/cmd/server")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return binary, nil
})

var ourVariable = regexp.MustCompile(`^(WEIR_|TFE_|TF_TOKEN_|DATABASE_URL)`)

// Command returns the real binary with these arguments. It inherits no settings, and its upstream is a loopback address.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	binary, err := build()
	if err != nil {
		t.Fatalf("build Weir: %v", err)
	}
	cmd := exec.Command(binary, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), ourVariable.MatchString),
		"TFE_ADDRESS=http://127.0.0.1:1", "WEIR_LISTEN=127.0.0.1:0", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// Exec serves with the real binary until the test ends. Each of env is "NAME=value"; an empty value unsets.
func Exec(t testing.TB, o Options, env ...string) *Process {
	t.Helper()
	w := newWeir(t, o)
	command := "serve"
	if o.Demo {
		command, env = "demo", append(env, "WEIR_DATA_DIR="+pgtest.Dir(t))
	}
	p := &Process{Weir: w, cmd: Command(t, command), exited: make(chan struct{})}
	p.cmd.Env = slices.Concat(p.cmd.Env, []string{
		"TFE_ADDRESS=" + w.Sim.URL, "TFE_TOKEN=" + w.Sim.Token, "SSL_CERT_FILE=" + w.Sim.CertFile, "DATABASE_URL=" + w.DatabaseURL,
		"WEIR_ADMIN_TOKEN=" + AdminToken, "WEIR_READ_STATE=true", "WEIR_LOG_FORMAT=json", "WEIR_LOG_LEVEL=debug",
	}, env)
	p.cmd.Stdout, p.cmd.Stderr = w.log, w.log
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait() // ExitCode has it.
		close(p.exited)
	}()
	w.stop = func() { p.signal(syscall.SIGTERM) }
	t.Cleanup(func() {
		w.Stop()
		if strings.Contains(w.Logs(), "DATA RACE") {
			t.Errorf("the server met a data race:\n%s", w.Logs())
		}
	})
	Eventually(t, "Weir to listen", func() bool {
		select {
		case <-p.exited:
			t.Fatal("Weir exited")
		default:
		}
		for line := range strings.Lines(w.Logs()) {
			if gjson.Get(line, "msg").String() == "listening" {
				w.URL = gjson.Get(line, "url").String()
			}
		}
		return w.URL != ""
	})
	if !o.NoWait {
		w.AwaitSync()
	}
	return p
}

// Kill is kill -9. It returns once the process is dead.
func (p *Process) Kill() { p.signal(syscall.SIGKILL) }

// ExitCode is valid after Stop or Kill.
func (p *Process) ExitCode() int { return p.cmd.ProcessState.ExitCode() }

func (p *Process) signal(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal) // It may have exited already.
	<-p.exited
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }
