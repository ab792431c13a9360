// Package figure puts a drawing on a page: its canvas, legend and trail. The graph and the plan pages share it.
package figure
