package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/terraform/tfedit"
)

// maxSummary is in bytes, and leaves room under the 65,536 characters that GitHub takes for a description.
const maxSummary = 60_000

// summary is the description of a pull request with a patch.
type summary struct {
	g *topology.Graph
	// head holds what a reviewer must see. changes and evidence hold a table's rows, which may be cut.
	head              strings.Builder
	changes, evidence []string
}

func (s *session) writeSummary(ctx context.Context, file, reason string, r *report, result *tfedit.Result) error {
	sum := &summary{g: result.Graph}
	places := map[string]tfedit.Place{}
	for _, place := range result.Patched {
		places[place.Producer] = place
	}
	for _, outcome := range result.Outcomes {
		place, patched := places[outcome.Producer.Name]
		if !patched {
			continue
		}
		readers := &client.ReaderList{}
		if !slices.Contains(r.declared, outcome.Producer.ID) && len(outcome.Consumers) > 0 {
			var err error
			if readers, err = s.api.ListReadersAll(ctx, s.org, outcome.Producer.ID, nil); err != nil {
				return err
			}
		}
		sum.add(outcome, place, readers.Items)
	}
	sum.introduce(r, reason)
	if err := os.WriteFile(file, []byte(sum.String()), 0o666); err != nil {
		return fmt.Errorf("cannot write the summary, so no code was changed: %w", err)
	}
	return nil
}

func (sum *summary) introduce(r *report, reason string) {
	b, patch := &sum.head, r.Patch
	fmt.Fprintf(b, "This changes who may read the state of %s in %s. Access changes when it is applied.\n", prose.Count(len(patch.Patched), "workspace"), prose.Markdown(r.Org))
	if reason != "" {
		fmt.Fprintf(b, "\nReason: %s\n", prose.Markdown(reason))
	}
	var watch []string
	for _, w := range r.Warnings {
		watch = append(watch, fmt.Sprintf("**Warning** (`%s`): %s", w.Code, prose.Markdown(w.Message)))
	}
	for _, m := range patch.Manual {
		watch = append(watch, fmt.Sprintf("**Not changed:** `%s`, as %s.", m.Producer, prose.Markdown(m.Reason)))
	}
	for _, note := range r.Notes {
		watch = append(watch, prose.Markdown(note))
	}
	if len(patch.Patched) > 0 {
		watch = append(watch, "Check that the Terraform plan of this change touches nothing but sharing.")
		b.WriteString("\n## What to watch for\n\n")
	} else if len(watch) > 0 {
		b.WriteString("\n")
	}
	for i := range watch {
		watch[i] = "- " + watch[i] + "\n"
	}
	writeRows(b, watch, maxSummary/2)
}

func (sum *summary) name(id string) string {
	if w, ok := sum.g.Find(id); ok {
		id = w.Name
	}
	return prose.CodeSpan(id)
}

func (sum *summary) names(ids []string) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = sum.name(id)
	}
	slices.Sort(names)
	return names
}

func (sum *summary) add(outcome export.Outcome, place tfedit.Place, readers []client.Reader) {
	producer := outcome.Producer
	had := map[string]bool{}
	for _, w := range sum.g.Audience(producer, producer.Sharing) {
		had[w.ID] = w != producer && producer.Sharing.Broad()
	}
	var lost []string
	for _, grant := range producer.Grants {
		if had[grant.ConsumerID] = true; outcome.Consumers != nil && !outcome.Consumers[grant.ConsumerID] {
			lost = append(lost, grant.ConsumerID)
		}
	}
	kept := slices.SortedFunc(maps.Keys(outcome.Consumers), func(a, b string) int { return cmp.Compare(sum.name(a), sum.name(b)) })
	gained := slices.DeleteFunc(slices.Clone(kept), func(id string) bool { return had[id] })

	var what []string
	if outcome.Sharing != producer.Sharing {
		what = append(what, fmt.Sprintf("From %s to %s sharing", producer.Sharing, outcome.Sharing))
	}
	if producer.Sharing.Broad() && outcome.Consumers != nil {
		what = append(what, fmt.Sprintf("%s of %s may still read it", prose.Number(len(kept)), prose.Count(len(sum.g.Audience(producer, producer.Sharing))-1, "workspace")))
	}
	if len(gained) > 0 {
		what = append(what, "Grants "+strings.Join(sum.names(gained), ", "))
	}
	if len(lost) > 0 {
		what = append(what, "Revokes "+strings.Join(sum.names(lost), ", "))
	}
	change := cmp.Or(strings.Join(what, ". "), "States today's access in the code")
	sum.changes = append(sum.changes, tableRow(sum.name(producer.ID), change, prose.CodeSpan(scan.Position(place.File, place.Line))))

	byID := map[string]client.Reader{}
	for _, reader := range readers {
		byID[reader.ID] = reader
	}
	for _, id := range kept {
		why := "No read seen. It was asked for by name or by a rule"
		if reader, reads := byID[id]; reads {
			why = evidenceOfRead(reader)
		} else if had[id] && !producer.Sharing.Broad() {
			why = "No read seen. It has a grant today"
		}
		sum.evidence = append(sum.evidence, tableRow(sum.name(producer.ID), sum.name(id), why))
	}
}

func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func evidenceOfRead(reader client.Reader) string {
	var seen []string
	for _, source := range reader.Sources {
		switch {
		case source == string(topology.FromCode) && reader.Scan != nil && reader.Scan.Commit != nil:
			seen = append(seen, fmt.Sprintf("its code at %.7s", *reader.Scan.Commit))
		case source == string(topology.FromState) && reader.StateSerial > 0:
			seen = append(seen, fmt.Sprintf("its state, serial %d", reader.StateSerial))
		default:
			seen = append(seen, "its "+source)
		}
	}
	text := prose.Markdown(strings.Join(reader.Addresses, ", ")) + " in " + strings.Join(seen, " and ")
	if len(reader.Uses) > 0 {
		text += fmt.Sprintf(". %s, as at %s", prose.Count(len(reader.Uses), "use"), prose.Markdown(scan.Position(reader.Uses[0].File, reader.Uses[0].Line)))
	} else if !reader.AllOutputs && slices.Contains(reader.Sources, string(topology.FromCode)) {
		text += ". **It uses no output**, so this grant is needed only while that block is there"
	}
	return text
}

func (sum *summary) String() string {
	var b strings.Builder
	b.WriteString(sum.head.String())
	if len(sum.changes) > 0 {
		b.WriteString("\n## What changes\n\n| Workspace | Change | Declared at |\n|---|---|---|\n")
		writeRows(&b, sum.changes, maxSummary*3/4)
	}
	if len(sum.evidence) > 0 {
		b.WriteString("\n## Who keeps access, and why\n\n| Workspace | Read by | Evidence |\n|---|---|---|\n")
		writeRows(&b, sum.evidence, maxSummary)
	}
	return b.String()
}

// writeRows stops before the text grows past a size, and says how many rows it left out.
func writeRows(b *strings.Builder, rows []string, size int) {
	for i, row := range rows {
		if b.Len()+len(row) > size {
			fmt.Fprintf(b, "\n%s more did not fit here. Patch fewer workspaces at a time to see them all.\n", prose.Number(len(rows)-i))
			return
		}
		b.WriteString(row)
	}
}
