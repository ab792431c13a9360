// Package metrics counts what this server does, for Prometheus.
package metrics

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// Metrics holds the counters of one server.
type Metrics struct {
	registry  *prometheus.Registry
	upstream  *prometheus.CounterVec
	throttled prometheus.Counter
	webhooks  *prometheus.CounterVec
	notices   *prometheus.CounterVec
	requests  *prometheus.HistogramVec
}

// New returns counters at zero.
func New(version string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help, label string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	add.NewGauge(prometheus.GaugeOpts{
		Name: "weir_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	return &Metrics{
		registry: registry,
		upstream: counter("weir_upstream_requests_total", "Requests to the upstream API, retries included, by HTTP status or none.", "status"),
		throttled: add.NewCounter(prometheus.CounterOpts{
			Name: "weir_upstream_throttled_total", Help: "Requests that the upstream API answered with 429.",
		}),
		webhooks: counter("weir_webhook_deliveries_total", "Notifications received, by what became of them.", "result"),
		notices:  counter("weir_notices_total", "Attempts to post to WEIR_NOTIFY_URL, by what became of them.", "result"),
		requests: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "weir_http_request_duration_seconds", Help: "Time to answer a request. Event streams are left out.",
			Buckets: []float64{.005, .025, .1, .25, 1, 2.5, 15},
		}, []string{"method", "route", "status"}),
	}
}

// Registry holds the counters, for whoever serves them.
func (m *Metrics) Registry() *prometheus.Registry { return m.registry }

// Upstream counts one attempt by its status, or 0 if there was no reply.
func (m *Metrics) Upstream(status int) {
	label := strconv.Itoa(status)
	switch status {
	case 0:
		label = "none"
	case http.StatusTooManyRequests:
		m.throttled.Inc()
	}
	m.upstream.WithLabelValues(label).Inc()
}

// Webhooks returns the function that counts a delivery by its result.
func (m *Metrics) Webhooks(results []string) func(string) { return byResult(m.webhooks, results) }

// Notices returns the function that counts an attempt at a notice by its result.
func (m *Metrics) Notices(results []string) func(string) { return byResult(m.notices, results) }

// byResult starts each series at zero, as Prometheus sees no increase in one that appears with its first count.
func byResult(counter *prometheus.CounterVec, results []string) func(string) {
	for _, result := range results {
		counter.WithLabelValues(result)
	}
	return func(result string) { counter.WithLabelValues(result).Inc() }
}

// Middleware times the requests of the root router. Its labels are patterns, so no caller can make them grow.
func (m *Metrics) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, reply := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		next.ServeHTTP(reply, r)
		if strings.HasPrefix(w.Header().Get("Content-Type"), "text/event-stream") {
			return
		}
		method := r.Method
		if !slices.Contains(methods, method) {
			method = "other"
		}
		route := cmp.Or(chi.RouteContext(r.Context()).RoutePattern(), "none")
		status := strconv.Itoa(cmp.Or(reply.Status(), http.StatusOK))
		m.requests.WithLabelValues(method, route, status).Observe(time.Since(start).Seconds())
	})
}
