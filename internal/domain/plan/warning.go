package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// The warning codes.
const (
	ReadSeen          = "read_seen"
	ReadsUnknown      = "reads_unknown"
	VisibilityUnknown = "visibility_unknown"
	RunActive         = "run_active"
	Widens            = "widens"
	ManagedElsewhere  = "managed_elsewhere"
	FutureReader      = "future_reader"
	// Only a patch raises these two.
	SettingsReset   = "settings_reset"
	GrantsNotInCode = "grants_not_in_code"
)

// Codes lists the warning codes in the order in which a plan shows them.
func Codes() []string {
	return []string{ReadSeen, ReadsUnknown, VisibilityUnknown, FutureReader, RunActive, Widens, ManagedElsewhere}
}

// Warning is a risk that must be acknowledged, by its code or by its id, before a change is accepted.
type Warning struct {
	ID      string
	Code    string
	Message string
	// Workspaces is the producer and then the consumer for read_seen, and the producer and then its owners for managed_elsewhere.
	Workspaces []topology.Ref
}

// NewWarning returns a warning whose id depends only on its code, the set of workspaces and any details.
func NewWarning(code, message string, workspaces []*topology.Workspace, details ...string) Warning {
	return warningOn(code, message, workspaces, append(slices.Sorted(slices.Values(ids(workspaces))), details...)...)
}

func warningOn(code, message string, workspaces []*topology.Workspace, identity ...string) Warning {
	sum := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	w := Warning{ID: code + "-" + hex.EncodeToString(sum[:8]), Code: code, Message: message}
	w.Workspaces = make([]topology.Ref, len(workspaces))
	for i, ws := range workspaces {
		w.Workspaces[i] = ws.Ref()
	}
	return w
}

// UnacknowledgedError holds the warnings that still stop a change. It unwraps to the problem "warnings".
type UnacknowledgedError struct {
	Warnings []Warning
	hint     string
}

func (e *UnacknowledgedError) Error() string {
	const shown = 3
	var messages, codes []string
	for i, w := range e.Warnings {
		if i < shown {
			messages = append(messages, w.Message)
		}
		if !slices.Contains(codes, w.Code) {
			codes = append(codes, w.Code)
		}
	}
	if more := len(e.Warnings) - shown; more > 0 {
		messages = append(messages, fmt.Sprintf("And %s.", prose.Count(more, "more warning")))
	}
	return fmt.Sprintf("%s To go ahead, acknowledge each warning by its id, or by its code: %s.%s",
		strings.Join(messages, " "), strings.Join(codes, ", "), e.hint)
}

// Unwrap returns the problem to report.
func (e *UnacknowledgedError) Unwrap() error {
	return problem.New(problem.Conflict, "warnings", "%s", e.Error())
}

// Acknowledged returns an *UnacknowledgedError unless each warning's code or id is in acknowledge.
// Other entries are ignored: a warning that was shown may have gone since.
func Acknowledged(warnings []Warning, acknowledge []string) error {
	given := make(map[string]bool, len(acknowledge))
	for _, entry := range acknowledge {
		given[strings.TrimSpace(entry)] = true
	}
	open := slices.DeleteFunc(slices.Clone(warnings), func(w Warning) bool { return given[w.Code] || given[w.ID] })
	if len(open) == 0 {
		return nil
	}
	err := &UnacknowledgedError{Warnings: open}
	for _, entry := range acknowledge {
		entry = strings.TrimSpace(entry)
		if question := prose.Question(entry, Codes()...); question != "" && !slices.Contains(Codes(), entry) {
			err.hint = fmt.Sprintf(" %q is no warning code.%s", entry, question)
			break
		}
	}
	return err
}
