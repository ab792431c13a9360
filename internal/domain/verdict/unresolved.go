package verdict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// judgeUnresolved warns of what could not be read in a workspace's code.
func (j *judge) judgeUnresolved(w *topology.Workspace) {
	old := j.oldScan(w)
	isOld := unresolvedBefore(old, &w.Scan.Scan)
	p := Problem{Code: Unresolved, Severity: Warning, New: true, Consumer: ref(w), Position: Position{Repository: w.Scan.Repository}}
	if isUnborn(w) && j.coming[strings.ToLower(w.Name)] == "" {
		p.New = old == nil
		j.report(p, "Check the name. If the workspace is new, give it access once it exists: weir ensure "+w.Name,
			"%s has no workspace %s that Weir can see, so its access was not checked", j.before.Org.Name, w.Name)
	}
	const message = "Weir could not read all of the code, so it may have missed a read"
	if !w.Scan.Complete && len(w.Scan.Unresolved) == 0 {
		p.New = true
		j.report(p, "Send a complete scan.", message)
	}
	for _, u := range w.Scan.Unresolved {
		p.New, p.File, p.Line = !isOld(u), u.File, u.Line
		p.Message, p.Fix = message, u.Reason
		j.found.add(p, u.Reason)
	}
}

// unresolvedBefore returns a test of whether the old code, which may be nil, had a place that the new scan could not read.
// One more call of a module that declares workspaces is no news, as that call is judged as a declaration.
func unresolvedBefore(old, now *scan.Scan) func(scan.Unresolved) bool {
	places, sources, declarations := map[[2]string]bool{}, map[string]bool{}, map[string]bool{}
	// A block has an address, by which it may move to another file.
	place := func(u scan.Unresolved) [2]string { return [2]string{cmp.Or(u.Address, u.File), u.Source} }
	if old != nil {
		for _, u := range slices.Concat(old.Unresolved, old.Cleared) {
			places[place(u)], sources[u.Source] = true, true
		}
	}
	for _, d := range now.Declares {
		declarations[scan.WithoutKeys(d.Address)] = true
	}
	return func(u scan.Unresolved) bool {
		return places[place(u)] || u.IsOutsideModule() && sources[u.Source] && declarations[scan.WithoutKeys(u.Address)]
	}
}
