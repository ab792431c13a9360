//go:build !unix

// Package localpg runs the built-in Postgres, which needs Unix sockets, accounts and file locks. Here it only says so.
package localpg

import (
	"context"
	"errors"
	"log/slog"
)

var errUnsupported = errors.New("the built-in Postgres runs only on Linux and macOS; set DATABASE_URL to serve from your own, or see the demo with weir demo --report FILE")

// Server is never returned on this system.
type Server struct{}

// Start fails.
func Start(context.Context, string, *slog.Logger) (*Server, error) { return nil, errUnsupported }

// URL is empty.
func (*Server) URL() string { return "" }

// Owner is false.
func (*Server) Owner() bool { return false }

// Recreate fails.
func (*Server) Recreate(context.Context, string) (string, error) { return "", errUnsupported }

// Stop has nothing to stop.
func (*Server) Stop(context.Context) error { return nil }
