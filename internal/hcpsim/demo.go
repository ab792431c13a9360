package hcpsim

import (
	"hash/crc32"
	"slices"
	"strings"
	"time"
)

// stack is one piece of the demo estate: a workspace, or one in each environment.
type stack struct {
	name, project, layer string
	sharing              Sharing
	// reads names other stacks; one in each environment is read in the reader's own. A leading "!" adds a run trigger.
	reads string
}

// demoShared are the stacks that serve every environment.
func demoShared() []stack {
	return []stack{
		{"aws-accounts", "foundation", "foundation", Global, ""},
		{"dns-zones", "foundation", "foundation", Global, "aws-accounts"},
		{"transit-gateway", "foundation", "network", Explicit, "aws-accounts"},
		{"tfe-workspaces", "foundation", "foundation", Explicit, ""},
		{"container-registry", "foundation", "platform", Explicit, "aws-accounts"},
		{"ci-runners", "foundation", "platform", Explicit, "!container-registry transit-gateway"},
		{"iam-roles", "security", "foundation", InProject, "aws-accounts"},
		{"sso", "security", "foundation", Explicit, "!iam-roles"},
		{"audit-logs", "security", "foundation", Explicit, "aws-accounts iam-roles"},
		{"vpn", "security", "network", Explicit, "!transit-gateway sso"},
		{"status-page", "observability", "edge", Explicit, "dns-zones"},
	}
}

// demoStaged are the stacks that exist in each environment.
func demoStaged() []stack {
	return []stack{
		{"network", "foundation", "network", Global, "aws-accounts transit-gateway"},
		{"certificates", "security", "platform", Explicit, "dns-zones"},
		{"kms", "security", "platform", Explicit, "iam-roles"},
		{"vault", "security", "platform", Explicit, "network !kms"},
		{"eks", "platform", "platform", Explicit, "!network kms"},
		{"eks-addons", "platform", "platform", Explicit, "!eks"},
		{"ingress", "platform", "platform", Explicit, "!eks-addons !certificates"},
		{"kafka", "platform", "data", Explicit, "network"},
		{"metrics", "observability", "platform", InProject, "eks"},
		{"logging", "observability", "platform", Explicit, "eks"},
		{"alerts", "observability", "app", Explicit, "!metrics logging"},

		{"identity-db", "identity", "data", Explicit, "network"},
		{"auth-api", "identity", "app", Explicit, "eks !identity-db vault"},
		{"accounts-api", "identity", "app", Explicit, "eks identity-db"},

		{"payments-db", "payments", "data", Explicit, "network kms"},
		{"ledger-db", "payments", "data", Explicit, "network kms"},
		{"payments-api", "payments", "app", Explicit, "eks !payments-db vault"},
		{"ledger", "payments", "app", Explicit, "eks !ledger-db kafka"},
		{"billing", "payments", "app", Explicit, "payments-api ledger"},
		{"fraud-check", "payments", "app", Explicit, "kafka payments-api"},

		{"catalog-db", "storefront", "data", InProject, "network"},
		{"orders-db", "storefront", "data", Explicit, "network"},
		{"redis", "storefront", "data", Explicit, "network"},
		{"catalog-api", "storefront", "app", Explicit, "eks !catalog-db"},
		{"search", "storefront", "app", Explicit, "catalog-db kafka"},
		{"orders-api", "storefront", "app", Explicit, "eks !orders-db kafka"},
		{"cart", "storefront", "app", Explicit, "eks !redis"},
		{"checkout", "storefront", "app", Explicit, "cart orders-api payments-api"},
		{"web", "storefront", "edge", Explicit, "ingress catalog-api checkout auth-api"},
		{"cdn", "storefront", "edge", Explicit, "!web certificates"},

		{"data-lake", "analytics", "data", Explicit, "kms"},
		{"event-ingest", "analytics", "app", Explicit, "kafka !data-lake"},
		{"warehouse", "analytics", "data", Explicit, "network data-lake"},
		{"airflow", "analytics", "app", Explicit, "eks !warehouse"},
		{"dashboards", "analytics", "app", Explicit, "warehouse"},
	}
}

// Demo returns "acme", a shop with about 120 workspaces and one or more of each thing that deserves a look.
func Demo() Org {
	d := demo{byName: map[string]*Workspace{}}
	for _, s := range demoShared() {
		d.add(s, "")
	}
	for _, s := range demoStaged() {
		for _, env := range environments() {
			d.add(s, env)
		}
	}
	d.addOddities()
	d.addCode()
	d.addOutputs()
	org := Org{Name: defaultOrg, Teams: demoTeams(), Workspaces: each(d.all, func(w *Workspace) Workspace { return *w })}
	for _, p := range [][2]string{
		{"foundation", "infra"}, {"security", "security"}, {"platform", "infra"}, {"observability", "sre"},
		{"identity", "identity"}, {"payments", "payments"}, {"storefront", "shop"}, {"analytics", "data"},
	} {
		org.Projects = append(org.Projects, Project{Name: p[0], Tags: map[string]string{"team": p[1]}})
		if p[0] == "payments" {
			org.Projects[len(org.Projects)-1].Tags["compliance"] = "pci"
		}
	}
	return org
}

