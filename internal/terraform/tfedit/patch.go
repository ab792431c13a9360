// Package tfedit finds the blocks of Terraform code that declare workspaces and their sharing, and edits them to have the effect of a plan.
package tfedit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// Options are what the code cannot tell.
type Options struct {
	// IDOutput is the output that holds the workspace's id, for modules whose source and calls do not show it.
	IDOutput string
	// New names workspaces that the code makes and the graph lacks. Steps give that name in place of an id.
	New []string
	// Stale says that the producers could not be fetched again, so that the graph may lack a recent grant.
	Stale bool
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
	// Outcomes holds the sharing that each producer of the plan is to have.
	Outcomes []export.Outcome
	// Graph is the one that was given, with the new workspaces.
	Graph *topology.Graph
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

// patch is one try at a Patch.
type patch struct {
	Result
	g       *topology.Graph
	code    *Code
	options Options
	lessons
	// wants and declared are keyed by producer id.
	wants    map[string]*want
	declared map[string][]*declaration
	// chosen holds the declaration that is to state each want, and settled the wants that have been dealt with.
	chosen  map[*declaration]*want
	settled map[*want]bool
	// alike holds, by a block's instances, whether one edit serves them all.
	alike  map[*[]*declaration]bool
	scopes map[*tfcode.Module]*scope
	// origins and wrapped hold the edits of what blocks compute. filled holds the braces that have gained a key.
	origins map[spot]*originEdit
	wrapped map[argument][]wrapping
	filled  map[spot]bool
	// ignore holds the settings that each tfe_workspace_settings is to ignore.
	ignore  map[*declaration][]string
	splices map[*source][]splice
	// reformat holds the files with splices that no block's edit has lined up.
	reformat map[*source]bool
	remarks  remarks
	// again says that this try has to be thrown away.
	again bool
}

// lessons is what earlier tries have shown, by producer id.
type lessons struct {
	// attempts counts the ways to edit a computed argument that have failed.
	attempts map[string]int
	refused  map[string]string
}

// maxTries bounds how often the patched code is evaluated. The last try edits nothing that is computed.
const maxTries = 8

// Patch returns the edits that have the effect of checked steps, whose producers are in the graph. It leaves the code as it is.
func (c *Code) Patch(ctx context.Context, g *topology.Graph, steps []plan.Step, options Options) (*Result, error) {
	g = withNew(g, options.New)
	for _, step := range steps {
		if _, ok := g.Find(step.Producer); !ok {
			return nil, fmt.Errorf("the plan changes %s, which is no longer in %s", step.Producer, g.Org.Name)
		}
	}
	learned := lessons{map[string]int{}, map[string]string{}}
	for try := 1; ; try++ {
		p := &patch{
			g: g, code: c, options: options, lessons: learned, wants: map[string]*want{}, declared: map[string][]*declaration{},
			chosen: map[*declaration]*want{}, settled: map[*want]bool{}, alike: map[*[]*declaration]bool{}, scopes: map[*tfcode.Module]*scope{},
			origins: map[spot]*originEdit{}, wrapped: map[argument][]wrapping{}, filled: map[spot]bool{},
			ignore: map[*declaration][]string{}, splices: map[*source][]splice{}, reformat: map[*source]bool{},
		}
		wants := newWants(g, steps)
		if err := p.run(wants); err != nil {
			return nil, err
		} else if p.again {
			continue
		}
		faulty, err := p.verify(ctx, wants)
		if err != nil {
			return nil, err
		} else if len(faulty) == 0 {
			return &p.Result, nil
		}
		for _, w := range wants {
			if try >= maxTries {
				learned.attempts[w.Producer.ID] = maxOriginsTried + 1
			} else if faulty[w] {
				learned.attempts[w.Producer.ID]++
			}
		}
	}
}

func withNew(g *topology.Graph, names []string) *topology.Graph {
	if len(names) == 0 {
		return g
	}
	workspaces := slices.Clone(g.Workspaces())
	for _, name := range names {
		workspaces = append(workspaces, &topology.Workspace{GrantsKnown: true, Settings: topology.Settings{ID: name, Name: name, Sharing: topology.SharingExplicit}})
	}
	return topology.NewGraph(g.Org, workspaces)
}

func (p *patch) isNew(id string) bool { return slices.Contains(p.options.New, id) }

func (p *patch) run(wants []*want) error {
	for _, d := range p.code.declarations {
		if d.workspace != "" && d.in(p.g.Org.Name) {
			p.declared[p.id(d.workspace)] = append(p.declared[p.id(d.workspace)], d)
		}
	}
	for _, w := range wants {
		p.wants[w.Producer.ID], p.Outcomes = w, append(p.Outcomes, w.Outcome)
		p.choose(w)
		switch {
		case p.settled[w]:
		case w.Sharing.Broad() && !w.setsMode:
			// Writing that mode's empty list into the code would take every grant away.
			p.leave(w, "it has been switched to "+string(w.Sharing)+" sharing since the plan was made, so its consumer list is not in force. Narrow it first")
		case p.refused[w.Producer.ID] != "":
			p.leave(w, p.refused[w.Producer.ID])
		}
	}
	// Origins come first, as one may lie inside a block that is edited too.
	for _, w := range wants {
		if !p.settled[w] {
			p.follow(w)
		}
	}
	if err := p.writeFollowed(); err != nil {
		return err
	}
	for _, w := range wants {
		if !p.settled[w] {
			if err := p.edit(w); err != nil {
				return fmt.Errorf("%s:%d: the edit for %s would not parse: %w", w.at.file.path, w.at.line(), w.Producer.Name, err)
			}
		}
	}
	if err := errors.Join(p.writeIgnored(), p.writeLookups()); err != nil {
		return err
	}
	for _, file := range slices.SortedFunc(maps.Keys(p.splices), byPath) {
		text := spliced(file.text, p.splices[file]...)
		if body, marked := strings.CutPrefix(file.text, byteOrderMark); p.reformat[file] && formatted(body) == body {
			if text = formatted(strings.TrimPrefix(text, byteOrderMark)); marked {
				text = byteOrderMark + text
			}
		}
		p.Files = append(p.Files, File{file.path, []byte(file.text), []byte(text)})
	}
	p.Warnings = slices.Concat(export.MayBePartial(p.g, p.remarks.adopted), p.remarks.dropped, resetWarnings(wants))
	if adopted := p.remarks.adopted; p.options.Stale && len(adopted) > 0 {
		p.Warnings = append(p.Warnings, plan.NewWarning(plan.GrantsNotInCode, fmt.Sprintf("The new consumer list of %s starts from grants that Weir could not fetch again just now. "+
			"The apply will take away any that was made since.", plan.Names(adopted)), adopted))
	}
	p.Notes, p.Graph = p.remarks.notes(), p.g
	return nil
}

const byteOrderMark = "\ufeff"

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
	if w.followed != nil {
		p.refuse(w, reason)
	}
	p.settled[w] = true
	p.Manual = append(p.Manual, Manual{w.place(), reason, w.Sharing, p.names(w.Consumers), p.names(w.granted), p.names(w.revoked)})
}

// refuse gives up on a want of which a part is written already. The next try leaves it to a person from the start.
func (p *patch) refuse(w *want, reason string) { p.refused[w.Producer.ID], p.again = reason, true }
