package hcpsim

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
)

// Sharing is a producer's mode.
type Sharing string

// The sharing modes.
const (
	Explicit  Sharing = "explicit"
	InProject Sharing = "project"
	Global    Sharing = "global"
)

func (s Sharing) checked() Sharing {
	if s != Explicit && s != InProject && s != Global {
		panic(fmt.Sprintf("hcpsim: no sharing mode %q", s))
	}
	return s
}

func (w *workspace) share(sharing Sharing, opts *Options) {
	if opts.ForgetDormant && w.sharing != Explicit && sharing == Explicit {
		w.consumers = nil
	}
	w.sharing = sharing
}

func (w *workspace) grant(consumer *workspace) {
	if i, found := slices.BinarySearchFunc(w.consumers, consumer, compareIDs); !found {
		w.consumers = slices.Insert(w.consumers, i, consumer)
	}
}

func (w *workspace) revoke(consumer *workspace) {
	if i, found := slices.BinarySearchFunc(w.consumers, consumer, compareIDs); found {
		w.consumers = slices.Delete(w.consumers, i, i+1)
	}
}

// admits reports whether the consumer's runs may read w's state.
func (w *workspace) admits(consumer *workspace, opts *Options) bool {
	switch {
	case consumer.org != w.org:
		return false
	case consumer == w || w.sharing == Global || opts.alwaysGlobal():
		return true
	case w.sharing == InProject:
		return consumer.project == w.project
	}
	_, found := slices.BinarySearchFunc(w.consumers, consumer, compareIDs)
	return found
}

func (c *call) listConsumers(w *workspace) reply {
	ignored := c.opts.IgnoreOnlyConfigured || c.opts.IgnoreOnlyConfiguredInProject && w.sharing == InProject
	list := w.consumers
	if w.sharing != Explicit && (ignored || c.query.Get("show_only_configured") != "true") {
		list = keep(w.org.sorted(byID), func(other *workspace) bool { return other != w && w.admits(other, c.opts) })
	}
	if !c.token.readsAll(w.org) {
		list = keep(list, c.token.reads)
	}
	render := func(page []*workspace) document { return c.workspaceDocument(page, includes{}) }
	switch c.opts.ConsumerPaging {
	case Unpaged:
		return jsonReply(http.StatusOK, render(list))
	case PagedSilently:
		size := min(c.positive("page[size]", defaultPageSize), maxPageSize)
		start := min(min(c.positive("page[number]", 1)-1, len(list))*size, len(list))
		return jsonReply(http.StatusOK, render(list[start:min(start+size, len(list))]))
	}
	return paged(c, list, render)
}

// editConsumers adds on POST, removes on DELETE and replaces on PATCH.
func (c *call) editConsumers(w *workspace) reply {
	replace := c.r.Method == http.MethodPatch
	if replace && !c.token.managesAll() {
		return notFound()
	}
	var items []identifier
	if refused := c.decode(&items); refused != nil {
		return *refused
	}
	if w.sharing != Explicit {
		return errorReply(cmp.Or(c.opts.BroadWriteStatus, http.StatusUnprocessableEntity),
			"Remote state consumers cannot be changed while the state is shared with the organization or project")
	}
	if len(items) == 0 && c.opts.EmptyListStatus != http.StatusNoContent {
		return errorReply(cmp.Or(c.opts.EmptyListStatus, http.StatusUnprocessableEntity), "At least one workspace is required")
	}
	consumers, refused := c.namedConsumers(w, items)
	if refused != nil && (replace || !c.opts.PartialBatches) {
		return *refused
	}
	if replace {
		w.consumers = nil
	}
	for _, consumer := range consumers {
		if c.r.Method == http.MethodDelete {
			w.revoke(consumer)
		} else {
			w.grant(consumer)
		}
	}
	w.edited(c.opts)
	return *cmp.Or(refused, new(noContent()))
}

// namedConsumers returns the workspaces that the items name, up to the first that is refused.
func (c *call) namedConsumers(w *workspace, items []identifier) (consumers []*workspace, _ *reply) {
	for _, item := range items {
		status, detail := 0, ""
		switch consumer := c.workspaces[item.ID]; {
		case item.Type != "workspaces":
			status, detail = http.StatusUnprocessableEntity, "Each item must have the type workspaces"
		case consumer == nil || !c.token.reads(consumer):
			status = cmp.Or(c.opts.UnknownConsumerStatus, http.StatusNotFound)
		case consumer.org != w.org:
			status, detail = cmp.Or(c.opts.ForeignConsumerStatus, http.StatusUnprocessableEntity), "Consumers must be in the same organization"
		case consumer == w:
			status, detail = cmp.Or(c.opts.SelfConsumerStatus, http.StatusUnprocessableEntity), "A workspace cannot be its own consumer"
		default:
			consumers = append(consumers, consumer)
			continue
		}
		if status != http.StatusNoContent {
			return consumers, refusal(status, detail)
		}
	}
	return consumers, nil
}
