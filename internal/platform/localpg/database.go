//go:build unix

package localpg

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	role         = "weir"
	mainDatabase = "weir"
	// port only names the socket: nothing listens on TCP.
	port = "5432"
)

// URL is the connection string of Weir's database. It is valid until Stop.
func (s *Server) URL() string { return s.url(mainDatabase) }

func (s *Server) url(database string) string {
	// Port and mode are spelled out so that PGPORT and PGSSLMODE cannot redirect the connection.
	query := url.Values{"host": {s.socket.path}, "port": {port}, "sslmode": {"disable"}, "user": {role}}
	return "postgres:///" + url.PathEscape(database) + "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

// Recreate returns the URL of an empty database, for the demo and tests. It refuses the one behind URL.
func (s *Server) Recreate(ctx context.Context, database string) (string, error) {
	if err := s.Drop(ctx, database); err != nil {
		return "", err
	}
	if err := s.exec(ctx, "CREATE DATABASE "+pgx.Identifier{database}.Sanitize()); err != nil {
		return "", fmt.Errorf("create database %s: %w", database, err)
	}
	return s.url(database), nil
}

// Drop removes a database made by Recreate, and ends its connections.
func (s *Server) Drop(ctx context.Context, database string) error {
	if database == mainDatabase {
		return fmt.Errorf("the database %q holds real data and is never dropped; use another name", database)
	}
	if !s.Owner() {
		return fmt.Errorf("another process is using the built-in Postgres in %s; stop it first", s.cluster.dir)
	}
	if err := s.exec(ctx, "DROP DATABASE IF EXISTS "+pgx.Identifier{database}.Sanitize()+" WITH (FORCE)"); err != nil {
		return fmt.Errorf("drop database %s: %w", database, err)
	}
	return nil
}

func (s *Server) ensureDatabase(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return fmt.Errorf("connect to the built-in Postgres: %w", err)
	}
	defer conn.Close(ctx)
	var exists bool
	err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", mainDatabase).Scan(&exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, "CREATE DATABASE "+mainDatabase)
	}
	if err != nil {
		return fmt.Errorf("create database %s: %w", mainDatabase, err)
	}
	return nil
}

func (s *Server) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	return s.exec(ctx, "SELECT 1")
}

func (s *Server) exec(ctx context.Context, sql string) error {
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}
