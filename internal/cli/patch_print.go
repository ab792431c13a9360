package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/terraform/tfedit"
)

// unifiedDiff has no "diff --git" lines, so git apply takes its paths from where it is run, also below the top of a checkout.
func unifiedDiff(files []tfedit.File) string {
	label := func(path string) string {
		if strings.ContainsAny(path, "\"\\\t\r\n") {
			return strconv.Quote(path)
		}
		return path
	}
	var diff strings.Builder
	for _, f := range files {
		diff.WriteString(udiff.Unified(label("a/"+f.Path), label("b/"+f.Path), string(f.Before), string(f.After)))
	}
	return diff.String()
}

// diff prints byte for byte, except to a terminal.
func (p *printer) diff(diff string) {
	if p.json {
		return
	}
	if !isTerminal(p.console.Out) {
		_, _ = io.WriteString(p.console.Out, diff) // Like every other line that is printed.
		return
	}
	for line := range strings.Lines(diff) {
		p.line(map[byte]style{'+': green, '-': red, '@': bold}[line[0]], "%s", strings.TrimRight(line, "\r\n"))
	}
}

func (r *report) sumUpPatch(say func(s style, format string, args ...any)) {
	patch := r.Patch
	if patch.Diff != "" {
		say(plain, "")
	}
	for _, m := range patch.Manual {
		where := ""
		if m.File != "" {
			where = fmt.Sprintf("%s:%d: ", m.File, m.Line)
		}
		say(red, "%s%s was not patched: %s.", where, m.Producer, m.Reason)
		say(plain, "  Wanted: %s sharing.", m.Sharing)
		if m.Consumers != nil {
			say(plain, "  Its consumers: %s.", cmp.Or(strings.Join(m.Consumers, ", "), "none"))
		}
		if len(m.Grant) > 0 {
			say(plain, "  To add: %s.", strings.Join(m.Grant, ", "))
		}
		if len(m.Revoke) > 0 {
			say(plain, "  To remove: %s.", strings.Join(m.Revoke, ", "))
		}
		say(plain, "")
	}
	for _, w := range r.Warnings {
		say(yellow, "Warning (%s): %s", w.ID, w.Message)
	}
	for _, note := range r.Notes {
		say(plain, "Note: %s", note)
	}
	if len(r.Warnings)+len(r.Notes) > 0 {
		say(plain, "")
	}
	switch {
	case r.Changes:
		say(bold, "Patch: %s in %s, %d already in the code, %d left to you.",
			prose.Count(len(patch.Patched), "workspace"), prose.Count(len(patch.Files), "file"), len(patch.Unchanged), len(patch.Manual))
	case len(patch.Unchanged) > 0:
		say(green, "No changes. The code says this already.")
	default:
		say(green, "No changes.")
	}
}
