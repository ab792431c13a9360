package hcpsim

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Canary starts every secret in the states that the server writes, so that tests can search for leaks.
const Canary = "CANARY"

// State describes a state, which the server writes out in format 4 when it is asked for.
type State struct {
	Reads []Read
	// Owns lists the workspaces that have a tfe_workspace_settings instance here, at tfe_workspace_settings.this["name"].
	Owns []string
	// Creates lists those that have a tfe_workspace instance here, at tfe_workspace.this["name"].
	Creates []string `json:",omitempty"`
	// Types holds the types of its other resources, one of each. By default there is a terraform_data.
	Types []string `json:",omitempty"`
	// Age is how long ago it was written.
	Age time.Duration
	// Commit is that of the run that wrote it, for a workspace that has a repository.
	Commit string `json:",omitempty"`
	// Outputs holds JSON values by name, each in a Sensitive if it is. By default there are id and the sensitive password.
	Outputs map[string]any `json:",omitempty"`
	// Earlier holds the versions before it, oldest first.
	Earlier []State `json:",omitempty"`
}

// Read is a data source that reads a workspace, which need not exist.
type Read struct {
	Workspace string
	// Organization and Host are the reader's own by default.
	Organization, Host string
	// Outputs makes it a tfe_outputs, where the default is a terraform_remote_state.
	Outputs bool
	// Name is the data block's; by default the workspace's with "_" for "-". Module is its address, such as "module.app".
	Name, Module string
}

// Reading returns a state that reads those producers, each "name" or "organization/name", with terraform_remote_state.
func Reading(producers ...string) *State {
	return &State{Reads: each(producers, func(ref string) Read {
		org, name := split(ref)
		return Read{Organization: org, Workspace: name}
	})}
}

// stateVersion never changes once it is stored.
type stateVersion struct {
	id            string
	workspace     *workspace
	serial        int64
	createdAt     time.Time
	runID, commit string // empty where no run wrote it, or its code was an upload
	types         []string
	reads         []Read
	owns, creates []owned
	// outputs is nil for the default ones. Versions share the map, so it is replaced and never edited.
	outputs map[string]any
	// previous is the version before it, or nil.
	previous *stateVersion
	// raw is the state itself, if it was not described. rawSummary is nil if it could not be parsed.
	raw        []byte
	rawSummary []resourceSummary
}

// owned is a workspace's settings as its owner's state recorded them.
type owned struct {
	id, name    string
	sharing     Sharing
	consumerIDs []string
}

type resourceSummary struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Count    int    `json:"count"`
	Module   string `json:"module"`
	Provider string `json:"provider"`
}

// SetReads gives the consumer a new state version that reads exactly those producers, as Reading takes them.
func (s *Server) SetReads(consumer string, producers ...string) {
	s.SetState(consumer, *Reading(producers...))
}

// SetState gives a workspace a new state version.
func (s *Server) SetState(ref string, state State) {
	defer s.write()()
	w := s.must(ref)
	s.storeState(w, s.describedState(w, state))
}

// PutState gives a workspace a new state version with exactly that content, which need not be a state.
func (s *Server) PutState(ref string, raw []byte) {
	v := &stateVersion{raw: append([]byte{}, raw...), createdAt: time.Now(), outputs: parseOutputs(raw)}
	v.serial, v.rawSummary = summarize(raw)
	defer s.write()()
	s.storeState(s.must(ref), v)
}

// StateSerial returns the serial of a workspace's current state, or 0 if it has none.
func (s *Server) StateSerial(ref string) int64 {
	defer s.read()()
	if v := s.must(ref).state; v != nil {
		return v.serial
	}
	return 0
}

func (s *Server) describedState(w *workspace, state State) *stateVersion {
	recorded := func(ref string) owned {
		o := s.mustNear(w, ref)
		ids := each(o.consumers, func(consumer *workspace) string { return consumer.id })
		return owned{id: o.id, name: o.name, sharing: o.sharing, consumerIDs: ids}
	}
	for _, earlier := range state.Earlier {
		s.storeState(w, s.describedState(w, earlier))
	}
	return &stateVersion{
		outputs: maps.Clone(state.Outputs), createdAt: time.Now().Add(-state.Age), commit: state.Commit, reads: withNames(state.Reads),
		types: slices.Clone(state.Types), owns: each(state.Owns, recorded), creates: each(state.Creates, recorded),
	}
}

// withNames gives each read a block name that no other has.
func withNames(reads []Read) []Read {
	reads = slices.Clone(reads)
	taken := map[Read]int{}
	for i, r := range reads {
		name := cmp.Or(r.Name, blockName(r.Workspace))
		address := Read{Name: name, Module: r.Module, Outputs: r.Outputs}
		taken[address]++
		if taken[address] > 1 {
			name += "_" + strconv.Itoa(taken[address])
		}
		reads[i].Name = name
	}
	return reads
}

// storeState makes v current. Without a serial of its own it gets the next one.
func (s *Server) storeState(w *workspace, v *stateVersion) {
	v.id, v.workspace, v.previous = s.newID("sv"), w, w.state
	if v.serial == 0 {
		v.serial = 1
		if w.state != nil {
			v.serial += w.state.serial
		}
	}
	s.states[v.id], w.state = v, v
	w.org.forgetOrder(byLatestChange)
}

// summarize works out a raw state's summary, which is nil unless it is in format 4.
func summarize(raw []byte) (serial int64, summary []resourceSummary) {
	var state struct {
		Version   int
		Serial    int64
		Resources []struct {
			Module, Mode, Type, Name, Provider string
			Instances                          []struct{}
		}
	}
	if json.Unmarshal(raw, &state) != nil || state.Version != 4 {
		return state.Serial, nil
	}
	summary = []resourceSummary{}
	for _, r := range state.Resources {
		if r.Mode == "data" {
			r.Type = "data." + r.Type
		}
		summary = append(summary, resourceSummary{r.Name, r.Type, len(r.Instances), cmp.Or(r.Module, "root"), r.Provider})
	}
	return state.Serial, summary
}

// resources lists those that neither read nor declare a workspace.
func (v *stateVersion) resources() []resourceSummary {
	if len(v.types) == 0 {
		return []resourceSummary{{"admin", "terraform_data", 1, "root", builtinProvider}}
	}
	return each(v.types, func(kind string) resourceSummary {
		provider, _, _ := strings.Cut(kind, "_")
		return resourceSummary{"admin", kind, 1, "root", `provider["registry.terraform.io/hashicorp/` + provider + `"]`}
	})
}

func (v *stateVersion) summary() []resourceSummary {
	if v.raw != nil {
		return v.rawSummary
	}
	summary := v.resources()
	for _, r := range v.reads {
		kind, provider := "data.terraform_remote_state", builtinProvider
		if r.Outputs {
			kind, provider = "data.tfe_outputs", tfeProvider
		}
		summary = append(summary, resourceSummary{r.Name, kind, 1, cmp.Or(r.Module, "root"), provider})
	}
	if len(v.creates) > 0 {
		summary = append(summary, resourceSummary{"this", "tfe_workspace", len(v.creates), "root", tfeProvider})
	}
	if len(v.owns) > 0 {
		summary = append(summary, resourceSummary{"this", "tfe_workspace_settings", len(v.owns), "root", tfeProvider})
	}
	return summary
}

func (v *stateVersion) resourceCount() int {
	if v.raw == nil {
		return len(v.resources()) + len(v.reads) + len(v.owns) + len(v.creates)
	}
	count := 0
	for _, r := range v.rawSummary {
		count += r.Count
	}
	return count
}
