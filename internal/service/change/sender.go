package change

import (
	"slices"

	"github.com/weir/weir/internal/hcp"
)

const (
	// batchSize is the most consumers in one call. Upstream documents no cap.
	batchSize = 100
	// maxSplits bounds the calls spent on finding the consumers that upstream refuses: enough for about ten.
	maxSplits = 64
)

// sender writes consumers in batches. It halves a batch that is refused, since one consumer may be the cause.
type sender struct {
	// splitOn holds the statuses that one consumer can cause.
	splitOn []int
	splits  int
	// errs holds what each consumer's last call returned.
	errs map[string]error
}

func newSender(splitOn ...int) *sender {
	return &sender{splitOn: splitOn, splits: maxSplits, errs: map[string]error{}}
}

func (s *sender) send(ids []string, write func(batch []string) error) {
	for batch := range slices.Chunk(ids, batchSize) {
		err := write(batch)
		if len(batch) > 1 && s.splits > 0 && slices.Contains(s.splitOn, hcp.Status(err)) {
			s.splits--
			s.send(batch[:len(batch)/2], write)
			s.send(batch[len(batch)/2:], write)
			continue
		}
		for _, id := range batch {
			s.errs[id] = err
		}
	}
}
