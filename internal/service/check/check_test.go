package check_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/check"
	"github.com/weir/weir/internal/service/refetch"
	"github.com/weir/weir/internal/service/snapshot"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const offersID = `output "id" { value = 1 }` + "\n"

func reads(producers ...string) (code string) {
	for i, producer := range producers {
		code += fmt.Sprintf("data \"tfe_outputs\" \"r%d\" {\n  organization = \"acme\"\n  workspace = %q\n}\nlocals { v%[1]d = data.tfe_outputs.r%[1]d.values.id }\n", i, producer)
	}
	return code
}

func declares(consumers string) string {
	return "resource \"tfe_workspace\" \"net\" {\n  name = \"net\"\n  remote_state_consumer_ids = [" + consumers + "]\n}\n"
}

// twoRepositories has net, which far reads from another repository, and vault, which nobody may read.
func twoRepositories(t *testing.T) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	elsewhere := func(name, code string) hcpsim.Workspace {
		return hcpsim.Workspace{Name: name, Repository: "acme/" + name, State: &hcpsim.State{}, Code: &hcpsim.Code{Files: hcpsim.Files(map[string]string{"main.tf": code})}}
	}
	sim.Add(inRepository("net"), inRepository("app"), inRepository("platform"), elsewhere("far", reads("net")), elsewhere("vault", offersID))
	sim.Grant("net", "far")
	return sim
}

func TestOtherRepositoriesAreDownloadedOnlyIfTheChangeCouldHurtThem(t *testing.T) {
	t.Parallel()
	sim := twoRepositories(t)
	far, app := fmt.Sprintf("%q, ", sim.ID("far")), fmt.Sprintf("%q, ", sim.ID("app"))
	old := map[string]string{"net/main.tf": offersID, "app/main.tf": offersID, "platform/main.tf": declares(far)}
	for name, c := range map[string]struct {
		file, code   string
		producersToo bool
		archives     int
		want         string
	}{
		"a new output":          {"net/main.tf", offersID + `output "more" { value = 1 }`, false, 0, "passed with no problems"},
		"a new grant":           {"platform/main.tf", declares(far + app), false, 0, "passed with no problems"},
		"a new read":            {"app/main.tf", offersID + reads("vault"), false, 0, "cannot tell whether vault has"},
		"and its producer too":  {"app/main.tf", offersID + reads("vault"), true, 1, "failed with 1 error."},
		"an output that's gone": {"net/main.tf", "locals {}", false, 2, `net drops the output "id", which 1 workspace uses`},
		"a shorter list":        {"platform/main.tf", declares(app), false, 2, "shortens the consumer list of net, which cuts off 1 reader"},
	} {
		sim.ResetRequests()
		snap := take(t, sim)
		under := verdict.Case{Base: scanAll(t, map[string]string{c.file: old[c.file]}), Scans: scanAll(t, map[string]string{c.file: c.code})}
		if err := check.Fetch(t.Context(), snap, under, c.producersToo); err != nil {
			t.Fatal(err)
		}
		v := judge(t, snap, under)
		if got := v.Markdown(verdict.Display{}); sim.Count(hcpsim.DownloadCode) != c.archives || !strings.Contains(got, c.want) {
			t.Errorf("%s took %d archives, want %d and %q:\n%s", name, sim.Count(hcpsim.DownloadCode), c.archives, c.want, got)
		}
		if v.TakesAway && !under.MayTakeAway() {
			t.Errorf("%s takes something away, which the scans alone did not tell", name)
		}
	}
}

// watchedFetcher notes what it is asked for, and can fail.
type watchedFetcher struct {
	*snapshot.Snapshot
	err error

	mu    sync.Mutex
	asked []string
}

func (f *watchedFetcher) note(names ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.asked = append(f.asked, names...)
}

func (f *watchedFetcher) Discover(_ context.Context, _, name string) (string, error) {
	f.note(name)
	return "", f.err
}

func (f *watchedFetcher) Access(_ context.Context, _ string, ids []string, _ time.Time) (string, error) {
	f.note(ids...)
	return "", f.err
}

func TestWhatIsBlamedIsFetchedAgain(t *testing.T) {
	t.Parallel()
	sim := twoRepositories(t)
	snap := take(t, sim)
	if err := snap.Fetch(t.Context(), snapshot.All(snapshot.Edges)); err != nil {
		t.Fatal(err)
	}
	try := func(failure error, producers ...string) (asked []string, notes string, err error) {
		fetcher := &watchedFetcher{Snapshot: snap, err: failure}
		under := verdict.Case{Base: scanAll(t, map[string]string{"app/main.tf": offersID}), Scans: scanAll(t, map[string]string{"app/main.tf": offersID + reads(producers...)})}
		v, err := check.New(nil, snap.Catalog(), fetcher, "").Judge(t.Context(), "acme", under, time.Time{})
		return slices.Sorted(slices.Values(fetcher.asked)), strings.Join(v.Notes, " "), err
	}
	if asked, notes, err := try(nil); asked != nil || notes != "" || err != nil {
		t.Errorf("code with no problem: asked for %v, notes %q, %v", asked, notes, err)
	}
	if asked, notes, err := try(nil, "vault", "Nowhere"); !slices.Equal(asked, []string{"nowhere", sim.ID("vault")}) || notes != "" || err != nil {
		t.Errorf("asked for %v, notes %q, %v", asked, notes, err)
	}
	const doubt = "could not fetch every workspace"
	if _, notes, err := try(problem.New(problem.Unavailable, "down", "It is down."), "vault"); !strings.Contains(notes, doubt) || err != nil {
		t.Errorf("with upstream down: notes %q, %v", notes, err)
	}
	if _, _, err := try(context.Canceled, "vault"); !errors.Is(err, context.Canceled) {
		t.Errorf("a fault of Weir's own gave %v", err)
	}
	var many []string
	for i := range refetch.Max + 1 {
		many = append(many, fmt.Sprint("nowhere-", i))
	}
	if asked, notes, _ := try(nil, many...); len(asked) != refetch.Max || !strings.Contains(notes, doubt) {
		t.Errorf("past the limit it asked for %d, with the notes %q", len(asked), notes)
	}
}

func TestACheckNeedsAViewerAndAValidCase(t *testing.T) {
	t.Parallel()
	snap := take(t, twoRepositories(t))
	service, scans := check.New(nil, snap.Catalog(), snap, ""), scanAll(t, map[string]string{"app/main.tf": offersID})
	viewer := func(org string) rights.Principal {
		return rights.Principal{Roles: []rights.Role{{Name: rights.Viewer, Org: org}}}
	}
	if v, err := service.Check(t.Context(), viewer("acme"), "acme", verdict.Case{Scans: scans}); err != nil || !v.Passed {
		t.Errorf("a viewer got %+v, %v", v, err)
	}
	if _, err := service.Check(t.Context(), viewer("other"), "acme", verdict.Case{Scans: scans}); problem.Code(err) == "" {
		t.Errorf("a stranger got %v", err)
	}
	if _, err := service.Check(t.Context(), viewer("acme"), "acme", verdict.Case{Scans: scans, Base: slices.Concat(scans, scans)}); err == nil || !strings.Contains(err.Error(), "two scans of app in base") {
		t.Errorf("two old scans of one workspace gave %v", err)
	}
}
