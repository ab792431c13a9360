package verdict

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfplan"
)

// declaration is a block that makes a workspace or states its sharing, and the workspace whose code has it.
type declaration struct {
	*scan.Declared
	by         *topology.Workspace
	repository string
}

func (d declaration) position() *Position { return &Position{d.repository, d.File, d.Line} }

func (d declaration) isSettings() bool { return d.Kind == scan.SettingsBlock }

// edit is one block before and after the change. Either side may be absent.
type edit struct{ was, now declaration }

// takeDeclarations works out what the changes to declarations do upstream, as a plan would show it.
func (j *judge) takeDeclarations() {
	planned := map[string]bool{}
	for id := range j.changed {
		planned[id] = true
	}
	var edits []edit
	for i := range j.Scans {
		s := &j.Scans[i]
		// A plan knows better than the code.
		if by := j.named(s.Workspace); (j.Focus == "" || j.Focus == by.ID) && by.ID != j.planOwner {
			edits = append(edits, j.editsOf(s, by)...)
		}
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool {
		return e.was.Declared != nil && planned[j.formerly(e.was.Name).ID] || e.now.Declared != nil && planned[j.named(e.now.Name).ID]
	})
	// Names come first, as lists use them. Settings have the last word on sharing, and those that are destroyed come last of all.
	for _, e := range edits {
		j.takeName(e)
	}
	for _, e := range edits {
		j.takePlace(e)
	}
	for _, settings := range []bool{false, true} {
		for _, e := range edits {
			if e.now.Declared != nil && e.now.isSettings() == settings {
				j.takeSharing(e)
			}
		}
	}
	for _, e := range edits {
		if e.was.Declared != nil && e.was.isSettings() && !j.sameWorkspace(e) {
			j.declare(e.was, j.formerly(e.was.Name), tfplan.SettingsDestroyed(e.was.Address, ""))
		}
	}
}

// editsOf pairs the declarations of one workspace's old and new code.
func (j *judge) editsOf(now *scan.Scan, by *topology.Workspace) (edits []edit) {
	was := j.oldScan(by)
	if was == nil || was.FromState {
		was = &scan.Scan{}
	}
	if len(was.Declares) == 0 && len(was.Owns) > 0 && len(now.Declares) > 0 {
		j.notes = append(j.notes, "The recorded scan of "+by.Name+" does not show what it declares, so changes to that were not judged. Pass --against, or scan it again.")
		return nil
	}
	byAddress, byCall := map[string]int{}, map[[2]string][]int{}
	for i, d := range now.Declares {
		byAddress[d.Address] = i
		key := [2]string{outermostCall(d.Address), strings.ToLower(d.Name)}
		byCall[key] = append(byCall[key], i)
	}
	paired, hidden := make([]bool, len(now.Declares)), hiddenIn(now)
	for i := range was.Declares {
		old := declaration{&was.Declares[i], by, was.Repository}
		address := now.MovedTo(old.Address)
		n, found := byAddress[address]
		// Terraform moves a resource by itself when it gains a count, or loses it.
		for _, implied := range []string{address + "[0]", strings.TrimSuffix(address, "[0]")} {
			if !found && old.Kind != scan.ModuleBlock {
				n, found = byAddress[implied]
			}
		}
		if found {
			paired[n] = true
			edits = append(edits, edit{old, declaration{&now.Declares[n], by, now.Repository}})
			continue
		}
		// A module may be installed for only one of the scans. Its call then stands for the blocks inside.
		kept := false
		for _, n := range byCall[[2]string{outermostCall(address), strings.ToLower(old.Name)}] {
			if d := &now.Declares[n]; (d.Kind == scan.ModuleBlock) != (old.Kind == scan.ModuleBlock) {
				kept, paired[n] = true, true
				edits = append(edits, edit{old, declaration{d, by, now.Repository}})
			}
		}
		switch {
		case kept, now.Forgets(old.Address):
		case hidden(old.Kind, address) || old.Name == "" || !old.Knows(scan.UnknownInstances):
			j.askForPlan(old, "It may be gone.")
		default:
			edits = append(edits, edit{was: old})
		}
	}
	for n := range now.Declares {
		if !paired[n] {
			edits = append(edits, edit{now: declaration{&now.Declares[n], by, now.Repository}})
		}
	}
	return edits
}

