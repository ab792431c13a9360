package hcpsim_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-tfe"
	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/hcpsim"
)

// receiver answers 200 to what is signed with "secret", and 401 to the rest. It passes each payload on.
func receiver(t *testing.T) (url string, payloads chan gjson.Result) {
	payloads = make(chan gjson.Result, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("X-TFE-Notification-Signature") != hcpsim.Sign("secret", body) {
			w.WriteHeader(http.StatusUnauthorized)
		}
		select {
		case payloads <- gjson.ParseBytes(body):
		default:
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, payloads
}

func webhook(url, secret string, enabled bool) tfe.NotificationConfigurationCreateOptions {
	return tfe.NotificationConfigurationCreateOptions{
		Name: new("hook"), DestinationType: new(tfe.NotificationDestinationTypeGeneric), URL: &url, Token: &secret, Enabled: &enabled,
		Triggers: []tfe.NotificationTriggerType{tfe.NotificationTriggerCompleted, tfe.NotificationTriggerAssessmentDrifted},
	}
}

// The second test case of RFC 4231.
func TestSignIsHexHMACSHA512(t *testing.T) {
	equal(t, "signature", hcpsim.Sign("Jefe", []byte("what do ya want for nothing?")),
		"164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea2505549758bf75c05a994a6d034f65f8f0e6fdcaeab1a34d4a6b4b636e070a38bce737")
}

func TestAWebhookIsVerifiedBeforeItIsSaved(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	url, payloads := receiver(t)
	ctx, net := t.Context(), sim.ID("net")
	failsWith(t, errorOf(c.NotificationConfigurations.Create(ctx, net, webhook(url, "wrong", true))), "Verification failed")
	equal(t, "saved", len(sim.Notifications("net")), 0)
	equal(t, "verification", (<-payloads).Get("[payload_version,workspace_id,notifications.0.trigger]").Raw, `[1,null,"verification"]`)

	created := must(c.NotificationConfigurations.Create(ctx, net, webhook(url, "secret", true)))
	equal(t, "the secret read back", must(c.NotificationConfigurations.Read(ctx, created.ID)).Token, "")
	var statuses []int
	for range 11 {
		statuses = append(statuses, send(sim, sim.Token, "POST /notification-configurations/"+created.ID+"/actions/verify", "").status)
	}
	equal(t, "the tenth and eleventh verification", statuses[9:], []int{http.StatusOK, http.StatusTooManyRequests})

	for range 19 {
		must(c.NotificationConfigurations.Create(ctx, net, webhook(url, "", false)))
	}
	failsWith(t, errorOf(c.NotificationConfigurations.Create(ctx, net, webhook(url, "", false))), "maximum number")
}

func TestAProjectsWebhookCoversItsWorkspaces(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{ProjectNotificationCap: 1})
	url, payloads := receiver(t)
	project, options := sim.ProjectID("Default Project"), webhook(url, "secret", true)
	options.SubscribableChoice = &tfe.NotificationConfigurationSubscribableChoice{Project: &tfe.Project{ID: project}}
	must(c.NotificationConfigurations.Create(t.Context(), project, options))
	<-payloads
	failsWith(t, errorOf(c.NotificationConfigurations.Create(t.Context(), project, options)), "maximum number")

	equal(t, "a trigger that is not subscribed to", len(sim.AdvanceRun("app", "planning")), 0)
	equal(t, "delivered", sim.FinishRun("app")[0].Succeeded(), true)
	equal(t, "a run", (<-payloads).Get("[workspace_id,notifications.0.run_status]").Raw, `["`+sim.ID("app")+`","applied"]`)
	sim.Notify("net", "assessment:drifted")
	equal(t, "drift", (<-payloads).Get("[payload_version,details.workspace_name,details.new_assessment_result.drifted]").Raw, `["2","net",true]`)
	sim.SetExecutionMode("app", "local")
	equal(t, "under local execution", len(sim.FinishRun("app")), 0)

	sim.Configure(func(o *hcpsim.Options) { o.NoProjectNotifications = true })
	failsWith(t, errorOf(c.NotificationConfigurations.Create(t.Context(), project, options)), notFound)
}

func TestDeliverySwitches(t *testing.T) {
	t.Parallel()
	url, _ := receiver(t)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer silent.Close()
	for name, tc := range map[string]struct {
		options     hcpsim.Options
		url, secret string
		want        []int
	}{
		"refused":   {hcpsim.Options{}, url, "wrong", []int{401}},
		"retried":   {hcpsim.Options{DeliveryRetries: 2}, url, "wrong", []int{401, 401, 401}},
		"repeated":  {hcpsim.Options{DeliveryRetries: 2, RepeatDeliveries: true}, url, "secret", []int{200, 200}},
		"timed out": {hcpsim.Options{DeliveryTimeout: time.Millisecond}, silent.URL, "", []int{0}},
	} {
		sim, _ := start(t, tc.options)
		sim.AddNotification("net", hcpsim.Notification{URL: tc.url, Token: tc.secret, Enabled: true, Triggers: []string{"run:completed"}})
		var statuses []int
		for _, d := range sim.FinishRun("net") {
			statuses = append(statuses, d.Status)
		}
		equal(t, name, statuses, tc.want)
	}
}

func TestKeepBusyAppliesOnlyWhatCouldSucceed(t *testing.T) {
	t.Parallel()
	sim, _ := start(t, hcpsim.Options{})
	url, payloads := receiver(t)
	sim.Add(hcpsim.Workspace{Name: "allowed", State: hcpsim.Reading("net"), RunStatus: "applied"},
		hcpsim.Workspace{Name: "denied", State: hcpsim.Reading("net"), RunStatus: "applied"})
	sim.Grant("net", "allowed")
	sim.AddNotification("allowed", hcpsim.Notification{URL: url, Enabled: true, Triggers: strings.Fields("run:planning run:completed")})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go sim.KeepBusy(ctx, time.Millisecond)
	for range 10 {
		equal(t, "statuses", (<-payloads).Get("notifications.0.run_status").Str+" "+(<-payloads).Get("notifications.0.run_status").Str, "planning applied")
	}
	equal(t, "the denied one's serial", sim.StateSerial("denied"), 1)
}
