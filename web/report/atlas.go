package report

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/graph/drawing"
	"github.com/weir/weir/web/graph/figure"
)

// atlas is every view of the graph that a click can reach. On the dashboard the server draws each view when it is asked for.
// A file has no server, so all are drawn beforehand.
type atlas struct {
	// Views is keyed by the path of opened groups, or by the id of the workspace in focus. The first view has the empty key.
	Views      map[string]view `json:"views"`
	Workspaces []entry         `json:"workspaces"`
}

// view is one drawing, with the HTML above and below it.
type view struct {
	Drawing *drawing.Drawing `json:"drawing"`
	Trail   string           `json:"trail"`
	Legend  string           `json:"legend"`
}

// entry is what the search knows of a workspace, and the HTML of its side panel.
type entry struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Project string `json:"project"`
	// Words is the text that a search matches, in lower case.
	Words string `json:"words"`
	Panel string `json:"panel"`
}

// crumb is one step of the way to a view.
type crumb struct{ Key, Label string }

var wholeOrganization = crumb{Label: "All workspaces"}

// viewHref leads to a view. That of a workspace opens with its side panel.
func viewHref(key string) string { return "#" + url.Values{"view": {key}}.Encode() }

// packAtlas returns the atlas as JSON, gzipped and in base64. The views repeat each other so much that this saves nine tenths.
func packAtlas(ctx context.Context, r Report) (string, error) {
	g := r.View.Graph
	a := atlas{Views: map[string]view{}, Workspaces: []entry{}}
	if err := a.addGroups(ctx, g, g.Workspaces(), nil, []crumb{wholeOrganization}); err != nil {
		return "", err
	}
	about := findingsByWorkspace(r.Findings)
	for _, w := range g.Workspaces() {
		if err := a.addWorkspace(ctx, g, w, about[w.ID]); err != nil {
			return "", err
		}
	}
	var packed strings.Builder
	encoder := base64.NewEncoder(base64.StdEncoding, &packed)
	zipper := gzip.NewWriter(encoder)
	writer := json.NewEncoder(zipper)
	writer.SetEscapeHTML(false)
	err := errors.Join(writer.Encode(a), zipper.Close(), encoder.Close())
	return packed.String(), err
}

// addGroups adds the view in which the groups of the path are open, and then the view behind each of its own groups.
func (a *atlas) addGroups(ctx context.Context, g *topology.Graph, members []*topology.Workspace, path []drawing.Range, trail []crumb) error {
	d := drawing.Draw(g, members, drawing.Options{Open: path, Neighbours: true})
	if err := a.addView(ctx, d, trail); err != nil {
		return err
	}
	for _, group := range d.Nodes {
		if group.Open == "" {
			continue
		}
		opened, err := drawing.ParseRange(group.Open)
		if err != nil {
			return err
		}
		next := crumb{Key: trail[len(trail)-1].Key + "/" + group.Open, Label: group.Label}
		// The script follows this to the group's view.
		group.Open = next.Key
		if err := a.addGroups(ctx, g, g.Sorted(group.Members), append(slices.Clip(path), opened), append(slices.Clip(trail), next)); err != nil {
			return err
		}
	}
	return nil
}

func (a *atlas) addWorkspace(ctx context.Context, g *topology.Graph, w *topology.Workspace, findings []finding.Finding) error {
	panel, err := templ.ToGoHTML(ctx, workspacePanel(g, w, findings))
	if err != nil {
		return err
	}
	words := []string{w.Name, "project:" + w.Project.Name, "sharing:" + string(w.Sharing)}
	for _, tag := range w.Tags {
		words = append(words, "tag:"+tag.String())
	}
	words = append(words, w.FormerNames...)
	a.Workspaces = append(a.Workspaces, entry{
		ID: w.ID, Name: w.Name, Project: w.Project.Name, Words: strings.ToLower(strings.Join(words, " ")), Panel: string(panel),
	})
	d := drawing.Draw(g, []*topology.Workspace{w}, drawing.Options{Focus: w, Neighbours: true})
	return a.addView(ctx, d, []crumb{wholeOrganization, {Key: w.ID, Label: w.Name}})
}

func (a *atlas) addView(ctx context.Context, d *drawing.Drawing, trail []crumb) error {
	above, err := templ.ToGoHTML(ctx, viewTrail(d, trail))
	if err != nil {
		return err
	}
	below, err := templ.ToGoHTML(ctx, figure.Legend(d))
	a.Views[trail[len(trail)-1].Key] = view{Drawing: d, Trail: string(above), Legend: string(below)}
	return err
}
