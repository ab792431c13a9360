// Package web is the dashboard. It joins the screens, each a package that imports no other, over what they share in ui.
//
// A handler gets a ui.Page, which knows who is asking and holds the organization's graph, and renders a template that
// wraps itself in ui.Shell. Every view is an address, and the server renders all of it; the browser's modules only
// draw the graph, complete what is typed, and fetch regions marked data-live again when their topic is announced.
package web
