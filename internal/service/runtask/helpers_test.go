package runtask_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/runtask"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const (
	secret = "the-secret-of-the-run-task"
	commit = "0123456789abcdef0123456789abcdef01234567"
)

// newSim has net, which app may read, and vault, which it may not. Each is a folder of one repository.
func newSim(t *testing.T, options hcpsim.Options) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, options)
	for _, name := range []string{"net", "app", "vault"} {
		sim.Add(hcpsim.Workspace{Name: name, Repository: "acme/infra", WorkingDirectory: "/" + name + "/", State: &hcpsim.State{}})
	}
	sim.Grant("net", "app")
	return sim
}

type weir struct {
	*apptest.Weir
	t *testing.T
}

func start(t *testing.T, o apptest.Options) weir {
	if o.Sim == nil {
		o.Sim = newSim(t, hcpsim.Options{})
	}
	configure := o.Configure
	o.Configure = func(c *app.Config) {
		if c.RunTaskSecret = secret; configure != nil {
			configure(c)
		}
	}
	return weir{apptest.Start(t, o), t}
}

// checking is start with a mandatory global task.
func checking(t *testing.T, o apptest.Options) weir {
	w := start(t, o)
	w.job(http.MethodPut, "global=true&enforcement=mandatory")
	return w
}

// job installs or removes, and returns the coverage once that is done.
func (w weir) job(method, query string) (coverage *apptest.Reply) {
	w.t.Helper()
	w.Do(method, "~/run-task?"+query, nil).Want(http.StatusAccepted)
	apptest.Eventually(w.t, "the job to end", func() bool {
		coverage = w.Get("~/run-task").Want(http.StatusOK)
		return !coverage.JSON("job.running").Bool()
	})
	return coverage
}

func reads(producer string, outputs ...string) string {
	code := fmt.Sprintf("data \"terraform_remote_state\" \"it\" {\n  backend = \"remote\"\n  config  = { hostname = \"localterraform.com\", organization = \"acme\", workspaces = { name = %q } }\n}\n", producer)
	for _, output := range outputs {
		code += fmt.Sprintf("resource \"terraform_data\" %q { input = data.terraform_remote_state.it.outputs.%[1]s }\n", output)
	}
	return code
}

func offers(output string) string { return fmt.Sprintf("output %q { value = 1 }\n", output) }

// archive takes each folder's name, and then its main.tf.
func archive(t *testing.T, pairs ...string) []byte {
	t.Helper()
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]+"/main.tf"] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	packed, err := hcpsim.Pack(files)
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

// run fails the test unless the run ends so, and returns what its last task said.
func (w weir) run(status string, spec hcpsim.RunSpec) hcpsim.RunResult {
	w.t.Helper()
	result := w.Sim.Run(w.t.Context(), spec)
	if result.Status != status || len(result.Tasks) == 0 {
		w.t.Fatalf("the run ended as %+v, want %s", result, status)
	}
	return result
}

// finished waits until a check has nothing more to do.
func (w weir) finished(id string) (check *apptest.Reply) {
	w.t.Helper()
	apptest.Eventually(w.t, "the check to finish", func() bool {
		check = w.Get("~/checks/" + id)
		return check.JSON("finished_at").String() != ""
	})
	return check
}

// deliver sends a request as upstream would, and returns the status.
func (w weir) deliver(key, body string) int {
	w.t.Helper()
	request, err := http.NewRequest(http.MethodPost, w.URL+runtask.Path, strings.NewReader(body))
	if err != nil {
		w.t.Fatal(err)
	}
	request.Header.Set(runtask.SignatureHeader, hcpsim.Sign(key, []byte(body)))
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		w.t.Fatal(err)
	}
	response.Body.Close()
	return response.StatusCode
}

// query returns the one text that a statement gives.
func (w weir) query(sql string) (text string) {
	w.t.Helper()
	conn, err := pgx.Connect(w.t.Context(), w.DatabaseURL)
	if err == nil {
		defer conn.Close(w.t.Context())
		err = conn.QueryRow(w.t.Context(), sql).Scan(&text)
	}
	if err != nil {
		w.t.Fatal(err)
	}
	return text
}

func says(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprintf("%+v", got); !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}
