package provider_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

const header = "terraform {\n  required_providers {\n    weir = { source = \"weir/weir\" }\n  }\n}\n"

// module is a root module whose provider is installed from a filesystem mirror.
type module struct {
	*terraformtest.Dir
	t *testing.T
}

func newModule(t *testing.T, program string, as apptest.Client) module {
	t.Helper()
	m := module{terraformtest.NewFor(t, program), t}
	m.Env = append(m.Env, "WEIR_URL="+as.URL, "WEIR_TOKEN="+as.Token)
	m.code("")
	m.run(0, "init").says("weir/weir v" + terraformtest.ProviderVersion)
	return m
}

func eachProgram(t *testing.T, test func(t *testing.T, program string)) {
	t.Parallel()
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			test(t, program)
		})
	}
}

func (m module) code(body string) { m.Write("main.tf", header+body) }

func (m module) example(name string) {
	m.t.Helper()
	code, err := os.ReadFile("../../examples/provider/" + name + "/main.tf")
	if err != nil {
		m.t.Fatal(err)
	}
	m.Write("main.tf", string(code))
}

// with returns the same module with more variables in its environment.
func (m module) with(env ...string) module {
	dir := *m.Dir
	dir.Env = append(dir.Env[:len(dir.Env):len(dir.Env)], env...)
	return module{&dir, m.t}
}

type output struct {
	t    *testing.T
	text string
}

// run fails the test unless the command ends with this status.
func (m module) run(status int, command string, args ...string) output {
	m.t.Helper()
	out, err := m.Run(append([]string{command, "-no-color"}, args...)...)
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else if err != nil {
		m.t.Fatal(err)
	}
	if testing.Verbose() {
		m.t.Log(out)
	}
	if got != status {
		m.t.Fatalf("%s ended with %d, want %d:\n%s", command, got, status, out)
	}
	return output{m.t, strings.Join(strings.Fields(out), " ")}
}

func (m module) apply(status int) output {
	m.t.Helper()
	return m.run(status, "apply", "-auto-approve")
}

// plan ends with 2 if there are changes.
func (m module) plan(status int) output {
	m.t.Helper()
	return m.run(status, "plan", "-detailed-exitcode")
}

// says takes a part that starts with "!" as one that must be missing.
func (o output) says(parts ...string) {
	o.t.Helper()
	for _, part := range parts {
		if text, unwanted := strings.CutPrefix(part, "!"); strings.Contains(o.text, text) == unwanted {
			o.t.Errorf("the output does not fit %q:\n%s", part, o.text)
		}
	}
}

func grant(name, producer, consumer string, more ...string) string {
	return "resource \"weir_grant\" \"" + name + "\" {\nproducer = \"" + producer + "\"\nconsumer = \"" + consumer + "\"\n" + strings.Join(more, "\n") + "\n}\n"
}
