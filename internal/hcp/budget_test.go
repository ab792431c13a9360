package hcp_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
)

var limited = hcpsim.Options{RateLimit: 30, Latency: 50 * time.Millisecond}

// load keeps eight calls of one priority in flight for a while, and returns how many succeeded a second.
func load(t *testing.T, c *hcp.Client, p hcp.Priority, lasts time.Duration) float64 {
	t.Helper()
	ctx, cancel := context.WithTimeout(hcp.WithPriority(t.Context(), p), lasts)
	defer cancel()
	var done atomic.Int64
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for ctx.Err() == nil {
				if err := ask(ctx, c); err == nil {
					done.Add(1)
				} else if ctx.Err() == nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	return float64(done.Load()) / lasts.Seconds()
}

func between(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s is %.2f, want %.2f to %.2f", what, got, low, high)
	}
}

func TestTheBudgetSpendsNinetyPercentAndIsNeverRefused(t *testing.T) {
	for _, window := range []hcpsim.Window{hcpsim.SlidingWindow, hcpsim.FixedWindow, hcpsim.TokenBucket} {
		options := limited
		options.Window = window
		simulated(t, options, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
			between(t, "the rate", load(t, c, hcp.Background, 10*time.Second), 26.7, 27.2)
			time.Sleep(time.Minute)
			between(t, "the rate after a rest", load(t, c, hcp.Interactive, 2*time.Second), 26, 28)
			equal(t, "refusals", sim.RateLimited(), 0)
		})
	}
}

// go-tfe's own limiter fails every call under a limit of 1 to 3, and would hold the others to two thirds.
func TestTheBudgetFollowsTheAdvertisedLimit(t *testing.T) {
	for _, limit := range []int{1, 2, 3, 10, 100} {
		simulated(t, hcpsim.Options{RateLimit: limit}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
			succeed(t, ask(t.Context(), c))
			lasts := 200 * time.Second / time.Duration(limit)
			between(t, fmt.Sprint("the share of ", limit), load(t, c, hcp.Background, lasts)/float64(limit), 0.85, 0.92)
			equal(t, "refusals", sim.RateLimited(), 0)
		})
	}
}

func TestNoLimitMeansNoWaiting(t *testing.T) {
	simulated(t, hcpsim.Options{}, func(t *testing.T, _ *hcpsim.Server, c *hcp.Client) {
		began := time.Now()
		for range 100 {
			succeed(t, ask(t.Context(), c))
		}
		between(t, "seconds for 100 calls", time.Since(began).Seconds(), 0, 0.05)
	})
}

func TestRateShare(t *testing.T) {
	for _, share := range []float64{0.2, 1} {
		synctest.Test(t, func(t *testing.T) {
			sim := hcpsim.New(limited)
			sim.AddOrganization("acme")
			c := piped(t, sim, hcp.Config{RateShare: share})
			between(t, "the share", load(t, c, hcp.Background, 10*time.Second)/30, share-0.02, share+0.01)
		})
	}
}

func TestRoutineReadsStayUnderAThirdAndLeaveTheRestToOthers(t *testing.T) {
	simulated(t, limited, func(t *testing.T, _ *hcpsim.Server, c *hcp.Client) {
		between(t, "routine alone", load(t, c, hcp.Routine, 10*time.Second), 9.5, 10)
		var routine float64
		var wg sync.WaitGroup
		wg.Go(func() { routine = load(t, c, hcp.Routine, 10*time.Second) })
		background := load(t, c, hcp.Background, 10*time.Second)
		wg.Wait()
		between(t, "routine among others", routine, 8, 10)
		between(t, "both", routine+background, 26.5, 27.2)
	})
}

func TestPeopleGoFirstThenWebhooksThenBackgroundReads(t *testing.T) {
	simulated(t, limited, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
		sim.Fail(hcpsim.Everything, 1, hcpsim.TooManyRequests("1"))
		var wg sync.WaitGroup
		call := func(p hcp.Priority, name string) {
			wg.Go(func() { _, _ = c.Organization(hcp.WithPriority(t.Context(), p), name) })
			time.Sleep(60 * time.Millisecond)
		}
		// The 429 holds everyone for a second, while the others queue up.
		call(hcp.Background, "refused")
		call(hcp.Routine, "routine")
		call(hcp.Background, "background")
		call(hcp.Webhook, "webhook-1")
		call(hcp.Interactive, "person-1")
		call(hcp.Webhook, "webhook-2")
		call(hcp.Interactive, "person-2")
		wg.Wait()
		var order []string
		for _, r := range sim.Requests(hcpsim.Everything)[1:] {
			order = append(order, r.Path[len("/organizations/"):])
		}
		equal(t, "order", order, []string{"person-1", "person-2", "webhook-1", "webhook-2", "refused", "routine", "background"})
	})
}

