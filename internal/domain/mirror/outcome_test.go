package mirror_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func stored() mirror.Known {
	return mirror.Known{Workspace: *tt.New().Add("net", tt.Tags("env=prod"), tt.Running).Workspace("net")}
}

// describe spells an outcome's flags in alphabetical order, then its events.
func describe(o mirror.Outcome) string {
	flags := map[string]bool{
		"store": o.Changed, "took-name": o.TookName, "sharing": o.SharingChanged, "state": o.StateChanged, "no-download": o.NoDownloadNeeded,
		"fetch-grants": o.FetchGrants, "fetch-triggers": o.FetchTriggers, "fetch-state": o.FetchState,
		"grants?": !o.GrantsKnown, "reads?": !o.ReadsKnown,
	}
	maps.DeleteFunc(flags, func(_ string, on bool) bool { return !on })
	words := slices.Sorted(maps.Keys(flags))
	for _, e := range o.Events {
		words = append(words, fmt.Sprintf("%s(%s>%s)", e.Action, e.Before, e.After))
	}
	return strings.Join(words, " ")
}

type look struct {
	old  mirror.Known
	seen mirror.Sighting
	mirror.Circumstances
}

func usualLook() look {
	return look{stored(), mirror.Sighting{Settings: stored().Settings}, mirror.Circumstances{ReadState: true}}
}

type outcomes map[string]struct {
	edit func(*look)
	want string
}

func (cases outcomes) check(t *testing.T, decide func(look) mirror.Outcome) {
	t.Helper()
	for name, tc := range cases {
		l := usualLook()
		tc.edit(&l)
		if got := describe(decide(l)); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestFirst(t *testing.T) {
	outcomes{
		"in the first sync": {func(*look) {}, "fetch-grants fetch-state fetch-triggers grants? reads? state store took-name"},
		"later, global and with no state": {
			func(l *look) { l.Baselined, l.seen.Sharing, l.seen.State.ID = true, topology.SharingGlobal, "" },
			"fetch-triggers no-download state store took-name workspace_added(>global)",
		},
		"with state reading off": {func(l *look) { l.ReadState = false }, "fetch-grants fetch-triggers grants? reads? store took-name"},
	}.check(t, func(l look) mirror.Outcome { return mirror.First(l.seen, l.Circumstances) })
}

func TestAgain(t *testing.T) {
	outcomes{
		"nothing new": {func(*look) {}, ""},
		"parts left out": {
			func(l *look) {
				l.seen.Tags, l.seen.BindingsKnown, l.seen.Project.Name, l.seen.Run.Status = nil, false, "", ""
			}, "",
		},
		"a run ended":    {func(l *look) { l.seen.Run.Status = "applied" }, "store"},
		"renamed":        {func(l *look) { l.seen.Name = "network" }, "store took-name workspace_renamed(net>network)"},
		"moved":          {func(l *look) { l.seen.Project = topology.Project{ID: "prj-2", Name: "pay"} }, "store project_moved(default>pay)"},
		"untagged":       {func(l *look) { l.seen.Tags = nil }, "store tags_changed(env=prod>)"},
		"tags now known": {func(l *look) { l.old.Tags, l.old.BindingsKnown = nil, false }, "store"},
		"made global":    {func(l *look) { l.seen.Sharing = topology.SharingGlobal }, "sharing store sharing_changed(explicit>global)"},
		"made explicit": {
			func(l *look) { l.old.Sharing = topology.SharingGlobal }, "fetch-grants grants? sharing store sharing_changed(global>explicit)",
		},
		"a new state":               {func(l *look) { l.seen.State.ID = "sv-2" }, "fetch-state reads? state store"},
		"a new state with no reads": {func(l *look) { l.seen.State.ID, l.seen.NoReads = "sv-2", true }, "no-download state store"},
		"an overtaken state":        {func(l *look) { l.seen.State.ID, l.StateOvertaken = "sv-0", true }, ""},
		"a state no longer listed":  {func(l *look) { l.seen.State.ID, l.seen.AskState = "", true }, "fetch-state state store"},
		"returned": {
			func(l *look) { l.old.Gone = true }, "fetch-grants fetch-state fetch-triggers state store took-name workspace_returned(>)",
		},
	}.check(t, func(l look) mirror.Outcome { return mirror.Again(l.old, l.seen, l.Circumstances) })
}

func TestOnlyTheLatestFormerNamesAreKept(t *testing.T) {
	l := usualLook()
	for i := range 25 {
		l.seen.Name = fmt.Sprint("net-", i)
		l.old = mirror.Again(l.old, l.seen, l.Circumstances).Known
	}
	if names := l.old.FormerNames; len(names) != 20 || names[19] != "net-23" {
		t.Errorf("the former names are %q", names)
	}
}

func TestSuspicion(t *testing.T) {
	for counts, want := range map[[2]int]bool{{0, 0}: false, {2, 2}: false, {3, 6}: false, {3, 5}: true, {900, 1000}: true} {
		if got := mirror.Suspicion(counts[0], counts[1]); (got != "") != want {
			t.Errorf("%d of %d missing: %q", counts[0], counts[1], got)
		}
	}
}
