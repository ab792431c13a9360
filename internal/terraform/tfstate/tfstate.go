// Package tfstate finds the reads in a Terraform state. It streams, and returns
// only names, ids, addresses and the serial: everything else in a state may be a secret.
package tfstate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/terraform/jsonscan"
)

// MaxSize is the size in bytes of the largest state that Parse reads.
const MaxSize = 512 << 20

// The ways in which Parse refuses a state. Any other error wraps that of the reader.
var (
	ErrTooLarge  = errors.New("the state is larger than 512 MB")
	ErrTooMany   = errors.New("the state holds too many reads and workspace settings to keep")
	ErrTruncated = errors.New("the state ends too early")
	ErrNotState  = errors.New("this is not a Terraform state")
)

// State is what Weir keeps of a state. Both lists are sorted by address, and no address appears twice in one.
type State struct {
	Serial int64
	Reads  []topology.Read
	Owns   []topology.Ownership
}

// Parse reads a raw state of format 1 to 4 to its end. Its errors never quote the state.
func Parse(r io.Reader) (State, error) {
	p := parser{Scanner: jsonscan.New(prose.Decoder(r), MaxSize)}
	p.document()
	switch err := p.Err(); {
	case errors.Is(err, jsonscan.ErrTooLarge):
		return State{}, ErrTooLarge
	case errors.Is(err, jsonscan.ErrTruncated):
		return State{}, ErrTruncated
	case errors.Is(err, jsonscan.ErrUnexpected):
		return State{}, fmt.Errorf("%w: %w", ErrNotState, err)
	case err != nil:
		return State{}, err
	}
	return State{
		Serial: p.serial,
		Reads:  byAddress(p.reads, func(r *topology.Read) *string { return &r.Address }),
		Owns:   byAddress(p.owns, func(o *topology.Ownership) *string { return &o.Address }),
	}, nil
}

// Relevant reports whether Parse finds anything in resources of this type.
func Relevant(resourceType string) bool {
	return resourceType == typeRemoteState || resourceType == typeOutputs || resourceType == typeSettings || resourceType == typeWorkspace
}

// byAddress sorts items, and numbers those that share an address, as they do when cut or deposed.
func byAddress[T any](items []T, address func(*T) *string) []T {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(*address(&a), *address(&b)) })
	seen := make(map[string]int, len(items))
	for i := range items {
		a := address(&items[i])
		for seen[*a]++; seen[*a] > 1; seen[*a]++ {
			*a = fmt.Sprintf("%s (%d)", *a, seen[*a])
		}
	}
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(*address(&a), *address(&b)) })
	return items
}
