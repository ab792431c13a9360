package notify_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/notify"
	"github.com/weir/weir/internal/testkit/apptest"
)

const secretPath = "/services/very-secret"

// chat is an incoming webhook. While refuse holds a handler, that answers in its place.
type chat struct {
	t      *testing.T
	url    string
	texts  chan string
	refuse atomic.Pointer[http.HandlerFunc]
}

func newChat(t *testing.T) *chat {
	c := &chat{t: t, texts: make(chan string, 10)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refuse := c.refuse.Load(); refuse != nil {
			(*refuse)(w, r)
			return
		}
		var body struct{ Text string }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil || r.URL.Path != secretPath || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("%s %s as %s: %v", r.Method, r.URL, r.Header.Get("Content-Type"), err)
		}
		c.texts <- body.Text
	}))
	t.Cleanup(server.Close)
	c.url = server.URL + secretPath
	return c
}

func (c *chat) next() string {
	c.t.Helper()
	select {
	case text := <-c.texts:
		return text
	case <-time.After(time.Minute):
		c.t.Fatal("no notice came")
		return ""
	}
}

func options(t *testing.T, notifyURL string) apptest.Options {
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "app", "web")
	return apptest.Options{Sim: sim, Configure: func(c *app.Config) { c.NotifyURL = notifyURL }}
}

func propose(w *apptest.Weir, consumer, reason string) (id string) {
	return w.Put("~/workspaces/net/consumers/"+consumer+"?propose=true&reason="+url.QueryEscape(reason), nil).
		Want(http.StatusAccepted).JSON("id").String()
}

func waiting(w *apptest.Weir) bool {
	return !strings.Contains(string(w.Get("/metrics").Want(http.StatusOK).Body), `weir_queue_depth{queue="notices"} 0`)
}

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not say %q", text, part)
		}
	}
}

func TestAProposalAndARevertAreEachToldOnceWithALink(t *testing.T) {
	t.Parallel()
	chat := newChat(t)
	w := apptest.Start(t, options(t, chat.url))

	id := propose(w, "app", "It needs the subnets.")
	propose(w, "app", "It needs the subnets.")
	link := "/orgs/acme/changes/" + id
	says(t, chat.next(), "proposes a change to `net` in `acme`", "grant `app`", "`It needs the subnets.`", "<"+w.URL+link+"|")
	w.Get(link).Want(http.StatusOK)

	w.Post("~/changes/"+id+"/approve", nil).Want(http.StatusOK)
	w.Sim.Revoke("net", "app")
	w.Sync()
	says(t, chat.next(), "`net` in `acme` was reverted outside Weir", "<"+w.URL+link+"|")

	w.Sync()
	apptest.Eventually(t, "no notice waits", func() bool { return !waiting(w) })
	if len(chat.texts) > 0 {
		t.Errorf("told again: %s", chat.next())
	}
}

func TestAFailedRollbackIsTold(t *testing.T) {
	t.Parallel()
	chat := newChat(t)
	o := options(t, chat.url)
	o.Sim.SetSharing("net", hcpsim.Global)
	w := apptest.Start(t, o)
	step := map[string]any{"action": "set_sharing", "producer": "net", "sharing": "explicit", "consumers": []string{"app", "web"}}
	id := w.Post("~/changes", map[string]any{"steps": []any{step}, "reason": "Narrow it.", "propose": true}).JSON("id").String()
	says(t, chat.next(), "set sharing to explicit and consumers to a list of 2")

	w.Sim.After(hcpsim.UpdateWorkspace, hcpsim.Once(func() { w.Sim.Fail(hcpsim.Writes, hcpsim.Always, hcpsim.Status(http.StatusForbidden)) }))
	w.Post("~/changes/"+id+"/approve", nil)

	says(t, chat.next(), "`net` in `acme` failed and could not be rolled back", id)
}

func TestPromiseTextStaysTextInNotices(t *testing.T) {
	t.Parallel()
	chat := newChat(t)
	w := apptest.Start(t, options(t, chat.url))

	propose(w, "app", "` <!channel> @here <https://example.com|click> *a* & \u202eb\n> c")

	says(t, chat.next(), "\nReason: `' &lt;!channel&gt; @\u200bhere &lt;https://example.com|click&gt; *a* &amp; b &gt; c`\n")
}

func TestAFailedNoticeIsTriedAgainEvenAfterARestart(t *testing.T) {
	t.Parallel()
	for cause, refuse := range map[string]http.HandlerFunc{
		"it answered 500": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.URL.Path, http.StatusInternalServerError)
		},
		"it answered 302":       func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/signin", http.StatusFound) },
		"the connection failed": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			chat := newChat(t)
			chat.refuse.Store(&refuse)
			o := options(t, chat.url)
			first := apptest.Start(t, o)
			id := propose(first, "app", "Subnets.")
			apptest.Eventually(t, "the cause is logged", func() bool { return strings.Contains(first.Logs(), cause) })
			first.Stop()

			chat.refuse.Store(nil)
			o.DatabaseURL = first.DatabaseURL
			apptest.Start(t, o)

			says(t, chat.next(), id)
			if logs := first.Logs(); strings.Contains(logs, secretPath) {
				t.Errorf("the URL is in the log:\n%s", logs)
			}
		})
	}
}

func TestWithoutAURLNoticesDoNotPileUp(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, options(t, ""))
	propose(w, "web", "Subnets.")
	apptest.Eventually(t, "no notice waits", func() bool { return !waiting(w) })
}

func TestABadURLIsRefusedWithoutBeingQuoted(t *testing.T) {
	for _, bad := range []string{"chat.example.com" + secretPath, "ftp://chat.example.com" + secretPath, "https://%zz" + secretPath, "https://" + secretPath} {
		_, err := notify.New(notify.Options{URL: bad}, slog.Default())
		if err == nil || !strings.Contains(err.Error(), "WEIR_NOTIFY_URL") || strings.Contains(err.Error(), secretPath) {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}
