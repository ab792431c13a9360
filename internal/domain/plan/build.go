package plan

import (
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// The kinds of intent. Build handles all but IntentAlign and IntentRules, which need the rules.
const (
	IntentGrant  = "grant"
	IntentRevoke = "revoke"
	IntentNarrow = "narrow"
	IntentAlign  = "align"
	IntentRules  = "rules"
)

// Intent is a wish in terms of selectors.
type Intent struct {
	Intent    string `json:"intent"`
	Producers string `json:"producers,omitempty"`
	// Consumers and SameTags belong to grant and revoke.
	Consumers string    `json:"consumers,omitempty"`
	SameTags  []SameTag `json:"same_tags,omitempty"`
	// ExpiresAt belongs to grant, and is what ParseEnd reads.
	ExpiresAt string `json:"expires_at,omitempty"`
	// To, which is explicit unless given, belongs to narrow. Keep and Keeps belong to narrow and align.
	To    topology.Sharing `json:"to,omitempty"`
	Keep  string           `json:"keep,omitempty"`
	Keeps []Keep           `json:"keeps,omitempty"`
	// Source belongs to rules.
	Source string `json:"source,omitempty"`
}

// Build turns a grant, revoke or narrow intent into a checked plan, which may be empty.
func Build(g *topology.Graph, in Intent, policy Policy) (Plan, error) {
	if err := in.validate(); err != nil {
		return Plan{}, err
	}
	if in.Intent == IntentAlign {
		return Plan{}, invalidIntent("An align intent cannot be planned here. Use weir align, or the API.")
	}
	b := builder{g: g, guard: policy.Guard}
	build := b.bulk
	if in.Intent == IntentNarrow {
		build = b.narrow
	}
	steps, err := build(in)
	if err != nil {
		return Plan{}, err
	}
	return Complete(g, steps, b.notes, policy)
}

func invalidIntent(format string, args ...any) error {
	return problem.New(problem.Invalid, "invalid_intent", format, args...)
}

// validate refuses fields that the intent would ignore: whoever sent one expects it to limit the plan.
func (in Intent) validate() error {
	narrow := in.Intent == IntentNarrow
	fromReaders := narrow || in.Intent == IntentAlign
	switch {
	case !fromReaders && in.Intent != IntentGrant && in.Intent != IntentRevoke:
		return invalidIntent("Unknown intent %q. Use grant, revoke, narrow, align or rules.%s",
			in.Intent, prose.Question(in.Intent, IntentGrant, IntentRevoke, IntentNarrow, IntentAlign))
	case in.Source != "":
		return invalidIntent("Only a rules intent takes source.")
	case in.ExpiresAt != "" && in.Intent != IntentGrant:
		return invalidIntent("Only a grant intent takes expires_at.")
	case fromReaders && (in.Consumers != "" || len(in.SameTags) > 0):
		return invalidIntent("An align or narrow intent takes no consumers or same_tags. Use keep to add consumers to the seen readers.")
	case narrow && in.To != "" && in.To != topology.SharingExplicit && in.To != topology.SharingProject:
		return invalidIntent("Sharing cannot be narrowed to %q: use explicit or project.", in.To)
	case !narrow && in.To != "", !fromReaders && (in.Keep != "" || len(in.Keeps) > 0):
		return invalidIntent("Only a narrow intent takes to and keep, and an align intent takes keep.")
	case slices.ContainsFunc(in.SameTags, SameTag.blank):
		return invalidIntent("same_tags has an empty key or set. Give a tag key whose values must agree, such as env, or a set of tags, such as staging and production.")
	}
	return nil
}

type builder struct {
	g     *topology.Graph
	guard Guard
	notes []string
}

func (b *builder) note(format string, args ...any) {
	b.notes = append(b.notes, fmt.Sprintf(format, args...))
}

// pick runs the selector in one field of an intent.
func (b *builder) pick(field, source string) ([]*topology.Workspace, error) {
	s, err := selector.ParseStrict(source)
	if err == nil {
		err = s.RequireCurrentNames(b.g)
	}
	if err == nil {
		s, err = s.Bind(b.g, nil)
	}
	if err != nil {
		return nil, About(field, err)
	}
	var picked, unknown []*topology.Workspace
	for _, w := range b.g.Workspaces() {
		switch s.Test(w) {
		case selector.Yes:
			picked = append(picked, w)
		case selector.Unknown:
			unknown = append(unknown, w)
		}
	}
	if len(picked) == 0 {
		b.note("No workspace matches %s (%s).", field, s)
	}
	if len(unknown) > 0 {
		b.note("Left out of %s, as their tags, project or readers could not be read: %s.", field, Names(unknown))
	}
	return picked, nil
}

func (b *builder) bulk(in Intent) ([]Step, error) {
	producers, err := b.pick("producers", in.Producers)
	if err != nil {
		return nil, err
	}
	consumers, err := b.pick("consumers", in.Consumers)
	if err != nil {
		return nil, err
	}
	if !b.g.Org.Listed {
		b.note("Weir has not finished listing %s, so workspaces may be missing from this plan.", b.g.Org.Name)
	}
	pairs := Pair(b.g, producers, consumers, in.SameTags)
	expand := pairs.revokes
	if in.Intent == IntentGrant {
		expand = func() ([]Step, []string, error) { return pairs.grantsUntil(b.guard, in.ExpiresAt) }
	}
	steps, notes, err := expand()
	b.notes = append(b.notes, notes...)
	return steps, err
}