const day = 24 * time.Hour

type demo struct {
	all    []*Workspace
	byName map[string]*Workspace
}

// add makes a stack's workspace, with a grant behind each read and a state newer than those that it reads.
func (d *demo) add(s stack, env string) *Workspace {
	w := &Workspace{
		Name: s.name, Project: s.project, Sharing: s.sharing, RunStatus: "applied",
		Tags: map[string]string{"env": "shared", "layer": s.layer}, State: &State{Age: 90 * day},
	}
	if env != "" {
		w.Name, w.Tags["env"] = s.name+"-"+env, env
	}
	if s.layer == "app" {
		w.FlatTags = []string{"service"}
	}
	d.all, d.byName[w.Name] = append(d.all, w), w
	for _, name := range strings.Fields(s.reads) {
		name, triggered := strings.CutPrefix(name, "!")
		producer := d.byName[name]
		if producer == nil {
			producer = d.byName[name+"-"+env]
		}
		d.read(w.Name, Read{Workspace: producer.Name, Name: blockName(name)})
		d.grant(producer.Name, w.Name)
		if triggered {
			w.TriggeredBy = append(w.TriggeredBy, producer.Name)
		}
		w.State.Age = min(w.State.Age, producer.State.Age)
	}
	w.State.Age = w.State.Age / 100 * time.Duration(30+crc32.ChecksumIEEE([]byte(w.Name))%50)
	return w
}

func (d *demo) read(consumer string, r Read) {
	state := d.byName[consumer].State
	state.Reads = append(state.Reads, r)
}

func (d *demo) grant(producer, consumer string) {
	if w := d.byName[producer]; w.Sharing == Explicit {
		w.Consumers = append(w.Consumers, consumer)
	}
}

func (d *demo) addOddities() {
	// A mutual pair: each needs the other's address. Reads alone make it a low cycle.
	d.read("payments-api-prod", Read{Workspace: "fraud-check-prod", Name: "fraud_check"})
	d.grant("fraud-check-prod", "payments-api-prod")

	// qa is seeded from production snapshots.
	d.read("orders-db-qa", Read{Workspace: "orders-db-prod", Name: "production", Module: "module.snapshot_restore"})
	d.grant("orders-db-prod", "orders-db-qa")

	// Grants that outlived their reads, one of them from production to dev.
	d.grant("payments-db-prod", "airflow-dev")
	d.grant("vault-prod", "checkout-prod")
	d.grant("redis-qa", "search-qa")

	// A read whose grant was taken away: its next run fails.
	ledger := d.byName["ledger-prod"]
	ledger.Consumers = slices.DeleteFunc(ledger.Consumers, func(name string) bool { return name == "billing-prod" })

	// Reads that need no grant: tfe_outputs with a token of its own, and local execution.
	d.read("dashboards-prod", Read{Workspace: "orders-db-prod", Name: "orders", Outputs: true})
	d.byName["dashboards-prod"].Variables = []Variable{{Key: "TFE_TOKEN", Value: Canary + "-token", Env: true, Sensitive: true}}
	sandbox := d.add(stack{"ml-sandbox", "analytics", "app", Explicit, "data-lake"}, "dev")
	sandbox.ExecutionMode, sandbox.RunStatus = "local", ""
	d.read(sandbox.Name, Read{Workspace: "warehouse-dev", Name: "warehouse"})

	for _, env := range environments() {
		d.read("alerts-"+env, Read{Workspace: "kafka-" + env, Name: "kafka", Outputs: true})
		d.grant("kafka-"+env, "alerts-"+env)
		// Its code in examples/estate takes the environment from this file.
		d.byName["kafka-"+env].Variables = []Variable{{Key: "TF_CLI_ARGS_plan", Value: "-var-file=../../variables/" + env + "/kafka.tfvars", Env: true}}
	}

	// A read of a workspace that is gone, and one of a partner's organization.
	d.add(stack{"legacy-reports", "analytics", "app", Global, "network"}, "prod").RunStatus = "errored"
	d.read("legacy-reports-prod", Read{Workspace: "mysql-prod", Name: "mysql"})
	d.read("transit-gateway", Read{Organization: "acme-logistics", Workspace: "peering", Name: "partner"})

	// Other code owns the sharing of these.
	d.byName["tfe-workspaces"].State.Owns = []string{"vault-dev", "vault-qa", "vault-prod"}

	// Nothing triggers these, and their producers have been applied since.
	d.byName["dashboards-prod"].State.Age = 45 * day
	d.byName["legacy-reports-prod"].State.Age = 400 * day

	// A new service that has access and has yet to apply.
	fresh := d.add(stack{"loyalty-api", "storefront", "app", Explicit, "eks"}, "dev")
	fresh.State, fresh.RunStatus = nil, ""

	d.add(stack{"pci-scanner", "payments", "app", Explicit, "network"}, "prod").ExecutionMode = "agent"
	d.byName["search-dev"].RunStatus = "planned"
	d.byName["cdn-qa"].RunStatus = "discarded"
}
