package web

import (
	"fmt"
	"net/http"
	"time"

	"github.com/weir/weir/web/ui"
)

const (
	// liveBeat keeps proxies from closing a quiet stream, and bounds how long one outlasts its credentials.
	liveBeat = 15 * time.Second
	// livePatience is how long a browser may take to accept one event.
	livePatience = 30 * time.Second
)

// streamLive announces as server-sent events which topics have changed. It sends no facts: the page fetches those.
func (s *server) streamLive(p *ui.Page) error {
	topics, err := s.Watcher.Watch(p.Ctx, p.Who, p.Org)
	if err != nil {
		return err
	}
	// Read after the watch began, so that no change falls between the two.
	latest, err := s.Catalog.OpenLatest(p.Ctx, p.Who, p.Org)
	if err != nil {
		return err
	}
	p.W.Header().Set("Content-Type", "text/event-stream")
	p.W.Header().Set("X-Accel-Buffering", "no")
	beat := time.NewTicker(liveBeat)
	defer beat.Stop()

	for event := fmt.Sprintf("event: hello\ndata: %d\n\n", latest.Org.Revision); sendEvent(p.W, event); {
		select {
		case topic, open := <-topics:
			if !open {
				return nil
			}
			event = fmt.Sprintf("event: %s\ndata: changed\n\n", topic)
		case <-beat.C:
			event = ": beat\n\n"
		}
		if !s.mayStillView(p) {
			break
		}
	}
	return nil
}

func (s *server) mayStillView(p *ui.Page) bool {
	who, err := s.Auth.Reidentify(p.R)
	return err == nil && who.CanView(p.Org)
}

// sendEvent reports whether the browser is still there.
func sendEvent(w http.ResponseWriter, event string) bool {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(livePatience)) // It fails only on writers that have no connection.
	_, err := fmt.Fprint(w, event)
	return err == nil && control.Flush() == nil
}
