package topology

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/prose"
)

//go:embed secret_types.tsv
var secretTypesFile string

// secretTypes gives each listed type its place in the list.
var secretTypes = sync.OnceValue(func() map[string]int {
	places := map[string]int{}
	for line := range strings.Lines(secretTypesFile) {
		if name, _, found := strings.Cut(line, "\t"); found {
			places[name] = len(places) + 1
		}
	}
	return places
})

// ParseSecretTypes reads the entries of WEIR_SECRET_TYPES.
func ParseSecretTypes(entries []string) ([]string, error) {
	var types []string
	for _, entry := range entries {
		switch name := strings.ToLower(strings.TrimSpace(entry)); {
		case name == "":
		case !scan.IsType(name):
			return nil, fmt.Errorf("WEIR_SECRET_TYPES has %.140q, which is no resource type: write each as acme_api_key, or as data.acme_api_key for a data source", entry)
		case len(types) == scan.MaxTypes:
			return nil, fmt.Errorf("WEIR_SECRET_TYPES has more than %s", prose.Count(scan.MaxTypes, "type"))
		default:
			types = append(types, name)
		}
	}
	slices.Sort(types)
	return types, nil
}

// Secrets is why a state likely holds secrets. With no reason it still may: any string can be one.
type Secrets struct {
	// Types holds the resource types, in its state's summary or its code, that are known to store one.
	Types []string
	// Outputs holds the names of its sensitive outputs.
	Outputs []string
}

// Secrets needs no download of state.
func (g *Graph) Secrets(w *Workspace) (s Secrets) {
	listed := secretTypes()
	take := func(types scan.Types) {
		for name := range types.All() {
			_, added := slices.BinarySearch(g.Org.SecretTypes, name)
			if (added || listed[name] > 0) && !slices.Contains(s.Types, name) {
				s.Types = append(s.Types, name)
			}
		}
	}
	take(w.State.Types)
	if w.Scan != nil {
		take(w.Scan.Types)
		for _, output := range w.Scan.Outputs {
			if output.Sensitive {
				s.Outputs = append(s.Outputs, output.Name)
			}
		}
	}
	slices.SortStableFunc(s.Types, func(a, b string) int { return listed[a] - listed[b] })
	return s
}

// Likely reports whether there is any reason.
func (s Secrets) Likely() bool { return len(s.Types)+len(s.Outputs) > 0 }

// maxReasons keeps the reasons on one line.
const maxReasons = 5

// Reasons is "random_password, aws_db_instance, the sensitive output url".
func (s Secrets) Reasons() string {
	reasons := slices.Clone(s.Types[:min(len(s.Types), maxReasons)])
	if more := len(s.Types) - maxReasons; more > 0 {
		reasons = append(reasons, prose.Count(more, "more type"))
	}
	if len(s.Outputs) == 1 {
		reasons = append(reasons, "the sensitive output "+s.Outputs[0])
	} else if len(s.Outputs) > 1 {
		reasons = append(reasons, prose.Count(len(s.Outputs), "sensitive output"))
	}
	return strings.Join(reasons, ", ")
}

// String is a sentence, or empty where there is no reason. Weir never says that a state holds no secrets.
func (s Secrets) String() string {
	if !s.Likely() {
		return ""
	}
	return "It likely holds secrets: " + s.Reasons() + "."
}
