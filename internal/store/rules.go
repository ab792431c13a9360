package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
)

const ruleVersionsQuery = `SELECT version, source, author, at FROM rule_versions WHERE org = $1 ORDER BY version DESC`

// RulesVersion is one saved rules file. Versions count from 1; the zero value stands for none.
type RulesVersion struct {
	Version int
	Source  string
	Author  rights.Identity
	At      time.Time
}

// Rules returns an organization's newest rules file.
func (s *Store) Rules(ctx context.Context, org string) (RulesVersion, error) {
	return currentRules(ctx, s.pool, org)
}

func currentRules(ctx context.Context, q querier, org string) (RulesVersion, error) {
	versions, err := collect(ctx, q, pgx.RowToStructByName[RulesVersion], ruleVersionsQuery+` LIMIT 1`, org)
	if len(versions) == 0 {
		return RulesVersion{}, err
	}
	return versions[0], nil
}

// RulesVersions lists an organization's rules files, newest first.
func (s *Store) RulesVersions(ctx context.Context, org string) ([]RulesVersion, error) {
	return collect(ctx, s.pool, pgx.RowToStructByName[RulesVersion], ruleVersionsQuery, org)
}

// RulesEdit is a valid rules file to save.
type RulesEdit struct {
	Source string
	// Summary and Reason are for history.
	Summary, Reason string
	Author          rights.Identity
	// Base is the version that was edited, or nil for any.
	Base *int
	// Change, if set, is submitted in the same transaction.
	Change *ledger.Change
}

// SaveRules stores a rules file. The same text from the same author makes no new version.
func (s *Store) SaveRules(ctx context.Context, org string, edit RulesEdit) (saved RulesVersion, submitted *ledger.Change, err error) {
	err = s.inOrg(ctx, org, func(tx *orgTx) error {
		if saved, err = tx.saveRules(ctx, edit); err != nil || edit.Change == nil {
			return err
		}
		c, err := tx.submit(ctx, *edit.Change)
		submitted = &c
		return err
	})
	if err != nil {
		return RulesVersion{}, nil, err
	}
	return saved, submitted, nil
}

func (tx *orgTx) saveRules(ctx context.Context, edit RulesEdit) (RulesVersion, error) {
	current, err := currentRules(ctx, tx, tx.org)
	switch {
	case err != nil:
		return RulesVersion{}, err
	case current.Source == edit.Source && current.Author.Is(edit.Author):
		return current, nil
	case edit.Base != nil && *edit.Base != current.Version:
		return RulesVersion{}, problem.New(problem.Conflict, "rules_changed",
			"This edit is based on version %d of the rules, and they are at version %d. Nothing was saved: look at that version, then try again.",
			*edit.Base, current.Version)
	}
	saved := RulesVersion{Version: current.Version + 1, Source: edit.Source, Author: edit.Author}
	err = tx.QueryRow(ctx, `
		WITH current AS (UPDATE organizations SET rules = $3 WHERE name = $1)
		INSERT INTO rule_versions (org, version, source, author) VALUES ($1, $2, $3, $4) RETURNING at`,
		tx.org, saved.Version, saved.Source, saved.Author).Scan(&saved.At)
	if err != nil {
		return RulesVersion{}, err
	}
	event := topology.Event{
		Action: topology.RulesSaved, Source: topology.SourceWeir, Actor: edit.Author.Name, Reason: edit.Reason,
		After: fmt.Sprintf("version %d: %s", saved.Version, edit.Summary),
	}
	if current.Version > 0 {
		event.Before = fmt.Sprintf("version %d", current.Version)
	}
	tx.record(event)
	tx.publish()
	return saved, tx.store.wake(ctx, tx, QueueRules)
}