// outermostCall is module.a["x"] for module.a["x"].module.b.tfe_workspace.c, and empty outside modules.
func outermostCall(address string) string {
	name, inModule := strings.CutPrefix(address, "module.")
	end := strings.IndexAny(name, ".[")
	switch {
	case !inModule:
		return ""
	case end < 0:
		return address
	case name[end] == '[':
		end += strings.Index(name[end:], "]") + 1
	}
	return "module." + name[:end]
}

// hiddenIn returns a test of whether a block may still be in the code, although the scan does not show it.
func hiddenIn(s *scan.Scan) func(kind scan.BlockKind, address string) bool {
	open, hides := map[string]bool{}, s.Hiding()
	for _, d := range s.Declares {
		if !d.Knows(scan.UnknownInstances) {
			open[scan.WithoutKeys(d.Address)] = true
		}
	}
	return func(kind scan.BlockKind, address string) bool {
		// A call of a module that is not installed is always unresolved, and is seen all the same.
		return !s.OutputsKnown() || open[scan.WithoutKeys(address)] || kind != scan.ModuleBlock && hides(address)
	}
}

func (j *judge) askForPlan(d declaration, reason string) {
	// A plan whose workspace is not known is most likely this one's.
	if j.Plan != nil && j.planOwner == "" && len(j.Plan.Changes) > 0 {
		return
	}
	p := Problem{Code: Unresolved, Severity: Warning, New: true, Consumer: ref(d.by), Position: *d.position()}
	j.add(p, strings.TrimSpace(reason+" Check the plan of "+d.by.Name+" with --plan."), "Weir cannot work out what this change does to %s", d.Address)
}

func (j *judge) sameWorkspace(e edit) bool {
	return e.was.Declared != nil && e.now.Declared != nil && (e.now.Name == "" || j.formerly(e.was.Name).ID == j.named(e.now.Name).ID)
}

// declare applies what a declaration does to a workspace.
func (j *judge) declare(d declaration, was *topology.Workspace, c tfplan.WorkspaceChange) *effect {
	if gone := j.edited[was.ID]; was.Name == "" || gone != nil && gone.Gone {
		return &effect{}
	}
	c.Address = d.Address
	e := j.apply(c, was)
	e.declarer, e.cause = d.by.Name, d.position()
	return e
}

// takeName creates, renames or destroys a workspace.
func (j *judge) takeName(e edit) {
	was, now := e.was, e.now
	switch {
	case now.Declared == nil && !was.isSettings():
		j.declare(was, j.formerly(was.Name), tfplan.WorkspaceChange{Action: tfplan.Destroy})
	case now.Declared == nil || now.isSettings() || now.Name == "":
	case was.Declared != nil && was.Name != "" && !strings.EqualFold(was.Name, now.Name) && !isUnborn(j.formerly(was.Name)):
		j.declare(now, j.formerly(was.Name), tfplan.WorkspaceChange{Action: tfplan.Update, Name: now.Name})
	case was.Declared == nil || isUnborn(j.named(now.Name)):
		j.coming[strings.ToLower(now.Name)] = now.Address
		if w := j.named(now.Name); isUnborn(w) {
			j.edit(w)
		}
	}
}

// takePlace moves a workspace to another project, whose id the code does not give, or off local execution.
func (j *judge) takePlace(e edit) {
	if !j.sameWorkspace(e) || isUnborn(j.named(e.now.Name)) {
		return
	}
	c := tfplan.WorkspaceChange{Action: tfplan.Update, LeavesLocal: e.was.ExecutionMode == "local" && e.now.ExecutionMode != "local" && e.now.ExecutionMode != ""}
	if e.was.Project != e.now.Project {
		c.ProjectID = tfplan.UnknownProject
	}
	if c.LeavesLocal || c.ProjectID != "" {
		j.declare(e.now, j.named(e.now.Name), c)
	}
}

