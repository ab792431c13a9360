package program

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/weir/weir/internal/cli"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/prose"
)

// simulatedRun holds the flags that make simulate a client of a simulator that is already serving.
type simulatedRun struct {
	Workspace   string   `name:"run" env:"WEIR_SIM_RUN" placeholder:"WORKSPACE" help:"Do not serve. Start a run of this workspace in the simulator at --listen, and follow it to its end."`
	Code        string   `name:"run-code" env:"WEIR_SIM_RUN_CODE" placeholder:"DIR" help:"The folder to upload as the run's configuration. The workspace's working directory is counted from it."`
	Plan        string   `name:"run-plan" env:"WEIR_SIM_RUN_PLAN" placeholder:"FILE" help:"The run's plan, as terraform show -json prints it. By default it changes nothing."`
	Reads       []string `name:"run-reads" env:"WEIR_SIM_RUN_READS" placeholder:"PRODUCER" help:"The workspaces that its plan reads, as a comma list. By default those in its state."`
	Speculative bool     `name:"run-speculative" env:"WEIR_SIM_RUN_SPECULATIVE" help:"Only plan, as for a pull request."`
}

func (r *simulatedRun) spec() (spec hcpsim.RunSpec, err error) {
	spec = hcpsim.RunSpec{Workspace: r.Workspace, Reads: r.Reads, Speculative: r.Speculative}
	if r.Code != "" {
		if spec.Archive, err = hcpsim.Pack(os.DirFS(r.Code)); err != nil {
			return spec, fmt.Errorf("--run-code %s: %w", r.Code, err)
		}
	}
	if r.Plan != "" {
		spec.Plan, err = os.ReadFile(r.Plan)
	}
	return spec, err
}

func (r *simulatedRun) follow(ctx context.Context, address string, out io.Writer) error {
	spec, err := r.spec()
	if err != nil {
		return err
	}
	body, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+hcpsim.RunPath, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+hcpsim.OwnerToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("%w; start a simulator with weir simulate, or give its address with --listen", err)
	}
	defer response.Body.Close()
	var result hcpsim.RunResult
	if response.StatusCode == http.StatusNotFound {
		return fmt.Errorf("the simulator at %s has no workspace %q", address, r.Workspace)
	} else if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(&result) != nil {
		return fmt.Errorf("%s answered %s, and not with a run; the simulator takes up to 48 MB of code and plan", address, response.Status)
	}
	for _, t := range result.Tasks {
		fmt.Fprintf(out, "%s task %s (%s) %s: %s\n", t.Stage, t.Task, t.Enforcement, t.Status, prose.Clean(t.Message))
		for _, o := range t.Outcomes {
			fmt.Fprintf(out, "  %s\n", prose.Clean(o.Description))
		}
		if t.URL != "" {
			fmt.Fprintf(out, "  %s\n", prose.Clean(t.URL))
		}
	}
	fmt.Fprintln(out, prose.Compact("Run "+result.ID+" ended as "+result.Status+". "+result.Error))
	if result.Error != "" {
		return cli.ExitChanges
	}
	return nil
}
