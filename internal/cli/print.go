package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/weir/weir/internal/prose"
)

// style is an ANSI graphics code.
type style string

const (
	plain  style = ""
	bold   style = "1"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// printer writes a command's text or, with --json, only the document at its end.
type printer struct {
	console Console
	// file is the one that the positions of mistakes refer to.
	file  string
	json  bool
	color bool
}

func newPrinter(console Console, c *Connection) *printer {
	color := isTerminal(console.Out) && !c.NoColor && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &printer{console: console, json: c.JSON, color: color}
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func (p *printer) line(s style, format string, args ...any) {
	if p.json {
		return
	}
	text := prose.Clean(fmt.Sprintf(format, args...))
	if p.color && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	fmt.Fprintln(p.console.Out, text)
}

// gap ends a section that has lines.
func (p *printer) gap(lines int) {
	if lines > 0 {
		p.line(plain, "")
	}
}

// aside says what is not data, on standard error.
func (p *printer) aside(format string, args ...any) {
	fmt.Fprintln(p.console.Err, prose.Clean(fmt.Sprintf(format, args...)))
}

func (p *printer) warn(message string) { p.aside("Warning: %s", message) }

// notes gives the limits of an answer. The JSON document holds them itself.
func (p *printer) notes(notes ...string) {
	if p.json {
		return
	}
	for _, note := range notes {
		p.aside("Note: %s", note)
	}
}

// row is one line of a table.
type row struct {
	style style
	cells []string
}

// table prints a row for each item under the header, whose columns are separated by tabs. Without items it says none.
func table[T any](p *printer, header, none string, items []T, toRow func(T) row) {
	if p.json {
		return
	}
	if len(items) == 0 {
		p.aside("%s", none)
		return
	}
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, header)
	styles := []style{bold}
	for _, item := range items {
		r := toRow(item)
		for i, cell := range r.cells {
			r.cells[i] = cmp.Or(prose.Clean(cell), "-")
		}
		fmt.Fprintln(columns, strings.Join(r.cells, "\t"))
		styles = append(styles, r.style)
	}
	_ = columns.Flush() // A builder takes everything.
	// Colour comes last, as its codes would count towards a column's width.
	for i, line := range strings.Split(strings.TrimSuffix(aligned.String(), "\n"), "\n") {
		p.line(styles[i], "%s", line)
	}
}

func when(t time.Time) string { return t.UTC().Format("2006-01-02T15:04Z") }

// text is "" for what is null.
func text(s *string) string { return *cmp.Or(s, new("")) }
