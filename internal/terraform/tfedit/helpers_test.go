package tfedit_test

import (
	"context"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfedit"
)

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func id(name string) string { return "ws-" + strings.ToUpper(name) }

func ids(names []string) []string {
	list := []string{}
	for _, name := range names {
		list = append(list, id(name))
	}
	return list
}

// acme has a workspace for each word: "net:global" is shared globally, and "net>a,b" grants to a and b.
func acme(words string, adjust ...func(map[string]*topology.Workspace, *topology.Organization)) *topology.Graph {
	byName := map[string]*topology.Workspace{}
	for word := range strings.FieldsSeq(words) {
		word, consumers, _ := strings.Cut(word, ">")
		name, mode, broad := strings.Cut(word, ":")
		w := &topology.Workspace{Settings: topology.Settings{ID: id(name), Name: name, Sharing: topology.SharingExplicit}, GrantsKnown: true}
		if broad {
			w.Sharing = topology.Sharing(mode)
		}
		for consumer := range strings.FieldsSeq(strings.ReplaceAll(consumers, ",", " ")) {
			w.Grants = append(w.Grants, topology.Grant{ConsumerID: id(consumer)})
		}
		byName[name] = w
	}
	org := topology.Organization{Name: "acme", Listed: true, FullyVisible: true}
	for _, f := range adjust {
		f(byName, &org)
	}
	return topology.NewGraph(org, slices.Collect(maps.Values(byName)))
}

func grant(producer, consumer string) plan.Step {
	return plan.Step{Action: plan.Grant, Producer: id(producer), Consumer: id(consumer)}
}

func revoke(producer, consumer string) plan.Step {
	return plan.Step{Action: plan.Revoke, Producer: id(producer), Consumer: id(consumer)}
}

func narrow(producer string, consumers ...string) plan.Step {
	return plan.Step{Action: plan.SetSharing, Producer: id(producer), Sharing: topology.SharingExplicit, Consumers: ids(consumers)}
}

func share(producer string, mode topology.Sharing) plan.Step {
	return plan.Step{Action: plan.SetSharing, Producer: id(producer), Sharing: mode}
}

// files takes pairs of path and text.
func files(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func patchOnce(t failer, fsys fstest.MapFS, g *topology.Graph, options tfedit.Options, steps []plan.Step) *tfedit.Result {
	t.Helper()
	code, err := tfedit.Load(context.Background(), fsys)
	if err != nil {
		t.Fatalf("load: %v", err)
	}
	result, err := code.Patch(context.Background(), g, steps, options)
	if err != nil {
		t.Fatalf("patch: %v", err)
	}
	return result
}

// patch edits the files, and checks that a second run finds all that the first one did.
func patch(t failer, fsys fstest.MapFS, g *topology.Graph, options tfedit.Options, steps ...plan.Step) *tfedit.Result {
	t.Helper()
	result := patchOnce(t, fsys, g, options, steps)
	for _, f := range result.Files {
		if string(fsys[f.Path].Data) != string(f.Before) {
			t.Fatalf("%s was not %q", f.Path, f.Before)
		}
		fsys[f.Path] = &fstest.MapFile{Data: f.After}
	}
	again := patchOnce(t, fsys, g, options, steps)
	for _, f := range again.Files {
		t.Fatalf("a second run changed %s from\n%s\nto\n%s", f.Path, f.Before, f.After)
	}
	if len(again.Manual) != len(result.Manual) {
		t.Fatalf("a second run left %+v, and the first %+v", again.Manual, result.Manual)
	}
	return result
}

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
