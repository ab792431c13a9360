package verdict

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// JudgeAlone gives the verdict by the code alone, for a caller who cannot ask upstream. It takes every workspace that the
// code names to exist and have a state, and every read to be allowed unless a declaration in the code says otherwise.
func JudgeAlone(org topology.Organization, c Case) Verdict {
	c.Scans, c.Base = withoutIDs(c.Scans), withoutIDs(c.Base)
	org.Listed, org.FullyVisible = true, true
	v := Judge(Setting{Graph: topology.NewGraph(org, assumedWorkspaces(&c))}, c)
	for _, p := range v.Problems {
		for _, ref := range []*topology.Ref{p.Producer, p.Consumer} {
			if ref != nil {
				ref.ID = ""
			}
		}
	}
	return v
}

var workspaceID = regexp.MustCompile(`^ws-[A-Za-z0-9]{16}$`)

// withoutIDs marks the lists that give a consumer by id as unknown, since only upstream can say whose that is.
func withoutIDs(scans []scan.Scan) []scan.Scan {
	scans = slices.Clone(scans)
	for i := range scans {
		scans[i].Declares = slices.Clone(scans[i].Declares)
		for n, d := range scans[i].Declares {
			if slices.ContainsFunc(d.Consumers, workspaceID.MatchString) {
				scans[i].Declares[n].Unknown = append(slices.Clone(d.Unknown), scan.UnknownConsumers)
			}
		}
	}
	return scans
}

func assumedWorkspaces(c *Case) []*topology.Workspace {
	id := func(name string) string { return "assumed:" + strings.ToLower(name) }
	all, created := map[string]*topology.Workspace{}, map[string]bool{}
	assume := func(name string) *topology.Workspace {
		if all[id(name)] == nil {
			settings := topology.Settings{ID: id(name), Name: name, Sharing: topology.SharingExplicit, State: topology.StateVersion{ID: id(name)}}
			all[id(name)] = &topology.Workspace{Settings: settings, GrantsKnown: true}
		}
		return all[id(name)]
	}
	old := c.oldCode()
	var declared []scan.Declared
	for _, s := range c.Scans {
		was, hasBase := old[strings.ToLower(s.Workspace)]
		if !hasBase {
			was = &s
		}
		declared = append(declared, was.Declares...)
		for _, d := range s.Declares {
			created[id(d.Name)] = created[id(d.Name)] || d.Kind != scan.SettingsBlock && !d.Imported
		}
	}
	for _, s := range slices.Concat(c.Base, c.Scans) {
		assume(s.Workspace)
		for _, r := range s.Reads {
			producer := assume(r.Workspace)
			producer.Grants = append(producer.Grants, topology.Grant{ConsumerID: id(s.Workspace)})
		}
	}
	for _, d := range slices.DeleteFunc(declared, func(d scan.Declared) bool { return d.Name == "" }) {
		w, sharing := assume(d.Name), topology.Sharing(d.Sharing)
		delete(created, w.ID)
		switch {
		case sharing.Broad():
			w.Sharing = sharing
		case d.StatesList && len(d.Unknown) == 0 && (sharing == topology.SharingExplicit || len(d.Consumers) > 0):
			w.Grants = nil
			for _, name := range d.Consumers {
				w.Grants = append(w.Grants, topology.Grant{ConsumerID: assume(name).ID})
			}
		}
	}
	maps.DeleteFunc(all, func(id string, _ *topology.Workspace) bool { return created[id] })
	return slices.Collect(maps.Values(all))
}
