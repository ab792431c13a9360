package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/migrations"
)

// Advisory lock keys; the high bytes spell "weir".
const (
	migrationLock = 0x7765697200000001
	upstreamLock  = 0x7765697200000002
)

const minServerVersion = 150000

// migrate runs Weir's migrations and River's under one lock, so that servers may start together.
func (s *Store) migrate(ctx context.Context) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return fmt.Errorf("connect to migrate: %w", err)
	}
	defer disconnect(conn)

	var version int
	err = conn.QueryRow(ctx, `SELECT current_setting('server_version_num')::int FROM pg_advisory_lock($1)`, migrationLock).Scan(&version)
	if err != nil {
		return fmt.Errorf("lock the schema: %w", err)
	}
	if version < minServerVersion {
		return fmt.Errorf("the database runs PostgreSQL %d: upgrade it to 15 or later", version/10000)
	}
	if err := s.migrateWeir(ctx); err != nil {
		return err
	}
	err = jobs.Migrate(ctx, s.pool, s.log)
	if err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	return nil
}

func (s *Store) migrateWeir(ctx context.Context) error {
	db := stdlib.OpenDBFromPool(s.pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return fmt.Errorf("load migrations: %w", err)
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if current > known {
		return fmt.Errorf("the database has schema version %d and this Weir knows only up to %d: "+
			"run the newer Weir that wrote it, or restore a backup from before the upgrade", current, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the schema: %w", err)
	}
	return nil
}