func TestAPersonWaitsOneTurnHoweverLongTheQueue(t *testing.T) {
	simulated(t, limited, func(t *testing.T, _ *hcpsim.Server, c *hcp.Client) {
		ctx, cancel := context.WithCancel(t.Context())
		var wg sync.WaitGroup
		for range 500 {
			wg.Go(func() { _ = ask(ctx, c) })
		}
		time.Sleep(time.Second)
		began := time.Now()
		succeed(t, ask(hcp.WithPriority(ctx, hcp.Interactive), c))
		between(t, "seconds for a person's call", time.Since(began).Seconds(), 0.05, 0.05+1.0/27)

		cancel()
		wg.Wait()
		began = time.Now()
		succeed(t, ask(t.Context(), c))
		between(t, "seconds once the queue has given up", time.Since(began).Seconds(), 0.05, 0.05+1.0/27)
	})
}

func TestA429SlowsTheBudgetWhichThenRecovers(t *testing.T) {
	simulated(t, limited, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
		sim.Fail(hcpsim.Everything, 1, hcpsim.TooManyRequests("0.1"))
		between(t, "the rate after a 429", load(t, c, hcp.Background, 2*time.Second), 17, 21)
		load(t, c, hcp.Background, 5*time.Second)
		between(t, "the rate later", load(t, c, hcp.Background, 5*time.Second), 26.5, 27.2)
	})
}

func TestTwoClientsOfOneUserShareTheLimitWithoutFailing(t *testing.T) {
	simulated(t, limited, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
		other := piped(t, sim, hcp.Config{})
		var theirs float64
		var wg sync.WaitGroup
		wg.Go(func() { theirs = load(t, other, hcp.Background, 30*time.Second) })
		ours := load(t, c, hcp.Background, 30*time.Second)
		wg.Wait()
		between(t, "the rate of both", ours+theirs, 22, 30)
		between(t, "the part refused", float64(sim.RateLimited())/float64(sim.Count(hcpsim.Everything)), 0.001, 0.1)
	})
}

func TestTheLimitOfOneEndpointHoldsOnlyItsCaller(t *testing.T) {
	simulated(t, limited, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
		sim.Fail(hcpsim.ListTriggers, 1, hcpsim.TooManyRequests("40"))
		_, err := c.Triggers(t.Context(), sim.ID("app"))
		equal(t, "status", hcp.Status(err), http.StatusTooManyRequests)
		equal(t, "retry after", hcp.RetryAfter(err), 40*time.Second)
		between(t, "the rate of others", load(t, c, hcp.Background, 2*time.Second), 26, 28)
	})
}

// Left to go-tfe, a reset that is no number exits the process, and an epoch time sleeps for decades.
func TestNoHeaderExitsOrStalls(t *testing.T) {
	values := []string{"", "soon", "0", "1", "3", "0.0001", "-5", "NaN", "+Inf", "1e308", "119", "1798194755", "30, 30", "Fri, 31 Dec 2100 23:59:59 GMT"}
	for _, header := range []string{"X-RateLimit-Limit", "X-RateLimit-Reset", "X-RateLimit-Remaining", "Retry-After"} {
		for _, value := range values {
			for _, status := range []int{http.StatusOK, http.StatusTooManyRequests, http.StatusServiceUnavailable} {
				synctest.Test(t, func(t *testing.T) {
					var answered atomic.Int64
					c := piped(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
						if answered.Add(1) <= 2 {
							w.Header().Set(header, value)
							w.WriteHeader(status)
						}
						fmt.Fprint(w, `{"data":{"type":"organizations","id":"acme"}}`)
					}), hcp.Config{})
					began := time.Now()
					errs := []error{ask(t.Context(), c), ask(t.Context(), c), ask(t.Context(), c)}
					lost := slices.ContainsFunc(errs, func(err error) bool { return err != nil && hcp.RetryAfter(err) == 0 })
					if took := time.Since(began); took > 7*time.Second || lost || errs[2] != nil {
						t.Errorf("%d with %s: %q took %v: %v", status, header, value, took, errs)
					}
				})
			}
		}
	}
}
