package hcp

import "context"

// Priority decides who is served first when requests wait for the budget.
type Priority int

// The priorities. A request waits while any of a higher priority does.
const (
	// Routine ranks with Background, but all such requests together stay under a third of the limit.
	Routine Priority = iota - 1
	// Background is the default.
	Background
	// Webhook is for fetches that a notification asked for.
	Webhook
	// Awaited is for fetches that a person is waiting on.
	Awaited
	// Interactive is for a person's change.
	Interactive
)

type priorityKey struct{}

// WithPriority returns a context whose requests have priority p.
func WithPriority(ctx context.Context, p Priority) context.Context {
	return context.WithValue(ctx, priorityKey{}, p)
}

func priorityOf(ctx context.Context) Priority {
	p, _ := ctx.Value(priorityKey{}).(Priority)
	return p
}

func (p Priority) outranks(other Priority) bool { return max(p, Background) > max(other, Background) }
