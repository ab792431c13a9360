package tfcode

import "sync/atomic"

// Budget is for a Loader of code that others sent, in a process that has other work to do.
type Budget struct {
	// Skim has the Loader parse a resource or data block only once it turns out to matter. Folder.Blocks then lacks
	// those that are not reads, tfe_ or weir_ blocks, and a syntax error inside one goes unseen.
	Skim bool
	// Reserve is told of memory before it is taken, and may wait until there is room.
	Reserve func(bytes int64)

	// unlimited is for the caller's own code.
	unlimited bool
	tokens    atomic.Int64
}

// Skimming makes l a Loader for a quick look at many folders of the caller's own code. Budget.Skim says what that leaves out.
func (l *Loader) Skimming() *Loader {
	return l.Within(&Budget{Skim: true, Reserve: func(int64) {}, unlimited: true})
}

// MaxTokens bounds the words and signs that a Loader with a Budget parses.
const MaxTokens = 1_000_000

const reasonTooMuch = "The file was not parsed: the workspace's code has more than 1,000,000 words and signs outside plain resources."

// The memory that a token takes while it is parsed, and that a step of evaluation may keep.
const (
	tokenBytes = 250
	stepBytes  = 100
)

func (l *Loader) reserve(bytes int) {
	if l.budget != nil {
		l.budget.Reserve(int64(bytes))
	}
}

// admit reports whether src may be parsed, once there is room for that.
func (l *Loader) admit(src []byte) bool {
	if l.budget == nil || l.budget.unlimited {
		return true
	}
	tokens, inWord := 0, false
	for _, c := range src {
		if c != ' ' && (!inWord || !isNameByte(c)) {
			tokens++
		}
		inWord = isNameByte(c)
	}
	if l.budget.tokens.Add(int64(tokens)) > MaxTokens {
		l.budget.tokens.Add(int64(-tokens))
		return false
	}
	l.reserve(len(src) + tokens*tokenBytes)
	return true
}
