// The library that the shell loads as a classic script.
declare const Idiomorph: typeof import("idiomorph").Idiomorph;
