package finding

import (
	"fmt"
	"iter"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

func (s *survey) incidents(kind topology.IncidentKind) iter.Seq2[*topology.Workspace, topology.Incident] {
	return func(yield func(*topology.Workspace, topology.Incident) bool) {
		for _, w := range s.g.Workspaces() {
			for _, in := range w.Incidents {
				if in.Kind == kind && !yield(w, in) {
					return
				}
			}
		}
	}
}

func (s *survey) failedRollbacks() {
	for producer, in := range s.incidents(topology.RollbackFailed) {
		s.add(&Finding{
			Kind: RollbackFailed, Severity: High, Producer: new(producer.Ref()), ChangeID: in.ChangeID,
			Message: fmt.Sprintf("A change to %s failed half way, and its %s sharing could not be put back. Its readers may be locked out.",
				producer.Name, in.Sharing),
			Advice:   fmt.Sprintf("Set its sharing back to %s now, or grant each of its readers.", in.Sharing),
			Evidence: []Evidence{{Text: "The change could not be rolled back.", At: in.At}},
			Fix: &Fix{
				Label: fmt.Sprintf("Restore %s sharing", in.Sharing),
				Steps: []plan.Step{{Action: plan.SetSharing, Producer: producer.ID, Sharing: in.Sharing}},
			},
		}, producer.ID, in.ChangeID)
	}
}

// reverts have no fix: making the change again would only start a fight with whatever undid it.
func (s *survey) reverts() {
	for producer, in := range s.incidents(topology.Reverted) {
		f := &Finding{
			Kind: Reverted, Severity: Medium, Producer: new(producer.Ref()), ChangeID: in.ChangeID, Advice: s.revertAdvice(producer),
			Evidence: []Evidence{{Text: "The Terraform API showed that the change had been undone.", At: in.At}},
		}
		switch consumer, found := s.g.Find(in.ConsumerID); {
		case in.ConsumerID == "":
			f.Message = fmt.Sprintf("The sharing of %s was set to %s here, and then changed outside Weir.", producer.Name, in.Sharing)
		case !found:
			continue
		case in.Granted:
			f.Consumer = new(consumer.Ref())
			f.Message = fmt.Sprintf("%s was granted access to %s here, and the grant was then removed outside Weir.", consumer.Name, producer.Name)
		default:
			f.Consumer = new(consumer.Ref())
			f.Message = fmt.Sprintf("The access of %s to %s was revoked here, and then granted again outside Weir.", consumer.Name, producer.Name)
		}
		s.add(f, producer.ID, in.ConsumerID, in.ChangeID)
	}
}

func (s *survey) revertAdvice(producer *topology.Workspace) string {
	var places []string
	for _, o := range s.g.Owners(producer) {
		places = append(places, o.String())
	}
	if places == nil {
		return "Find the person or code that manages its sharing, such as the tfe provider or the Kubernetes operator, and make the change there."
	}
	return "Make the change in the code that owns its sharing: " + plan.List(places) + "."
}
