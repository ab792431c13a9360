// The libraries that the shell loads as classic scripts.
declare const htmx: typeof import("htmx.org").default;
declare const Idiomorph: typeof import("idiomorph").Idiomorph;
