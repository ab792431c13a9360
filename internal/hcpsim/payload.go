package hcpsim

import (
	"context"
	"slices"
	"strings"
	"time"
)

const runMessage = "Queued by the simulator"

// Notify sends a version 2 notification, such as "assessment:drifted", and returns once the receivers have answered.
func (s *Server) Notify(ref, trigger string) []Delivery {
	if eventMessage(trigger) == "" {
		panic("hcpsim: " + trigger + " is not an assessment or workspace trigger")
	}
	return s.announce(context.Background(), func() []message {
		w := s.must(ref)
		return each(w.subscribers(trigger), func(n *notification) message {
			return message{to: n.Notification, body: encode(s.eventPayload(n.ID, w, trigger))}
		})
	})
}

func (w *workspace) subscribers(trigger string) []*notification {
	if w.executionMode == "local" {
		return nil
	}
	return keep(slices.Concat(w.notifications, w.project.notifications), func(n *notification) bool {
		return n.Enabled && n.Destination == "generic" && slices.Contains(n.Triggers, trigger)
	})
}

func (s *Server) link(path string) string {
	if address := s.address.Load(); address != nil {
		return address.String() + path
	}
	return "https://hcpsim.invalid" + path
}

// runPayload is a version 1 payload with every field about the run null.
func runPayload(configID, trigger, text string) (payload, event object) {
	event = object{"message": text, "trigger": trigger, "run_status": nil, "run_updated_at": nil, "run_updated_by": nil}
	return object{
		"payload_version": 1, "notification_configuration_id": configID, "notifications": []object{event},
		"run_url": nil, "run_id": nil, "run_message": nil, "run_created_at": nil, "run_created_by": nil,
		"workspace_id": nil, "workspace_name": nil, "organization_name": nil,
	}, event
}

func verificationMessage(to Notification) message {
	payload, _ := runPayload(to.ID, "verification", "Verification of "+to.Name)
	return message{to: to, body: encode(payload)}
}

func (s *Server) runMessages(w *workspace) []message {
	trigger, text := runEvent(w.run.status)
	return each(w.subscribers(trigger), func(n *notification) message {
		p, event := runPayload(n.ID, trigger, text)
		event["run_status"], event["run_updated_at"] = w.run.status, timestamp(time.Now())
		p["run_id"], p["run_url"] = w.run.id, s.link("/app/"+w.org.name+"/"+w.name+"/runs/"+w.run.id)
		p["run_message"], p["run_created_at"], p["run_created_by"] = w.run.message(), timestamp(w.run.createdAt), w.run.author
		p["workspace_id"], p["workspace_name"], p["organization_name"] = w.id, w.name, w.org.name
		return message{to: n.Notification, body: encode(p)}
	})
}

// eventMessage is empty for a trigger that has no version 2 payload.
func eventMessage(trigger string) string {
	switch trigger {
	case "assessment:drifted":
		return "Drift Detected"
	case "assessment:check_failure":
		return "Check Failed"
	case "assessment:failed":
		return "Health Assessment Errored"
	case "workspace:auto_destroy_reminder":
		return "Auto Destroy Reminder"
	case "workspace:auto_destroy_run_results":
		return "Auto Destroy Results"
	}
	return ""
}

func (s *Server) eventPayload(configID string, w *workspace, trigger string) object {
	scope, _, _ := strings.Cut(trigger, ":")
	details := object{
		"workspace_id": w.id, "new_assessment_result": s.assessment(trigger), "prior_assessment_result": s.assessment(""),
	}
	if scope == "workspace" {
		details = autoDestroy(w, trigger)
	}
	details["workspace_name"], details["organization_name"] = w.name, w.org.name
	return object{
		"payload_version": "2", "notification_configuration_id": configID,
		"notification_configuration_url": s.link(apiPrefix + "/notification-configurations/" + configID),
		"trigger_scope":                  scope, "message": eventMessage(trigger), "details": details,
		// The results trigger is delivered under another name than it is subscribed to.
		"trigger": strings.Replace(trigger, "run_results", "results", 1),
	}
}

func (s *Server) assessment(trigger string) object {
	id := s.newID("asmtres")
	result := object{
		"id": id, "url": s.link(apiPrefix + "/assessment-results/" + id), "created_at": timestamp(time.Now()),
		"succeeded": trigger != "assessment:failed", "drifted": false, "all_checks_succeeded": true,
		"resources_drifted": 0, "resources_undrifted": 1,
		"checks_passed": 1, "checks_failed": 0, "checks_errored": 0, "checks_unknown": 0,
	}
	switch trigger {
	case "assessment:drifted":
		result["drifted"], result["resources_drifted"], result["resources_undrifted"] = true, 1, 0
	case "assessment:check_failure":
		result["all_checks_succeeded"], result["checks_failed"], result["checks_passed"] = false, 1, 0
	}
	return result
}

// autoDestroy details name the workspace but do not give its id.
func autoDestroy(w *workspace, trigger string) object {
	details := object{
		"trigger_type": "reminder", "auto_destroy_at": timestamp(time.Now().Add(12 * time.Hour)),
		"run_created_at": nil, "run_status": nil, "run_external_id": nil, "run_create_error_message": nil,
	}
	if strings.HasSuffix(trigger, "results") {
		details["trigger_type"], details["auto_destroy_at"], details["run_created_at"] = "results", nil, timestamp(time.Now())
		details["run_status"], details["run_external_id"] = orNull(w.run.status), orNull(w.run.id)
	}
	return details
}
