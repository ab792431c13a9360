package drawing

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// Dimension is something that sorts workspaces into classes, to fold or colour them by.
type Dimension string

// The dimensions, besides those of ByTag. Unfolded is a value for Options.Fold alone.
const (
	ByProject Dimension = "project"
	BySharing Dimension = "sharing"
	byName    Dimension = "name"
	Unfolded  Dimension = "none"
)

// ByTag is the dimension of one tag key.
func ByTag(key string) Dimension { return Dimension("tag:" + key) }

// Valid reports whether d sorts workspaces into classes.
func (d Dimension) Valid() bool {
	key, isTag := d.tagKey()
	return d == ByProject || d == BySharing || d == byName || isTag && key != ""
}

func (d Dimension) tagKey() (string, bool) { return strings.CutPrefix(string(d), "tag:") }

// String words d for a sentence such as "folded by …".
func (d Dimension) String() string {
	if key, ok := d.tagKey(); ok {
		return "the tag " + key
	}
	return string(d)
}

// class names the class that w falls in.
func (d Dimension) class(w *topology.Workspace) string {
	switch d {
	case ByProject:
		return cmp.Or(w.Project.Name, w.Project.ID, "no project")
	case BySharing:
		return string(w.Sharing)
	case byName:
		return w.Name
	default:
		key, _ := d.tagKey()
		return tagClass(w, key)
	}
}

func tagClass(w *topology.Workspace, key string) string {
	if value, ok := w.Binding(key); ok && value != "" {
		return key + "=" + value
	}
	switch {
	case slices.ContainsFunc(w.Tags, func(t topology.Tag) bool { return t.Key == key }):
		return key
	case !w.BindingsKnown:
		return key + " unknown"
	}
	return "no " + key + " tag"
}

// class is the workspaces that share one value of a dimension.
type class struct {
	name    string
	members []*topology.Workspace
}

// classify sorts workspaces into classes, by name.
func (d Dimension) classify(workspaces []*topology.Workspace) []class {
	var classes []class
	index := map[string]int{}
	for _, w := range workspaces {
		name := d.class(w)
		i, ok := index[name]
		if !ok {
			i, index[name] = len(classes), len(classes)
			classes = append(classes, class{name: name})
		}
		classes[i].members = append(classes[i].members, w)
	}
	slices.SortFunc(classes, func(a, b class) int { return compareNames(a.name, b.name) })
	return classes
}

// classNames lists the classes of some workspaces, and gives up if they are more than limit.
func (d Dimension) classNames(workspaces []*topology.Workspace, limit int) (names []string, ok bool) {
	for _, w := range workspaces {
		if name := d.class(w); !slices.Contains(names, name) {
			names = append(names, name)
			if len(names) > limit {
				return nil, false
			}
		}
	}
	return names, true
}

func compareNames(a, b string) int {
	return cmp.Or(cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
}

// Range is a group: the classes of a dimension from one to another. It describes its members and does not
// number them, so the address of an opened group keeps its meaning as the organization changes.
type Range struct {
	By       Dimension
	From, To string
}

// ParseRange reads what String wrote.
func ParseRange(s string) (Range, error) {
	var parts []string
	for part := range strings.SplitSeq(s, "/") {
		text, err := url.PathUnescape(part)
		if err != nil {
			parts = nil
			break
		}
		parts = append(parts, text)
	}
	if len(parts) < 2 || len(parts) > 3 || !Dimension(parts[0]).Valid() {
		return Range{}, problem.New(problem.Invalid, "invalid_group", "%q names no group. Open one by clicking it in the graph.", s)
	}
	return Range{By: Dimension(parts[0]), From: parts[1], To: parts[len(parts)-1]}, nil
}

// String spells r for an address, such as "project/payments".
func (r Range) String() string {
	s := url.PathEscape(string(r.By)) + "/" + url.PathEscape(r.From)
	if r.To != r.From {
		s += "/" + url.PathEscape(r.To)
	}
	return s
}

// Label names r for people.
func (r Range) Label() string {
	if r.To == r.From {
		return r.From
	}
	return r.From + " … " + r.To
}

func (r Range) holds(w *topology.Workspace) bool {
	name := r.By.class(w)
	if r.From == r.To {
		return name == r.From
	}
	return compareNames(r.From, name) <= 0 && compareNames(name, r.To) <= 0
}
