package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// warnings collects the risks of a list of steps. Those of narrowing are gathered into one warning
// of each code, as a thousand producers would otherwise each name the same thousands of workspaces.
type warnings struct {
	g       *topology.Graph
	policy  Policy
	found   []Warning
	seen    map[string]bool
	touched map[*topology.Workspace]bool

	narrowed, running, uninspected []*topology.Workspace
	// unnamed holds the workspaces with unknown reads that still have access after the steps so far. One that a step shuts out
	// is named in a warning and taken off this list, so that later steps need not look at it again.
	unnamed []*topology.Workspace
	// revokedBlind holds consumers that a person revokes by name although Weir has never seen what they read. They get a note, and no warning.
	revokedBlind []*topology.Workspace
}

func newWarnings(g *topology.Graph, policy Policy) *warnings {
	return &warnings{g: g, policy: policy, seen: map[string]bool{}, touched: map[*topology.Workspace]bool{}}
}

func (ws *warnings) add(w Warning) {
	if !ws.seen[w.ID] {
		ws.seen[w.ID] = true
		ws.found = append(ws.found, w)
	}
}

// compare warns of what going from one audience to another risks.
func (ws *warnings) compare(before, after *audience) {
	producer, narrows := before.producer, before.sharing.Broader(after.sharing)
	for _, read := range slices.Concat(ws.g.Readers(producer), ws.g.PossibleReaders(producer)) {
		if before.denies(read.Consumer) {
			continue
		}
		if !after.admits(read.Consumer) {
			ws.readSeen(producer, read, after.denies(read.Consumer))
		}
		if narrows && read.Consumer.Run.Active() {
			ws.running = append(ws.running, read.Consumer)
		}
	}
	if narrows {
		ws.narrow(before, after)
		ws.futureReaders(before, after)
	} else {
		for consumer, listed := range before.granted {
			if listed && !after.admits(consumer) {
				ws.lose(consumer, true)
			}
		}
	}
	if after.sharing.Broader(before.sharing) {
		ws.widens(producer, after.sharing)
	}
}

func (ws *warnings) narrow(before, after *audience) {
	if ws.narrowed == nil {
		ws.unnamed = slices.DeleteFunc(slices.Clone(ws.g.Workspaces()), func(w *topology.Workspace) bool {
			return ws.g.SeesReads() && w.ReadsComplete() || w.Blank()
		})
	}
	ws.narrowed = append(ws.narrowed, before.producer)
	ws.unnamed = slices.DeleteFunc(ws.unnamed, func(w *topology.Workspace) bool {
		loses := before.admits(w) && !after.admits(w)
		if loses {
			ws.uninspected = append(ws.uninspected, w)
		}
		return loses
	})
}

func (ws *warnings) widens(producer *topology.Workspace, to topology.Sharing) {
	where := "the organization"
	if to == topology.SharingProject {
		where = strings.TrimSpace("its project " + producer.Project.Name)
	}
	message := fmt.Sprintf("The state of %s, secrets included, would be open to every workspace in %s: %s today, and any added later.",
		producer.Name, where, prose.Count(len(ws.g.Audience(producer, to))-1, "other"))
	ws.add(warningOn(Widens, message, []*topology.Workspace{producer}, producer.ID, string(to)))
}

// touch warns once if other code owns producer's sharing.
func (ws *warnings) touch(producer *topology.Workspace) {
	owners := ws.g.Owners(producer)
	if ws.touched[producer] || len(owners) == 0 && !ws.policy.Managed[producer.ID] {
		return
	}
	ws.touched[producer] = true
	named, by := []*topology.Workspace{producer}, "other code (WEIR_MANAGED)"
	var places []string
	for _, o := range owners {
		places = append(places, o.String())
		if !slices.Contains(named, o.Workspace) {
			named = append(named, o.Workspace)
		}
		by = List(places)
	}
	message := fmt.Sprintf("The sharing of %s is owned by %s, whose next apply will revert this change and may lock readers out. "+
		"Make the change in that code: the weir command can edit it for you, with --patch.", producer.Name, by)
	if !ws.policy.Managed[producer.ID] && !slices.ContainsFunc(owners, func(o topology.Owner) bool { return !o.GlobalOnly }) {
		message = fmt.Sprintf("%s is managed by %s, whose state has global_remote_state = true. If the code sets that flag, "+
			"its next apply will revert this change and share %[1]s globally again. Remove the flag from the code first.", producer.Name, by)
	}
	ws.add(warningOn(ManagedElsewhere, message, named, producer.ID))
}

// list returns the warnings by code, and within a code in the order of their steps.
func (ws *warnings) list() []Warning {
	if named := ws.g.Sorted(ws.uninspected); len(named) > 0 {
		ws.add(ws.readsUnknown(named))
	}
	if named := ws.g.Sorted(ws.narrowed); len(named) > 0 && (!ws.g.Org.FullyVisible || !ws.g.Org.Listed) {
		why := "Weir's token is not known to see every workspace"
		if !ws.g.Org.Listed {
			why = "Weir has not finished listing the workspaces"
		}
		ws.add(NewWarning(VisibilityUnknown, fmt.Sprintf("%s in %s, so narrowing %s may shut out readers that it does not know.",
			why, ws.g.Org.Name, Names(named)), named))
	}
	if named := ws.g.Sorted(ws.running); len(named) > 0 {
		ws.add(NewWarning(RunActive, fmt.Sprintf("A run is under way in %s, and may fail if it reads the state while sharing narrows. "+
			"Wait for it to end.", Names(named)), named))
	}
	codes := Codes()
	slices.SortStableFunc(ws.found, func(a, b Warning) int { return slices.Index(codes, a.Code) - slices.Index(codes, b.Code) })
	return ws.found
}
