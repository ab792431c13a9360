package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/weir/weir/internal/platform/localpg"
	"github.com/weir/weir/internal/store"
)

const postgresStopTimeout = 30 * time.Second

// Database says where Weir keeps its data.
type Database struct {
	URL  string `name:"database-url" env:"DATABASE_URL" secret:"" placeholder:"URL" help:"A PostgreSQL 15 or later database. By default the built-in Postgres."`
	Data `embed:""`
}

// Data says where the built-in Postgres lives.
type Data struct {
	Dir string `name:"data-dir" env:"WEIR_DATA_DIR" placeholder:"DIR" help:"The directory of the built-in Postgres. By default weir in the user's data directory."`
}

// Open returns the store, and the function that closes it and lets the built-in Postgres stop.
func (d Database) Open(ctx context.Context, log *slog.Logger) (*store.Store, func(), error) {
	url, release := d.URL, func() {}
	if url == "" {
		postgres, stop, err := d.startPostgres(ctx, "", log)
		if err != nil {
			return nil, nil, err
		}
		url, release = postgres.URL(), stop
	}
	st, err := store.Open(ctx, url, log)
	if err != nil {
		release()
		return nil, nil, err
	}
	return st, func() { st.Close(); release() }, nil
}

func (d Data) startPostgres(ctx context.Context, subdirectory string, log *slog.Logger) (*localpg.Server, func(), error) {
	dir, err := d.resolve()
	if err != nil {
		return nil, nil, err
	}
	postgres, err := localpg.Start(ctx, filepath.Join(dir, subdirectory), log)
	if err != nil {
		return nil, nil, err
	}
	return postgres, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), postgresStopTimeout)
		defer cancel()
		if err := postgres.Stop(ctx); err != nil {
			log.WarnContext(ctx, "the built-in Postgres did not stop", "cause", err)
		}
	}, nil
}

func (d Data) resolve() (string, error) {
	if d.Dir != "" {
		return d.Dir, nil
	}
	base := os.Getenv("XDG_DATA_HOME")
	home, err := os.UserHomeDir()
	if err != nil && base == "" {
		return "", errors.New("there is no home directory to keep data in; set WEIR_DATA_DIR or DATABASE_URL")
	}
	usual := filepath.Join(home, ".local", "share")
	if runtime.GOOS == "darwin" {
		usual = filepath.Join(home, "Library", "Application Support")
	}
	return filepath.Join(cmp.Or(base, usual), "weir"), nil
}
