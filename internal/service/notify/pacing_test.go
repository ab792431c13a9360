package notify_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestRetryAfterHoldsBackTheWholeQueueWhichThenGoesOutGathered(t *testing.T) {
	t.Parallel()
	const proposals = 25
	var refused atomic.Int32
	chat := newChat(t)
	chat.refuse.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		refused.Add(1)
		w.Header().Set("Retry-After", "1800")
		w.WriteHeader(http.StatusTooManyRequests)
	})))
	o := options(t, chat.url)
	for i := range proposals {
		o.Sim.Add(hcpsim.Workspace{Name: fmt.Sprint("job-", i)})
	}
	w := apptest.Start(t, o)
	db, err := pgx.Connect(t.Context(), w.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())

	ids := []string{propose(w, "job-0", "Subnets.")}
	apptest.Eventually(t, "the notice is put off for as long as was asked", func() bool {
		var postponed bool
		return db.QueryRow(t.Context(), `SELECT due_at > now() + interval '20 minutes' FROM notices`).Scan(&postponed) == nil && postponed
	})
	for i := 1; i < proposals; i++ {
		ids = append(ids, propose(w, fmt.Sprint("job-", i), "Subnets."))
	}
	chat.refuse.Store(nil)
	if _, err := db.Exec(t.Context(), `UPDATE notices SET due_at = now()`); err != nil {
		t.Fatal(err)
	}

	first, second := chat.next(), chat.next()
	says(t, first, ids[:20]...)
	says(t, second, ids[20:]...)
	if told := strings.Count(first+second, "proposes a change"); told != proposals || refused.Load() != 1 {
		t.Errorf("%d proposals were told, after %d refused posts", told, refused.Load())
	}
}
