package ui

import (
	"net/http"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/rights"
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
func (f *Frame) enter(who rights.Principal, view *organization.View) {
	org := view.Org
	f.Status.ReadsOff, f.Status.TeamsOn = !view.SeesReads(), view.People.On
	f.Org, f.Revision = org.Name, org.Revision
	f.MaySync, f.MayAdmin = who.CanEditAny(org.Name), who.CanAdmin(org.Name)
	f.Status.CodeOn = org.ReadCode
	f.Status.StateOff, f.Status.TriggersOff, f.Status.Hidden = !org.ReadState, !org.ReadTriggers, org.Listed && !org.FullyVisible
	switch {
	case f.MayAdmin:
		f.Role = string(rights.Admin)
	case f.MaySync:
		f.Role, f.Scopes = string(rights.Editor), who.Scopes(org.Name)
	default:
		f.Role = string(rights.Viewer)
	}
}

// enterLastOrg enters the organization that js/shell.js remembers, or else the first.
func (s *Site) enterLastOrg(p *Page) error {
	orgs, err := s.Catalog.Organizations(p.Ctx, p.Who)
	if err != nil || len(orgs) == 0 {
		return err
	}
	name := orgs[0].Name
	if last, err := p.R.Cookie("weir_org"); err == nil && slices.ContainsFunc(orgs, func(o mirror.Organization) bool { return o.Name == last.Value }) {
		name = last.Value
	}
	// An organization that does not open must not keep an admin from the tokens.
	if view, err := s.Catalog.Open(p.Ctx, p.Who, name); err == nil {
		p.enter(p.Who, view)
	}
	return nil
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
	p.Inbox, err = s.Changes.InboxSize(p.Ctx, p.Who, p.Org)
	return err
}

func (s *SyncStatus) update(org mirror.Organization) {
	s.Running, s.Done, s.Total = org.Sync.State == mirror.SyncRunning, org.Sync.Done, org.Sync.Total
	s.Error, s.Unconfirmed, s.Notes = org.Sync.Error, org.Sync.NeedsConfirmation, org.Sync.Notes
	s.ListedAt, s.CompletedAt = org.ListedAt, org.Sync.CompletedAt
}
