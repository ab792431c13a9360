// Package web is the dashboard: its pages and their handlers.
//
// A handler gets a page, which knows who is asking and holds the organization's graph, and renders a template that
// wraps itself in shell. Every view is an address, and the server renders all of it; the browser's modules only
// draw the graph, complete what is typed, and fetch regions marked data-live again when their topic is announced.
package web
