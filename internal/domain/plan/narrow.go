package plan

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

func (b *builder) narrow(in Intent) ([]Step, error) {
	picked, err := b.pick("producers", in.Producers)
	if err != nil {
		return nil, err
	}
	keep, err := b.keeping(in, picked)
	if err != nil {
		return nil, err
	}
	if err := canNarrow(b.g); err != nil {
		return nil, err
	}
	to := cmp.Or(in.To, topology.SharingExplicit)
	var producers, skipped []*topology.Workspace
	for _, p := range picked {
		if p.Sharing.Broader(to) {
			producers = append(producers, p)
		} else {
			skipped = append(skipped, p)
		}
	}
	if len(skipped) > 0 {
		b.note("Nothing to narrow, as sharing is no broader than %s already: %s.", to, Names(skipped))
	}
	if err := keep.fits(producers); err != nil {
		return nil, err
	}
	if to == topology.SharingProject {
		steps, err := b.narrowToProject(producers, keep)
		b.noteNeverRun(steps)
		return steps, err
	}
	steps := b.narrowToReaders(producers, keep)
	b.noteNeverRun(steps)
	return steps, nil
}

// noteNeverRun names the workspaces that lose access and have neither a state nor code. Those with code get a warning.
func (b *builder) noteNeverRun(steps []Step) {
	var shutOut []*topology.Workspace
	stateless := slices.DeleteFunc(slices.Clone(b.g.Workspaces()), func(w *topology.Workspace) bool { return !w.Blank() })
	for _, step := range steps {
		r, err := resolve(b.g, step)
		if err != nil {
			continue // Validate reports it.
		}
		before := currentAudience(b.g, r.producer)
		after := before.after(r.Sharing, r.consumers)
		stateless = slices.DeleteFunc(stateless, func(w *topology.Workspace) bool {
			loses := before.admits(w) && !after.admits(w)
			if loses {
				shutOut = append(shutOut, w)
			}
			return loses
		})
	}
	if len(shutOut) > 0 {
		b.note("These workspaces have no code and no state yet, so they read nothing, and they lose access: %s. "+
			"Keep those that are going to read a narrowed workspace.", Names(b.g.Sorted(shutOut)))
	}
}

func canNarrow(g *topology.Graph) error {
	if !g.SeesReads() {
		return problem.New(problem.Conflict, "reads_off", "A narrow or align plan keeps the workspaces that were seen to read, but no code was scanned and state reading is off. "+
			"%s You can also set the sharing and name the consumers yourself.", topology.HowToSeeReads)
	}
	if !g.Org.Listed {
		return problem.New(problem.Conflict, "sync_incomplete",
			"Weir has not finished listing %s, so it cannot tell who reads what. Try again once the first sync has ended.", g.Org.Name)
	}
	return nil
}

func (b *builder) narrowToProject(producers []*topology.Workspace, keep keeping) ([]Step, error) {
	var steps []Step
	for _, p := range producers {
		for _, c := range keep.of(b.g, p) {
			if c.Project.ID != p.Project.ID {
				return nil, invalidIntent("Project sharing cannot keep %s, which is outside the project of %s. Narrow to explicit instead.", c.Name, p.Name)
			}
		}
		steps = append(steps, Step{Action: SetSharing, Producer: p.ID, Sharing: topology.SharingProject})
	}
	return steps, nil
}

func (b *builder) narrowToReaders(producers []*topology.Workspace, keep keeping) []Step {
	var (
		steps   []Step
		shutOut []string
		renamed []string
		unread  []*topology.Workspace
		barred  = barred{}
	)
	for _, p := range producers {
		kept := keep.setOf(p)
		var consumers []*topology.Workspace
		for _, read := range b.g.Readers(p) {
			if read.Allowed() {
				consumers = append(consumers, read.Consumer)
			} else if !kept[read.Consumer] {
				shutOut = append(shutOut, Reading(p, read.Consumer))
			}
		}
		// A read of a former name needs its grant as soon as the name is corrected. One at another host gets a warning.
		for _, read := range b.g.PossibleReaders(p) {
			if !read.Outside && b.g.Via(p, read.Consumer) != "" {
				consumers = append(consumers, read.Consumer)
				renamed = append(renamed, Reading(p, read.Consumer)+" as "+read.ProducerRef().Name)
			}
		}
		for _, c := range keep.of(b.g, p) {
			if c != p && !barred.excludes(b.g, b.guard, p, c) {
				consumers = append(consumers, c)
			}
		}
		if len(consumers) == 0 {
			unread = append(unread, p)
		}
		steps = append(steps, Step{
			Action: SetSharing, Producer: p.ID, Sharing: topology.SharingExplicit, Consumers: ids(b.g.Sorted(consumers)),
		})
	}
	if len(shutOut) > 0 {
		b.note("These reads are not allowed today, so they get no grant: %s. If they should have one, add them to the consumers to keep.", List(shutOut))
	}
	if len(renamed) > 0 {
		b.note("Kept, although they use a former name that must be corrected in their code: %s.", List(renamed))
	}
	if len(unread) > 0 {
		b.note("These workspaces are left with no consumer, so no other workspace will be able to read them: %s.", Names(unread))
	}
	b.notes = append(b.notes, barred.notes()...)
	return steps
}
