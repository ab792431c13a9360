package change_test

import (
	"fmt"
	"testing"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func propose(c apptest.Client, reason string, steps ...plan.Step) *apptest.Reply {
	return c.Post("~/changes", object{"steps": steps, "propose": true, "reason": reason})
}

func TestProposalsMergeOnlyIfTheyEndAlikeAndKeepEachAuthor(t *testing.T) {
	t.Parallel()
	w := start(t, estate(t, hcpsim.Options{}))
	editor := editorOf(w, "name:app")
	id := propose(w.Client, "first", grant("net", "app"), narrow("net", "web")).Want(202).JSON("id").String()
	if reverse := propose(editor, "reverse", narrow("net", "web"), grant("net", "app")).Want(202); reverse.JSON("id").String() == id {
		t.Error("proposals that end differently were merged")
	}
	for range 2 {
		propose(editor, "second", grant("net", "app"), narrow("net", "web")).Want(202)
	}
	equal(t, "the authors", w.Get("~/changes/"+id).Strings("[reason,also_proposed.#.author,also_proposed.#.reason]|@flatten"),
		"first", "editor of acme (name:app)", "second")
}

func TestOneAuthorHasALimitedNumberOfOpenProposals(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{})
	names := sim.AddNumbered("svc", 15)
	w := start(t, sim)
	var steps []plan.Step
	for _, producer := range names {
		for _, consumer := range names {
			if producer != consumer {
				steps = append(steps, grant(producer, consumer))
			}
		}
	}
	viewer := w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"})
	var id string
	for i, step := range steps[:ledger.MaxOpenProposals] {
		id = propose(viewer, fmt.Sprint("number ", i), step).Want(202).JSON("id").String()
	}
	wantProblem(t, propose(viewer, "one more", steps[ledger.MaxOpenProposals]), 409, "too_many_proposals")
	propose(viewer, "number 0", steps[0]).Want(202)
	propose(w.Client, "someone else", steps[ledger.MaxOpenProposals+1]).Want(202)

	viewer.Post("~/changes/"+id+"/reject", nil).Want(200)
	propose(viewer, "one more", steps[ledger.MaxOpenProposals]).Want(202)
}

func TestEditorOfAProjectWritesWhereWorkspacesComeWithoutTheirProject(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{RejectIncludes: []string{"project"}})
	w := start(t, sim)
	editor := editorOf(w, "project:platform")
	wantOutcome(t, submit(editor, grant("net", "app")), "applied", "applied")

	sim.Move("net", "vault")
	wantError(t, submit(editor, grant("net", "db")), "no longer has the right")
}
