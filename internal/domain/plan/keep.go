package plan

import (
	"slices"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

const (
	// MaxKeeps is the most entries in an intent's Keeps.
	MaxKeeps = 2000
	// maxKept bounds producers × kept consumers, the one way for a plan to outgrow the graph.
	maxKept = 10 * MaxSteps
)

// Keep picks consumers to have beside the seen readers.
type Keep struct {
	Producer  string `json:"producer,omitempty" doc:"The name or id of the one producer that keeps them. Left out, all do."`
	Consumers string `json:"consumers" doc:"A selector."`
}

// keeping holds, for each producer, the consumers that the intent says to keep. The key nil stands for every producer.
type keeping map[*topology.Workspace][]*topology.Workspace

// keeping runs the intent's keep selectors. picked is what its producers selector gave.
func (b *builder) keeping(in Intent, picked []*topology.Workspace) (keeping, error) {
	entries := in.Keeps
	if len(entries) > MaxKeeps {
		return nil, invalidIntent("An intent keeps at most %s selectors. Join them with commas, as in name:a,b.", prose.Number(MaxKeeps))
	}
	if in.Keep != "" {
		entries = append([]Keep{{Consumers: in.Keep}}, entries...)
	}
	k, total := keeping{}, 0
	for _, entry := range entries {
		var producer *topology.Workspace
		field := "keep"
		if entry.Producer != "" {
			var err error
			if producer, err = b.g.Workspace(entry.Producer); err != nil {
				return nil, About(field, err)
			}
			if !slices.Contains(picked, producer) {
				return nil, invalidIntent("Consumers are to be kept for %s, which is not among the selected producers.", producer.Name)
			}
			field += " for " + producer.Name
		}
		consumers, err := b.pick(field, entry.Consumers)
		if err != nil {
			return nil, err
		}
		total += len(consumers)
		if total > maxKept {
			return nil, invalidIntent("That keeps more than %d consumers. Pick fewer, and do it in parts.", maxKept)
		}
		k[producer] = append(k[producer], consumers...)
	}
	for producer, consumers := range k {
		k[producer] = b.g.Sorted(consumers)
	}
	return k, nil
}

// fits returns an error if these producers would together keep more than maxKept consumers.
func (k keeping) fits(producers []*topology.Workspace) error {
	if len(producers)*len(k[nil]) > maxKept {
		return invalidIntent("Keeping %s on each of %s makes more than %d grants. Pick fewer, and do it in parts.",
			prose.Count(len(k[nil]), "consumer"), prose.Count(len(producers), "producer"), maxKept)
	}
	return nil
}

// of lists by name the consumers that producer keeps.
func (k keeping) of(g *topology.Graph, producer *topology.Workspace) []*topology.Workspace {
	if len(k[producer]) == 0 {
		return k[nil]
	}
	return g.Sorted(slices.Concat(k[nil], k[producer]))
}

func (k keeping) setOf(producer *topology.Workspace) map[*topology.Workspace]bool {
	set := map[*topology.Workspace]bool{}
	for _, w := range slices.Concat(k[nil], k[producer]) {
		set[w] = true
	}
	return set
}
