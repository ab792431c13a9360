package finding

import (
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
)

// maxListedMembers is the largest project that a fix turns into a consumer list. Each finding holds a copy of that list.
const maxListedMembers = 200

func revoke(grant *topology.Edge) *Fix {
	return &Fix{
		Label: "Revoke the grant",
		Steps: []plan.Step{{Action: plan.Revoke, Producer: grant.Producer.ID, Consumer: grant.Consumer.ID}},
	}
}

// narrow is nil while a narrow plan would be refused.
func (s *survey) narrow(producer *topology.Workspace) *Fix {
	if !s.g.SeesReads() || !s.g.Org.Listed {
		return nil
	}
	return &Fix{
		Label:  "Narrow to the known readers",
		Intent: &plan.Intent{Intent: plan.IntentNarrow, Producers: selector.NameTerm(producer), To: topology.SharingExplicit},
	}
}

func (s *survey) admit(producer, consumer *topology.Workspace) *Fix {
	if !producer.Sharing.Broad() {
		return &Fix{Label: "Grant access", Steps: plan.Admit(s.g, producer, consumer)}
	}
	if len(s.g.Members(producer.Project.ID)) <= maxListedMembers {
		return &Fix{Label: "Share with the project's members and this reader", Steps: plan.Admit(s.g, producer, consumer)}
	}
	fix := s.narrow(producer)
	if fix != nil {
		fix.Label, fix.Intent.Keep = "Narrow to the known readers, including this one", selector.NameTerm(consumer)
	}
	return fix
}