// takeSharing applies the sharing that a block states, if the change touches it.
func (j *judge) takeSharing(e edit) {
	now, was := e.now, e.was.Declared
	target := j.named(now.Name)
	if !j.sameWorkspace(e) {
		was = nil
	}
	unknownTouched := len(now.Unknown) > 0 && (was == nil || was.Digest != now.Digest)
	if unknownTouched {
		j.askForPlan(now, now.Reason)
	}
	consumers := ids(now.Consumers, j.named)
	switch {
	case now.Name == "" || !now.Knows(scan.UnknownInstances):
		return
	case isUnborn(target):
		// A block for a workspace that does not exist has yet to be applied, touched or not.
		was = nil
		if j.edited[target.ID] == nil {
			return
		}
	case was != nil && !unknownTouched && was.Sharing == now.Sharing && was.StatesList == now.StatesList && slices.Equal(ids(was.Consumers, j.formerly), consumers):
		return
	}
	c := tfplan.WorkspaceChange{Action: tfplan.Update, SetsConsumers: now.StatesList, Consumers: consumers}
	c.Unknown = !now.Knows(scan.UnknownSharing) || !now.Knows(scan.UnknownConsumers) && (was == nil || unknownTouched)
	setFlags(&c, was, now.Declared)
	outsiders := map[string]bool{}
	if was != nil && was.StatesList {
		listed := ids(was.Consumers, j.formerly)
		for _, grant := range target.Grants {
			if _, found := slices.BinarySearch(listed, grant.ConsumerID); !found {
				outsiders[grant.ConsumerID] = true
				// They may be in the part of the list that is unknown.
				if !now.Knows(scan.UnknownConsumers) {
					c.Consumers = append(c.Consumers, grant.ConsumerID)
				}
			}
		}
		// An unknown part may also list a consumer that the known part drops.
		c.Unknown = c.Unknown || !now.Knows(scan.UnknownConsumers)
	}
	if was != nil && now.Kind == scan.ModuleBlock && (was.Sharing != "" && now.Sharing == "" || was.StatesList && !now.StatesList) && now.Knows(scan.UnknownSharing) {
		j.askForPlan(now, "The module is not installed, so its defaults are not known.")
	}
	if c.Global == nil && !c.SetsConsumers {
		return
	}
	effect := j.declare(now, target, c)
	if was != nil && was.Knows(scan.UnknownConsumers) && (now.Sharing == was.Sharing || now.StatesList) {
		effect.outsiders = outsiders
	}
}

// setFlags gives a change the flags that the provider sends for a block. was is nil for a new block.
func setFlags(c *tfplan.WorkspaceChange, was, now *scan.Declared) {
	sharing := topology.Sharing(now.Sharing)
	// An update of settings sends the flags that are left out as false. A create leaves them alone.
	if sharing == "" && now.Kind == scan.SettingsBlock && now.Knows(scan.UnknownSharing) && (was != nil || now.Imported) {
		// Leaving a flag out, with no other edit, may make no update at all.
		sharing, c.Unknown = topology.SharingExplicit, c.Unknown || was == nil || slices.Equal(was.Consumers, now.Consumers)
	}
	if sharing == "" {
		return
	}
	c.Global = new(sharing == topology.SharingGlobal)
	// A tfe_workspace has no flag for sharing with the project.
	if sharing != topology.SharingExplicit || now.Kind != scan.WorkspaceBlock {
		c.Project = new(sharing == topology.SharingProject)
	}
}

// ids gives the sorted ids of the workspaces that a list names.
func ids(namesOrIDs []string, find func(string) *topology.Workspace) []string {
	ids := make([]string, len(namesOrIDs))
	for i, name := range namesOrIDs {
		ids[i] = find(name).ID
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// declaredAccess returns the declaration that lets consumer read producer once it is applied, in any code that Weir knows. It may be nil.
func (j *judge) declaredAccess(producer, consumer *topology.Workspace) *declaration {
	if j.after.Via(producer, consumer) != "" {
		return nil
	}
	if j.declarations == nil {
		j.declarations = map[string][]declaration{}
		for _, w := range j.after.Workspaces() {
			for i := 0; w.Scan != nil && !w.Scan.NeverCurrent() && i < len(w.Scan.Declares); i++ {
				id := j.named(w.Scan.Declares[i].Name).ID
				j.declarations[id] = append(j.declarations[id], declaration{&w.Scan.Declares[i], w, w.Scan.Repository})
			}
		}
	}
	for _, d := range j.declarations[producer.ID] {
		if topology.Sharing(d.Sharing) == topology.SharingGlobal || slices.ContainsFunc(d.Consumers, func(name string) bool { return j.named(name).ID == consumer.ID }) {
			return &d
		}
	}
	return nil
}
