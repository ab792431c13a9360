// Package tfedit finds the blocks of Terraform code that declare workspaces and their sharing, and edits them to have the effect of a plan.
package tfedit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// Options are what the code cannot tell.
type Options struct {
	// IDOutput is the output that holds the workspace's id, for modules whose source and calls do not show it.
	IDOutput string
}

// Result is a patch. Each producer of the plan is in one of Patched, Unchanged and Manual.
type Result struct {
	Files []File
	// Unchanged are the producers whose code says what the plan wants already.
	Patched, Unchanged []Place
	Manual             []Manual
	// Warnings must be acknowledged, beside the plan's own.
	Warnings []plan.Warning
	Notes    []string
}

// File is a file that changes. No part of its path is a symbolic link.
type File struct {
	Path          string
	Before, After []byte
}

// Place is the block that declares a producer. Only Producer is set if there is none.
type Place struct {
	Producer string `json:"producer"`
	Address  string `json:"address,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}

// Manual is a producer that is left to a person.
type Manual struct {
	Place
	Reason  string           `json:"reason"`
	Sharing topology.Sharing `json:"sharing"`
	// Consumers is the whole list that is wanted, by name. It is nil under broad sharing, and if the list is unknown.
	Consumers []string `json:"consumers"`
	// Grant and Revoke are what single steps add to that list and take from it.
	Grant  []string `json:"grant,omitempty"`
	Revoke []string `json:"revoke,omitempty"`
}

// patch is one run of Patch.
type patch struct {
	Result
	g       *topology.Graph
	code    *Code
	options Options
	// wants and declared are keyed by producer id.
	wants    map[string]*want
	declared map[string][]*declaration
	// chosen holds the declaration that is to state each want, and settled the wants that have been dealt with.
	chosen  map[*declaration]*want
	settled map[*want]bool
	scopes  map[*tfcode.Module]*scope
	splices map[*source][]splice
	remarks remarks
}

// Patch returns the edits that have the effect of checked steps, whose producers are in the graph. It leaves the code as it is.
func (c *Code) Patch(g *topology.Graph, steps []plan.Step, options Options) (*Result, error) {
	for _, step := range steps {
		if _, ok := g.Find(step.Producer); !ok {
			return nil, fmt.Errorf("the plan changes %s, which is no longer in %s", step.Producer, g.Org.Name)
		}
	}
	p := &patch{
		g: g, code: c, options: options, wants: map[string]*want{}, declared: map[string][]*declaration{},
		chosen: map[*declaration]*want{}, settled: map[*want]bool{}, scopes: map[*tfcode.Module]*scope{}, splices: map[*source][]splice{},
	}
	for _, d := range c.declarations {
		if d.workspace != "" && d.in(g.Org.Name) {
			p.declared[p.id(d.workspace)] = append(p.declared[p.id(d.workspace)], d)
		}
	}
	wants := newWants(g, steps)
	for _, w := range wants {
		p.wants[w.Producer.ID] = w
		p.choose(w)
	}
	for _, w := range wants {
		if !p.settled[w] {
			if err := p.edit(w); err != nil {
				return nil, fmt.Errorf("%s:%d: the edit for %s would not parse: %w", w.at.file.path, w.at.line(), w.Producer.Name, err)
			}
		}
	}
	if err := p.writeLookups(); err != nil {
		return nil, err
	}
	for _, file := range slices.SortedFunc(maps.Keys(p.splices), byPath) {
		p.Files = append(p.Files, File{file.path, []byte(file.text), []byte(spliced(file.text, p.splices[file]...))})
	}
	p.Warnings, p.Notes = export.MayBePartial(g, p.remarks.adopted), p.remarks.notes()
	return &p.Result, nil
}

// id turns a name from the code into an id. What the graph lacks stays as it is.
func (p *patch) id(workspace string) string {
	if w, ok := p.g.Find(workspace); ok {
		return w.ID
	}
	return workspace
}

func (p *patch) name(id string) string {
	if w, ok := p.g.Find(id); ok {
		return w.Name
	}
	return id
}

// names is nil only for a nil set.
func (p *patch) names(ids map[string]bool) []string {
	if ids == nil {
		return nil
	}
	names := make([]string, 0, len(ids))
	for id := range ids {
		names = append(names, p.name(id))
	}
	slices.Sort(names)
	return names
}

func (w *want) place() Place {
	if w.at == nil {
		return Place{Producer: w.Producer.Name}
	}
	return Place{Producer: w.Producer.Name, Address: w.at.Address, File: w.at.file.path, Line: w.at.line()}
}

// leave hands a want to a person.
func (p *patch) leave(w *want, reason string) {
	p.settled[w] = true
	p.Manual = append(p.Manual, Manual{w.place(), reason, w.Sharing, p.names(w.Consumers), p.names(w.granted), p.names(w.revoked)})
}
