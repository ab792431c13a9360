package localscan

import (
	"io"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfstate"
)

// FromState takes a workspace's reads from its raw state. State shows neither positions nor uses.
func FromState(workspace string, state io.Reader) (*Result, error) {
	if err := checkName(workspace); err != nil {
		return nil, err
	}
	parsed, err := tfstate.Parse(state)
	if err != nil {
		return nil, err
	}
	s := scan.Scan{Workspace: workspace, FromState: true, Provenance: scan.Provenance{StateSerial: &parsed.Serial}}
	for _, r := range parsed.Reads {
		if !scan.IsName(r.Organization) || !scan.IsName(r.Workspace) || r.Host != "" && !scan.IsHost(r.Host) {
			s.Unresolved = append(s.Unresolved, scan.Unresolved{Address: r.Address, Reason: "The state does not say which workspace is read."})
			continue
		}
		read := scan.Read{Kind: scan.RemoteState, Organization: r.Organization, Workspace: r.Workspace, Address: r.Address, AllOutputs: true}
		if r.DataSource == topology.TFEOutputs {
			read.Kind = scan.TFEOutputs
		}
		if r.Host != "" {
			read.Host = &r.Host
		}
		s.Reads = append(s.Reads, read)
	}
	for _, o := range parsed.Owns {
		s.Owns = append(s.Owns, scan.Owned{Workspace: o.ProducerID, Address: o.Address})
	}
	s.Complete = len(s.Unresolved) == 0
	s.Normalize()
	return &Result{Scans: []scan.Scan{s}, Unmatched: []Unmatched{}, Notes: []string{}}, s.Validate()
}
