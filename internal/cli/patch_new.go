package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir/client"
)

// previewWithDeclared plans grants of which one end is a workspace that the code makes, and that does not exist yet.
// The server knows nothing of those, so their steps are added here, with the name in place of an id.
// notFound is returned if the code does not account for every workspace that is missing.
func (p *Patching) previewWithDeclared(ctx context.Context, s *session, steps []client.Step, dryRun bool, notFound error) (*report, error) {
	root, code, err := p.open(ctx, s.out, dryRun)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	g, _, err := s.graph(ctx, nil)
	if err != nil {
		return nil, err
	}
	var declared []string
	resolve := func(name string) (id string, isNew bool) {
		if w, exists := g.Find(name); exists {
			return w.ID, false
		}
		if name, isNew = code.Makes(s.org, name); isNew && !slices.Contains(declared, name) {
			declared = append(declared, name)
		}
		return name, isNew
	}
	var existing, added []client.Step
	for _, step := range steps {
		producer, newProducer := resolve(step.Producer)
		consumer, newConsumer := resolve(step.Consumer)
		switch w, _ := g.Find(producer); {
		case !newProducer && !newConsumer:
			existing = append(existing, step)
			continue
		case producer == "":
			_, err := g.Workspace(step.Producer)
			return nil, err
		case consumer == "":
			_, err := g.Workspace(step.Consumer)
			return nil, err
		case producer == consumer:
			return nil, fmt.Errorf("%s needs no grant to read its own state", producer)
		case w != nil && w.Sharing.Broad():
			return nil, fmt.Errorf("%s has %s sharing, so its consumer list is not in force. Narrow it first", w.Name, w.Sharing)
		}
		step.Producer, step.Consumer = producer, consumer
		added = append(added, step)
	}
	if len(added) == 0 {
		return nil, notFound
	}
	r := &report{Org: s.org, Plan: client.Plan{Warnings: []client.Warning{}, Notes: []string{}, Names: map[string]string{}}}
	if len(existing) > 0 {
		if r, err = s.preview(ctx, existing); err != nil {
			return nil, err
		}
	}
	r.Steps, r.Changes, r.declared = append(r.Steps, added...), true, declared
	for _, name := range declared {
		r.Notes = append(r.Notes, name+" does not exist yet, and this code makes it. Weir could not try its grants against the rules.")
	}
	return r, nil
}
