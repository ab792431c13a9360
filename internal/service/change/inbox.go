package change

import (
	"context"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/rights"
)

// Inbox lists the open proposals that wait for who, newest first.
func (s *Service) Inbox(ctx context.Context, who rights.Principal, org string, page ledger.Page) (ledger.List[ledger.Change], error) {
	filter, _, err := s.inbox(ctx, who, org)
	if err != nil {
		return ledger.List[ledger.Change]{}, err
	}
	return s.List(ctx, who, org, filter, page)
}

// InboxSize counts them, without loading any.
func (s *Service) InboxSize(ctx context.Context, who rights.Principal, org string) (int, error) {
	_, size, err := s.inbox(ctx, who, org)
	return size, err
}

func (s *Service) inbox(ctx context.Context, who rights.Principal, org string) (filter Filter, size int, err error) {
	filter = Filter{Status: []ledger.ChangeStatus{ledger.ChangeProposed}, AnyProducer: []string{}}
	v, err := s.catalog.Open(ctx, who, org)
	if err != nil || !who.CanEditAny(org) {
		return filter, 0, err
	}
	own := mayApproveOwn(who, org)
	if !own {
		filter.NotBy = who.Identity
	}
	counts, err := s.store.ProposalCounts(ctx, v.Org.Name, who.Identity)
	for _, c := range counts {
		if producer, _ := v.Find(c.ProducerID); who.CanEdit(org, producer) && (own || !c.Own) {
			filter.AnyProducer, size = append(filter.AnyProducer, c.ProducerID), size+c.Count
		}
	}
	return filter, size, err
}
