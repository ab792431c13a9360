package ui

import (
	"net/http"
	"strings"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/syncstate"
	"github.com/weir/weir/internal/domain/topology"
)

// newFrame holds what is known without asking the database.
func (s *Site) newFrame(r *http.Request, who rights.Principal) *Frame {
	f := &Frame{
		URL: r.URL, Demo: s.Options.Demo, ReadOnly: s.Changes.ReadOnly(), UpstreamURL: strings.TrimRight(s.Options.UpstreamURL, "/"),
		User: who.Name, MayManageAccess: who.CanAdmin(rights.AllOrgs),
	}
	if theme, err := r.Cookie("weir_theme"); err == nil && (theme.Value == "light" || theme.Value == "dark") {
		f.Theme = theme.Value
	}
	return f
}

// enter makes f the frame of a page of this organization.
func (f *Frame) enter(who rights.Principal, org topology.Organization) {
	f.Org, f.Revision = org.Name, org.Revision
	f.MaySync, f.MayAdmin = who.CanEditAny(org.Name), who.CanAdmin(org.Name)
	f.Status.StateOff, f.Status.TriggersOff, f.Status.Hidden = !org.ReadState, !org.ReadTriggers, org.Listed && !org.FullyVisible
	switch {
	case f.MayAdmin:
		f.Role = string(rights.Admin)
	case f.MaySync:
		f.Role = string(rights.Editor)
	default:
		f.Role = string(rights.Viewer)
	}
}

// fillFrame adds what the shell shows: the organizations, how this one's sync stands, and the proposals that wait.
func (s *Site) fillFrame(p *Page) error {
	orgs, err := s.Catalog.Organizations(p.Ctx, p.Who)
	if err != nil {
		return err
	}
	p.Orgs = make([]string, len(orgs))
	for i, org := range orgs {
		p.Orgs[i] = org.Name
		if org.Name == p.Org {
			p.Status.update(org)
		}
	}
	if !p.MaySync {
		return nil
	}
	inbox, err := s.Changes.Inbox(p.Ctx, p.Who, p.Org)
	p.Inbox = len(inbox)
	return err
}

func (s *SyncStatus) update(org syncstate.Organization) {
	s.Running, s.Done, s.Total = org.Sync.State == syncstate.SyncRunning, org.Sync.Done, org.Sync.Total
	s.Error, s.Notes = org.Sync.Error, org.Sync.Notes
	s.ListedAt, s.CompletedAt = org.ListedAt, org.Sync.CompletedAt
}
