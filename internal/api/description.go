package api

import "github.com/go-chi/chi/v5"

//go:generate go run ./describe ../../docs/openapi.json

// Description returns the OpenAPI description that the server serves.
func Description() ([]byte, error) { return newServer(chi.NewRouter(), Services{}).description() }
