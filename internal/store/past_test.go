package store_test

import (
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/rights"
)

// releaseOne is the schema version of the first release.
const releaseOne = 5

func TestRecordsStartAtTheUpgradeAndInventNoEarlierPast(t *testing.T) {
	t.Parallel()
	s, ctx := newSchema(t), t.Context()
	s.fill(releaseOne)
	s.text(`UPDATE grants SET first_seen = now() - interval '1 year' RETURNING org`)
	upgraded := time.Now()
	db, err := s.open()
	if err != nil {
		t.Fatal(err)
	}

	since, _, err := db.RecordedSince(ctx, "acme")
	if err != nil || since.Before(upgraded) {
		t.Fatalf("the records start at %v (%v), before the upgrade at %v", since, err, upgraded)
	}
	for at, want := range map[time.Time][2]int{*since: {2, 1}, since.Add(-time.Microsecond): {0, 0}} {
		workspaces, err := db.WorkspacesAt(ctx, "acme", at, true)
		grants, otherErr := db.GrantsAt(ctx, "acme", at, nil)
		if got := [2]int{len(workspaces), len(grants)}; got != want || err != nil || otherErr != nil {
			t.Errorf("at %v there are %v workspaces and grants (%v, %v), want %v", at, got, err, otherErr, want)
		}
	}
}

func TestARoleStopsCountingAtItsEndWithNoJobRunning(t *testing.T) {
	t.Parallel()
	db, err := newSchema(t).open()
	if err != nil {
		t.Fatal(err)
	}
	for role, end := range map[rights.RoleName]time.Duration{rights.Viewer: time.Hour, rights.Admin: -time.Second} {
		b := rights.Binding{ID: string(role), Group: "staff", Role: rights.Role{Name: role, Org: "acme"}, ExpiresAt: new(time.Now().Add(end))}
		if _, _, err := db.CreateBinding(t.Context(), b); err != nil {
			t.Fatal(err)
		}
	}
	roles, err := db.BoundRoles(t.Context(), rights.Identity{Groups: []string{"staff"}})
	if got := rights.Describe(roles); got != "viewer of acme" || err != nil {
		t.Errorf("the roles are %q (%v)", got, err)
	}
}
