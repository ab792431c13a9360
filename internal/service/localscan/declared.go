package localscan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// Declarations is where the workspaces that code declares differ from those that exist.
type Declarations struct {
	// Created lists those that do not exist.
	Created []topology.Settings
	// altered lists those that get another folder or another name, as they will be.
	altered []topology.Settings
	// formerNames holds the present names of those that are renamed.
	formerNames []string
}

func byName(workspaces []topology.Settings) map[string]*topology.Settings {
	found := make(map[string]*topology.Settings, len(workspaces))
	for i, w := range workspaces {
		found[strings.ToLower(w.Name)] = &workspaces[i]
	}
	return found
}

// Declared compares what some scans declare with the workspaces that exist.
func Declared(existing []topology.Settings, scans []scan.Scan) (found Declarations) {
	exists, seen := byName(existing), map[string]bool{}
	for _, s := range scans {
		for _, d := range s.Declares {
			name := strings.ToLower(d.Name)
			if d.Kind == scan.SettingsBlock || name == "" || seen[name] {
				continue
			}
			seen[name] = true
			switch w := exists[name]; {
			case w == nil:
				found.Created = append(found.Created, topology.Settings{Name: d.Name, Repository: d.Repository, Branch: d.Branch, WorkingDirectory: d.WorkingDirectory})
			case d.WorkingDirectory != "" && d.Repository != "" && (d.WorkingDirectory != w.WorkingDirectory || !scan.SameRepository(d.Repository, w.Repository)):
				found.altered = append(found.altered, declaredAs(*w, d))
			}
		}
	}
	return found
}

func declaredAs(w topology.Settings, d scan.Declared) topology.Settings {
	w.Name, w.Repository, w.WorkingDirectory = d.Name, cmp.Or(d.Repository, w.Repository), cmp.Or(d.WorkingDirectory, w.WorkingDirectory)
	return w
}

// findRenames takes out of Created each workspace whose block made one of another name in the old code. That one keeps its variables.
// One with no repository is left in, as only a backend that has its new name tells its folder.
func (d *Declarations) findRenames(existing []topology.Settings, now, old []scan.Scan) {
	exists, created, renamed := byName(existing), byName(d.Created), map[string]bool{}
	oldBlocks := map[string][]scan.Declared{}
	for _, s := range old {
		oldBlocks[s.Workspace] = s.Declares
	}
	for _, s := range now {
		made := map[string]*topology.Settings{}
		for _, block := range oldBlocks[s.Workspace] {
			made[s.MovedTo(block.Address)] = exists[strings.ToLower(block.Name)]
		}
		for _, block := range s.Declares {
			if w := made[block.Address]; w != nil && w.Repository != "" && block.Kind != scan.SettingsBlock && created[strings.ToLower(block.Name)] != nil {
				renamed[block.Name] = true
				d.altered, d.formerNames = append(d.altered, declaredAs(*w, block)), append(d.formerNames, w.Name)
			}
		}
	}
	d.Created = slices.DeleteFunc(d.Created, func(w topology.Settings) bool { return renamed[w.Name] })
}

// declarers lists the workspaces whose scans declare any.
func (j *job) declarers(workspaces []topology.Settings) (found []located) {
	for i, w := range workspaces {
		if scans := j.found[w.Name]; len(scans) > 0 && len(scans[0].scan.Declares) > 0 {
			found = append(found, located{scans[0].dir, &workspaces[i]})
		}
	}
	return found
}

// visitDeclared scans the declared workspaces as they will be, and returns their names, with the former ones.
func (j *job) visitDeclared(d Declarations) (names []string) {
	altered := slices.DeleteFunc(d.altered, func(w topology.Settings) bool { return !scan.SameRepository(w.Repository, j.Checkout.Repository) })
	if len(d.Created)+len(altered) == 0 {
		return nil
	}
	for _, w := range altered {
		delete(j.found, w.Name)
	}
	for _, name := range d.formerNames {
		delete(j.found, name)
	}
	earlier := j.unmatched
	dirs := make([]string, len(earlier))
	for i, u := range earlier {
		dirs[i] = u.Dir
	}
	j.visitFolders(nil, newMatcher(j.Checkout, j.Org, altered))
	j.notCreated = true
	j.visitFolders(dirs, newMatcher(j.Checkout, j.Org, d.Created))
	matched := map[string]bool{}
	for _, w := range slices.Concat(d.Created, altered) {
		for _, p := range j.found[w.Name] {
			names, matched[p.dir] = append(names, w.Name), true
		}
	}
	j.unmatched = slices.DeleteFunc(slices.Clone(earlier), func(u Unmatched) bool { return matched[u.Dir] })
	return append(names, d.formerNames...)
}
