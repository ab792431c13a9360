package app

import (
	"io"
	"log/slog"
)

// Log holds the settings of the log.
type Log struct {
	Format string     `name:"log-format" env:"WEIR_LOG_FORMAT" enum:"text,json" default:"text" help:"The form of the log: text or json."`
	Level  slog.Level `name:"log-level" env:"WEIR_LOG_LEVEL" default:"info" help:"The least that is logged: debug, info, warn or error."`
}

// Logger returns a logger that writes to w.
func (l Log) Logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: l.Level}
	if l.Format == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
