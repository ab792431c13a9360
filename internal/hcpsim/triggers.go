package hcpsim

import (
	"net/http"
	"slices"
	"time"
)

const maxTriggerSources = 20

type trigger struct {
	id                 string
	producer, consumer *workspace
	createdAt          time.Time
}

func (w *workspace) triggerFrom(producer *workspace) *trigger {
	if i := slices.IndexFunc(w.inbound, func(t *trigger) bool { return t.producer == producer }); i >= 0 {
		return w.inbound[i]
	}
	return nil
}

func (s *Server) addTrigger(producer, consumer *workspace) *trigger {
	t := consumer.triggerFrom(producer)
	if t == nil {
		t = &trigger{id: s.newID("rt"), producer: producer, consumer: consumer, createdAt: time.Now()}
		s.triggers[t.id] = t
		producer.outbound, consumer.inbound = append(producer.outbound, t), append(consumer.inbound, t)
	}
	return t
}

func (s *Server) removeTrigger(t *trigger) {
	delete(s.triggers, t.id)
	same := func(other *trigger) bool { return other == t }
	t.producer.outbound = slices.DeleteFunc(t.producer.outbound, same)
	t.consumer.inbound = slices.DeleteFunc(t.consumer.inbound, same)
}

func (c *call) triggerResource(t *trigger) resource {
	attributes := object{"workspace-name": t.consumer.name, "sourceable-name": t.producer.name, "created-at": timestamp(t.createdAt)}
	if c.opts.Product == ProductOTF {
		attributes["workspace-name"], attributes["sourceable-name"] = "", ""
	}
	return resource{
		ID: t.id, Type: "run-triggers", Attributes: attributes, Links: self("/run-triggers/" + t.id),
		Relationships: object{"workspace": one("workspaces", t.consumer.id), "sourceable": one("workspaces", t.producer.id)},
	}
}

func (c *call) listTriggers(w *workspace) reply {
	switch c.query.Get("filter[run-trigger][type]") {
	case "inbound":
		return pagedEach(c, w.inbound, c.triggerResource)
	case "outbound":
		return pagedEach(c, w.outbound, c.triggerResource)
	}
	return errorReply(http.StatusBadRequest, "filter[run-trigger][type] must be inbound or outbound")
}

func (c *call) createTrigger(w *workspace) reply {
	var body struct {
		Relationships struct{ Sourceable struct{ Data identifier } }
	}
	if refused := c.decode(&body); refused != nil {
		return *refused
	}
	producer := c.workspaces[body.Relationships.Sourceable.Data.ID]
	switch {
	case producer == nil || !c.token.reads(producer):
		return notFound()
	case producer == w || producer.org != w.org:
		return invalid("The source must be another workspace in the same organization")
	case w.triggerFrom(producer) != nil:
		return invalid("The source has already been taken")
	case len(w.inbound) >= maxTriggerSources:
		return invalid("A workspace may have at most 20 source workspaces")
	}
	return jsonReply(http.StatusCreated, document{Data: c.triggerResource(c.addTrigger(producer, w))})
}

func (c *call) showTrigger() reply {
	t := c.triggers[c.r.PathValue("trigger")]
	if t == nil || !c.token.reads(t.consumer) {
		return notFound()
	}
	return show(c.triggerResource(t))
}

func (c *call) deleteTrigger() reply {
	t := c.triggers[c.r.PathValue("trigger")]
	if t == nil || !c.token.administers(t.consumer) {
		return notFound()
	}
	c.removeTrigger(t)
	return noContent()
}
