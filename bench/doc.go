// Package bench measures the real binary against the simulator and the built-in Postgres. Run it with make bench.
package bench
