package plan

import (
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// resolved is a well-formed step in ids, with the workspaces that it names.
type resolved struct {
	Step
	producer, consumer *topology.Workspace
	consumers          []*topology.Workspace
}

func invalidStep(format string, args ...any) error {
	return problem.New(problem.Invalid, "invalid_step", format, args...)
}

// validate refuses a step that is wrong in any organization.
func validate(s Step) error {
	pair := s.Action == Grant || s.Action == Revoke
	switch {
	case !pair && s.Action != SetSharing:
		return invalidStep("Unknown action %q. Use grant, revoke or set_sharing.%s",
			s.Action, prose.Question(string(s.Action), "grant", "revoke", "set_sharing"))
	case s.Producer == "":
		return invalidStep("A %s step needs a producer: the workspace whose state is read.", s.Action)
	case pair && s.Consumer == "":
		return invalidStep("A %s step needs a consumer: the workspace that reads the state.", s.Action)
	case pair && (s.Sharing != "" || len(s.Consumers) > 0):
		return invalidStep("A %s step takes one consumer, and no sharing or consumers. Those belong to set_sharing.", s.Action)
	case !pair && s.Consumer != "":
		return invalidStep("A set_sharing step takes the whole list as consumers. To add or remove one consumer, use grant or revoke.")
	case (s.ExpiresAt != nil || s.NeverExpires) && s.Action != Grant:
		return invalidStep("Only a grant can have an end date, and this is a %s step. Leave expires_at out.", s.Action)
	case s.ExpiresAt != nil && s.NeverExpires:
		return invalidStep("A grant cannot both end and never end. Give expires_at or never_expires.")
	case s.Sharing != "" && !s.Sharing.Valid():
		return invalidStep("Unknown sharing mode %q. Use explicit, project or global.%s",
			s.Sharing, prose.Question(string(s.Sharing), "explicit", "project", "global"))
	case s.Sharing.Broad() && len(s.Consumers) > 0:
		return invalidStep("A consumer list has no effect under %s sharing. Leave consumers out, or set sharing to explicit.", s.Sharing)
	}
	return nil
}

func resolve(g *topology.Graph, s Step) (resolved, error) {
	if err := validate(s); err != nil {
		return resolved{}, err
	}
	producer, err := g.Workspace(s.Producer)
	if err != nil {
		return resolved{}, err
	}
	r := resolved{Step: Step{Action: s.Action, Producer: producer.ID, Sharing: s.Sharing, Rule: s.Rule, NeverExpires: s.NeverExpires}, producer: producer}
	if s.ExpiresAt != nil {
		r.ExpiresAt = new(s.ExpiresAt.UTC().Truncate(time.Second))
	}
	if s.Assumes != nil {
		if r.Assumes, err = resolveAssumption(g, s); err != nil {
			return resolved{}, err
		}
	}
	switch {
	case s.Action != SetSharing:
		if r.consumer, err = resolveConsumer(g, producer, s.Consumer); err != nil {
			return resolved{}, err
		}
		r.Consumer = r.consumer.ID
	case s.Sharing == topology.SharingProject && producer.Project.ID == "":
		return resolved{}, problem.New(problem.Invalid, "no_projects",
			"%s cannot be shared with its project, as this server has no projects. Use explicit or global sharing.", producer.Name)
	case s.Sharing == topology.SharingProject && producer.NoProjectSharing:
		return resolved{}, problem.New(problem.Invalid, "no_projects",
			"%s cannot be shared with its project, because this server does not offer project sharing (Terraform Enterprise added it in 1.1). "+
				"Use explicit or global sharing.", producer.Name)
	case s.Consumers != nil && !s.Sharing.Broad():
		r.consumers = make([]*topology.Workspace, len(s.Consumers))
		for i, name := range s.Consumers {
			if r.consumers[i], err = resolveConsumer(g, producer, name); err != nil {
				return resolved{}, err
			}
		}
		r.consumers = g.Sorted(r.consumers)
		r.Consumers = ids(r.consumers)
	}
	return r, nil
}

func resolveConsumer(g *topology.Graph, producer *topology.Workspace, nameOrID string) (*topology.Workspace, error) {
	if strings.TrimSpace(nameOrID) == "" {
		return nil, invalidStep("A consumer of %s is empty. Give each one's name or id.", producer.Name)
	}
	consumer, err := g.Workspace(nameOrID)
	if err == nil && consumer == producer {
		return nil, problem.New(problem.Invalid, "self_consumer",
			"%s cannot be its own consumer. A workspace may always read its own state.", producer.Name)
	}
	return consumer, err
}

// repeats finds steps that only repeat the latest step for the same pair or producer, and so can be dropped.
// In grant, revoke, grant nothing is a repeat.
type repeats map[string]*latest

// latest is a producer's last set_sharing, and the grants and revokes since.
type latest struct {
	set   Step
	pairs map[string]Step
}

func (r repeats) seen(s Step) bool {
	last := r[s.Producer]
	if last == nil {
		last = &latest{pairs: map[string]Step{}}
		r[s.Producer] = last
	}
	if s.Action != SetSharing {
		repeat := last.pairs[s.Consumer].Equal(s)
		last.pairs[s.Consumer] = s
		return repeat
	}
	repeat := len(last.pairs) == 0 && last.set.Equal(s)
	last.set = s
	clear(last.pairs)
	return repeat
}
