package export

import (
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/weir/weir/internal/domain/topology"
)

// EdgesCSV writes a row for each edge, then one for each broadly shared producer. The kind of such a row
// is the sharing mode and its consumer is "*": everyone in the organization, or in the producer's project.
func EdgesCSV(w io.Writer, edges []*topology.Edge, broad []*topology.Workspace) error {
	s := newSheet(w, edgeColumns()...)
	for _, e := range edges {
		s.row(edgeRow(e)...)
	}
	for _, p := range broad {
		s.row(broadRow(p)...)
	}
	return s.close()
}

// View is what the dashboard shows: as a diagram, and edge by edge for a spreadsheet.
type View struct {
	Diagram Diagram
	Edges   []*topology.Edge
	// Status says what an edge's kind does not, such as that a read is denied.
	Status func(*topology.Edge) string
	// Broad lists broadly shared producers, and Uninspected the consumers whose reads are unknown.
	Broad, Uninspected []*topology.Workspace
}

// CSV writes EdgesCSV's rows with a last column, status, and then a row of the kind "unknown" for each uninspected consumer.
func (v View) CSV(w io.Writer) error {
	s := newSheet(w, append(edgeColumns(), "status")...)
	for _, e := range v.Edges {
		s.row(append(edgeRow(e), v.Status(e))...)
	}
	for _, p := range v.Broad {
		s.row(append(broadRow(p), "")...)
	}
	for _, c := range v.Uninspected {
		s.row("unknown", "", c.Name, "", c.ID, "", c.Project.Name, "", "", "", "", "", "", "", "reads unknown")
	}
	return s.close()
}

func edgeColumns() []string {
	return []string{"kind", "producer", "consumer", "producer_id", "consumer_id", "producer_project", "consumer_project",
		"producer_host", "producer_organization", "first_seen", "addresses", "state_serial", "rule", "expires_at"}
}

func edgeRow(e *topology.Edge) []string {
	var project, serial string
	if e.Producer != nil {
		project = e.Producer.Project.Name
	}
	if e.InState() {
		serial = strconv.FormatInt(e.Consumer.Inspected.Serial, 10)
	}
	p, c, grant := e.ProducerRef(), e.Consumer, orZero(e.Grant)
	return []string{string(e.Kind), p.Name, c.Name, p.ID, c.ID, project, c.Project.Name,
		p.Host, p.Organization, timestamp(e.FirstSeen), strings.Join(e.Addresses(), " "), serial, grant.Rule, timestamp(orZero(grant.ExpiresAt))}
}

func broadRow(p *topology.Workspace) []string {
	var within string
	if p.Sharing == topology.SharingProject {
		within = p.Project.Name
	}
	return []string{string(p.Sharing), p.Name, "*", p.ID, "", p.Project.Name, within, "", "", "", "", "", "", ""}
}

// EventsCSV writes a row for each event, in the order given and as they come.
func EventsCSV(w io.Writer, events iter.Seq[topology.Event]) error {
	s := newSheet(w, "at", "action", "source", "actor", "producer", "consumer", "producer_id", "consumer_id",
		"before", "after", "change_id", "reason", "approver", "likely_source")
	for e := range events {
		var p, c topology.Ref
		if e.Producer != nil {
			p = *e.Producer
		}
		if e.Consumer != nil {
			c = *e.Consumer
		}
		var likely string
		if e.LikelySource != nil {
			likely = e.LikelySource.String()
		}
		s.row(timestamp(e.At), string(e.Action), string(e.Source), e.Actor, p.Name, c.Name, p.ID, c.ID,
			e.Before, e.After, e.ChangeID, e.Reason, e.Approver, likely)
	}
	return s.close()
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// sheet writes CSV in which no cell is a formula.
type sheet struct{ out *csv.Writer }

func newSheet(w io.Writer, header ...string) sheet {
	s := sheet{csv.NewWriter(w)}
	s.row(header...)
	return s
}

func (s sheet) row(cells ...string) {
	for i, cell := range cells {
		if isFormula(cell) {
			cells[i] = "'" + cell
		}
	}
	_ = s.out.Write(cells) // The writer keeps its first error for close.
}

func (s sheet) close() error {
	s.out.Flush()
	return s.out.Error()
}

// isFormula looks past leading blanks and knows the full-width signs, as some spreadsheets do.
func isFormula(cell string) bool {
	for _, r := range cell {
		if unicode.IsGraphic(r) && !unicode.IsSpace(r) {
			return strings.ContainsRune("=+-@＝＋－＠", r)
		}
	}
	return false
}
