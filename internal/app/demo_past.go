package app

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

// demoDays is the length of the demo's past.
const demoDays = 170

// demoPast works back from today, undoing one made-up step at a time.
type demoPast struct {
	org        topology.Organization
	workspaces map[string]topology.Workspace
	today      time.Time
	// eras is newest first, and its last is the one being filled.
	eras []store.Era
}

// addDemoPast stores the months that led to the demo's organization as it is today.
func (p *parts) addDemoPast(ctx context.Context, org string) error {
	v, err := p.catalog.Latest(ctx, org)
	if err != nil {
		return err
	}
	d := &demoPast{org: v.Org, workspaces: map[string]topology.Workspace{}, today: time.Now().UTC().Truncate(24 * time.Hour)}
	for _, w := range v.Workspaces() {
		d.workspaces[w.Name] = *w
	}
	d.ago(4).added("loyalty-api-dev")
	d.ago(9).revoked(outside, "ledger-prod", "billing-prod")
	d.ago(21).kept(by("payments-team", "Quarterly review"), "payments-db-prod", "payments-api-prod")
	d.ago(30).switched(outside, topology.SharingExplicit, "legacy-reports-prod")
	d.ago(44).switched(by("platform-team", "Only known readers should see broker addresses"), topology.SharingGlobal, "kafka-dev", "kafka-qa", "kafka-prod")
	d.ago(58).granted(d.likely("tfe-workspaces"), "vault-prod", "checkout-prod")
	d.ago(75).switched(by("platform-team", "Cluster state holds credentials"), topology.SharingGlobal, "eks-dev", "eks-qa", "eks-prod")
	d.ago(82).revoked(by("end date (set by payments-team)", "The grant ended."), "ledger-db-prod", "dashboards-prod")
	d.ago(96).granted(approved("data-team", "payments-team", "Two weeks, to build the revenue report"), "ledger-db-prod", "dashboards-prod")
	d.ago(112).granted(approved("data-team", "payments-team", "Backfill of last year's payments"), "payments-db-prod", "airflow-dev")
	d.ago(131).switched(by("security-team", "Key ARNs need not be open to everyone"), topology.SharingGlobal, "kms-dev", "kms-qa", "kms-prod")
	d.ago(150).added("pci-scanner-prod")
	d.ago(demoDays)
	slices.Reverse(d.eras)
	dateGrants(d.eras)
	return p.store.ImportPast(ctx, org, d.eras)
}

var outside = topology.Event{Source: topology.SourceOutside}

func by(actor, reason string) topology.Event { return approved(actor, "", reason) }

func approved(actor, approver, reason string) topology.Event {
	return topology.Event{Source: topology.SourceWeir, Actor: actor, Approver: approver, Reason: reason}
}

func (d *demoPast) likely(owner string) topology.Event {
	w := d.workspaces[owner]
	return topology.Event{Source: topology.SourceOutside, LikelySource: &topology.LikelySource{ID: w.ID, Name: w.Name, RunID: w.Run.ID}}
}

// ago starts the era that began that many days ago. The step that follows is undone for the eras before it.
func (d *demoPast) ago(days int) *demoPast {
	var workspaces []*topology.Workspace
	for w := range maps.Values(d.workspaces) {
		w.Grants = slices.Clone(w.Grants)
		workspaces = append(workspaces, &w)
	}
	d.eras = append(d.eras, store.Era{Since: d.today.AddDate(0, 0, -days).Add(10 * time.Hour), Graph: topology.NewGraph(d.org, workspaces)})
	return d
}

func (d *demoPast) record(e topology.Event, action topology.EventAction, names ...string) {
	era, producer := &d.eras[len(d.eras)-1], d.workspaces[names[0]]
	e.At, e.Action, e.Producer = era.Since, action, new(producer.Ref())
	if len(names) > 1 {
		consumer := d.workspaces[names[1]]
		e.Consumer = new(consumer.Ref())
	}
	era.Events = append(era.Events, e)
}

func (d *demoPast) added(name string) {
	e := outside
	e.After = string(d.workspaces[name].Sharing)
	d.record(e, topology.WorkspaceAdded, name)
	for _, producer := range slices.Sorted(maps.Keys(d.workspaces)) {
		if slices.ContainsFunc(d.workspaces[producer].Grants, d.isFor(name)) {
			d.granted(by("platform-team", "A new service"), producer, name)
		}
	}
	delete(d.workspaces, name)
}

func (d *demoPast) isFor(consumer string) func(topology.Grant) bool {
	return func(g topology.Grant) bool { return g.ConsumerID == d.workspaces[consumer].ID }
}

func (d *demoPast) granted(e topology.Event, producer, consumer string) {
	d.record(e, topology.GrantAdded, producer, consumer)
	w := d.workspaces[producer]
	w.Grants = slices.DeleteFunc(slices.Clone(w.Grants), d.isFor(consumer))
	d.workspaces[producer] = w
}

func (d *demoPast) revoked(e topology.Event, producer, consumer string) {
	d.record(e, topology.GrantRemoved, producer, consumer)
	w := d.workspaces[producer]
	w.Grants = append(slices.Clone(w.Grants), topology.Grant{ConsumerID: d.workspaces[consumer].ID})
	d.workspaces[producer] = w
}

func (d *demoPast) kept(e topology.Event, producer, consumer string) {
	d.record(e, topology.AccessKept, producer, consumer)
}

func (d *demoPast) switched(e topology.Event, from topology.Sharing, producers ...string) {
	g := d.eras[len(d.eras)-1].Graph
	for _, name := range producers {
		w, flip := d.workspaces[name], e
		flip.Before, flip.After = string(from), string(w.Sharing)
		d.record(flip, topology.SharingChanged, name)
		for _, grant := range w.Grants {
			if consumer, ok := g.Find(grant.ConsumerID); ok {
				d.record(e, topology.GrantAdded, name, consumer.Name)
			}
		}
		w.Sharing, w.Grants = from, nil
		d.workspaces[name] = w
	}
}

// dateGrants gives each grant the start of the first of the eras through which it has held.
func dateGrants(eras []store.Era) {
	var earlier map[store.Pair]time.Time
	for _, era := range eras {
		held := map[store.Pair]time.Time{}
		for _, w := range era.Graph.Workspaces() {
			for i, g := range w.Grants {
				pair := store.Pair{Producer: w.ID, Consumer: g.ConsumerID}
				held[pair] = earlier[pair]
				if held[pair].IsZero() {
					held[pair] = era.Since
				}
				w.Grants[i].FirstSeen = held[pair]
			}
		}
		earlier = held
	}
}
