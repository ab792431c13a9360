package topologytest

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// Code is the scan of a main.tf with one fact on each line. A fact is "net" for a read, "net.id" for a use,
// "net.id?" for an optional one, "net.*" for all outputs, "output id", "owns net" or "incomplete". Its sender vouches for it.
func Code(facts ...string) scan.Scan {
	const file = "main.tf"
	s := scan.Scan{Repository: "acme/infra", RepositoryHost: "git.example.com", Commit: new("0123456789abcdef"), Complete: true}
	s.Current = true
	for i, fact := range facts {
		switch word, name, _ := strings.Cut(fact, " "); word {
		case "output":
			s.Outputs = append(s.Outputs, scan.Output{Name: name, File: file, Line: i + 1})
		case "owns":
			s.Owns = append(s.Owns, scan.Owned{Workspace: name, Address: "module." + name, File: file, Line: i + 1})
		case "incomplete":
			s.Complete, s.Unresolved = false, []scan.Unresolved{{Address: "module.outside", File: file, Line: i + 1, Reason: "The module is not installed."}}
		default:
			addRead(&s, fact, file, i+1)
		}
	}
	s.Normalize()
	return s
}

func addRead(s *scan.Scan, fact, file string, line int) {
	producer, output, _ := strings.Cut(fact, ".")
	i := slices.IndexFunc(s.Reads, func(r scan.Read) bool { return r.Workspace == producer })
	if i < 0 {
		i, s.Reads = len(s.Reads), append(s.Reads, scan.Read{
			Kind: scan.RemoteState, Organization: "acme", Workspace: producer, Address: "data.terraform_remote_state." + producer, File: file, Line: line,
		})
	}
	if output, optional := strings.CutSuffix(output, "?"); output == "*" {
		s.Reads[i].AllOutputs = true
	} else if output != "" {
		s.Reads[i].Uses = append(s.Reads[i].Uses, scan.Use{Output: output, File: file, Line: line, Optional: optional})
	}
}

// Scanned gives a workspace the scan of Code and no other. It is current, and was recorded at the time of its state.
func Scanned(facts ...string) Option {
	return func(w *topology.Workspace) {
		w.Scan = nil
		Learned(topology.Evidence{Scan: Code(facts...), At: Past(), By: "ci"})(w)
	}
}

// Learned records a scan, on top of any that the workspace has.
func Learned(e topology.Evidence) Option {
	return func(w *topology.Workspace) {
		known, _, err := w.Learn(e)
		if err != nil {
			panic(err)
		}
		w.Scan = known
	}
}
