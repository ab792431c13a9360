package hcp

import (
	"encoding/json"

	"github.com/weir/weir/internal/domain/topology"
)

// sharingFlags are the two attributes that make up a workspace's mode.
type sharingFlags struct {
	Global  sharingFlag `json:"global-remote-state"`
	Project sharingFlag `json:"project-remote-state"`
}

// sharingFlag tells an attribute that is off from one that the server does not have.
type sharingFlag struct{ on, reported bool }

func (f *sharingFlag) UnmarshalJSON(data []byte) error {
	f.reported = true
	return json.Unmarshal(data, &f.on)
}

func (f sharingFlags) mode() topology.Sharing {
	switch {
	case f.Global.on, !f.Global.reported && !f.Project.reported:
		// A server from before sharing could be restricted has neither flag, and lets every workspace read.
		return topology.SharingGlobal
	case f.Project.on:
		return topology.SharingProject
	}
	return topology.SharingExplicit
}
