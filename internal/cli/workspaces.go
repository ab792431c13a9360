package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/service/snapshot"
)

// Selection is the argument of a command that lists.
type Selection struct {
	Selector []string `arg:"" optional:"" help:"The workspaces, such as net or 'project:payments tag:env=prod'. By default all."`
}

func (s Selection) selector() string { return strings.Join(s.Selector, " ") }

// Workspaces is the command that lists workspaces.
type Workspaces struct {
	Selection `embed:""`
	Source    `embed:""`
}

// Help is shown by --help.
func (*Workspaces) Help() string {
	return examples("Put -- before a selector that starts with a minus.",
		"weir workspaces sharing:global", "weir workspaces project:payments tag:env=prod", "weir workspaces --json -- -tag:env")
}

// Run prints the table.
func (w *Workspaces) Run(ctx context.Context, console Console) error {
	return w.ask(ctx, console, func(s *session) (any, error) {
		if s.snapshot != nil && w.ReadState {
			if err := s.snapshot.Fetch(ctx, snapshot.All(snapshot.Reads)); err != nil {
				return nil, err
			}
		}
		list, err := s.api.ListWorkspacesAll(ctx, s.org, &client.ListWorkspacesParams{Select: w.selector()})
		if err != nil {
			return nil, err
		}
		// Owners show only in the code of the whole organization, which is too much to download for a list.
		ownersKnown := s.snapshot == nil || s.snapshot.Has(snapshot.Reads)
		table(s.out, "NAME\tPROJECT\tSHARING\tOWNED BY CODE\tTAGS", "No workspace matches.", list.Items,
			func(workspace client.Workspace) row { return workspaceRow(workspace, ownersKnown) })
		if !ownersKnown && len(list.Items) > 0 {
			s.out.aside("Note: No code was downloaded for this list. To see whose sharing code owns, add managed:true to the selector.")
		}
		return list, nil
	})
}

func workspaceRow(w client.Workspace, ownersKnown bool) row {
	project, owned, look := "unknown", "", plain
	if w.Project != nil {
		project = w.Project.Name
	}
	if w.Managed {
		owned = "yes"
	} else if !ownersKnown {
		owned = "unknown"
	}
	if w.Sharing != client.WorkspaceSharingExplicit {
		look = yellow
	}
	var tags []string
	for _, tag := range w.Tags {
		if tag.Value != nil {
			tag.Key += "=" + *tag.Value
		}
		tags = append(tags, tag.Key)
	}
	if !w.TagsKnown {
		tags = append(tags, "(others unknown)")
	}
	return row{look, []string{w.Name, project, w.Sharing, owned, strings.Join(tags, " ")}}
}

// Impact is the command that lists what depends on a workspace.
type Impact struct {
	Workspace string `arg:"" complete:"workspace" help:"A workspace's name or id."`
	Output    string `env:"WEIR_OUTPUT" placeholder:"NAME" help:"Start from the workspaces that use this output, or may."`
	Source    `embed:""`
}

// Help is shown by --help.
func (*Impact) Help() string {
	return examples("Depth 1 depends on it directly. Depth is no order to run them in: weir order gives that.", "weir impact net-prod", "weir impact net-prod --output vpc_id")
}

// Run prints the table.
func (i *Impact) Run(ctx context.Context, console Console) error {
	return i.ask(ctx, console, func(s *session) (any, error) {
		list, err := s.api.ListImpactAll(ctx, s.org, i.Workspace, &client.ListImpactParams{Output: i.Output})
		if err != nil {
			return nil, err
		}
		subject := i.Workspace
		if i.Output != "" {
			subject = i.Output + " of " + subject
		}
		table(s.out, "WORKSPACE\tDEPTH\tVIA\tPATH", "Nothing was seen to depend on "+subject+".", list.Items, func(d client.Impacted) row {
			var path []string
			for _, ref := range d.Path {
				path = append(path, ref.Name)
			}
			return row{plain, []string{d.Workspace.Name, strconv.Itoa(d.Depth), d.Via, strings.Join(path, " -> ")}}
		})
		if len(list.Items) > 1 {
			command := "weir order --from " + i.Workspace
			if i.Output != "" {
				command += " --output " + i.Output
			}
			s.out.notes("Depth is not a safe order to run them in. For that, use: " + command)
		}
		s.out.notes(list.Notes...)
		return list, nil
	})
}
