package verdict

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// marked is the part of a group that is shown at one line of the code under check. at is zero where there is no such line.
type marked struct {
	Group
	at Position
}

func (g Group) byMark(d Display) (marks []marked) {
	index := map[Position]int{}
	for _, p := range g {
		at := d.mark(&p)
		i, seen := index[at]
		if !seen {
			i, index[at], marks = len(marks), len(marks), append(marks, marked{at: at})
		}
		marks[i].Group = append(marks[i].Group, p)
	}
	return marks
}

// result is one entry of a report that a code host reads.
type result struct {
	*Problem
	text string
	// file is the repository's root for a problem that no line of it is to blame for, as the hosts want a place for each.
	file string
	line int
	// fingerprint is unique in a report, and stays the same when lines move.
	fingerprint string
}

func results(groups []Group, d Display) (all []result) {
	repeats := map[string]int{}
	for _, group := range groups {
		for _, m := range group.byMark(d) {
			r := result{Problem: &m.Group[0], text: strings.Join(m.Lines(d), "\n"), file: m.at.File, line: m.at.Line}
			if r.file == "" {
				r.file, r.line = ".", 1
			}
			identity := strings.Join([]string{string(r.Code), r.file, r.Output, r.subject()}, "\n")
			sum := sha256.Sum256(fmt.Append(nil, identity, "\n", repeats[identity]))
			repeats[identity]++
			r.fingerprint = hex.EncodeToString(sum[:16])
			all = append(all, r)
		}
	}
	return all
}
