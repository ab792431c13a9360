package tfstate

// ParserVersion rises whenever Parse finds more in the same state, so that stored states are inspected again.
const ParserVersion = 2
