package layout

import (
	"cmp"
	"slices"
)

const sweeps = 4

// untangle orders each layer for few crossings, by sorting it on where its neighbours are.
// Sorting is stable, so vertices with the same neighbours stay in their groups.
func untangle(layers [][]*vertex) {
	for _, layer := range layers {
		setRanks(layer)
	}
	for range sweeps {
		for _, layer := range slices.Backward(layers) {
			sortByNeighbours(layer, func(v *vertex) []*vertex { return v.out })
		}
		for _, layer := range layers {
			sortByNeighbours(layer, func(v *vertex) []*vertex { return v.in })
		}
	}
	for range sweeps {
		for _, layer := range layers {
			transpose(layer)
		}
	}
}

func setRanks(layer []*vertex) {
	for i, v := range layer {
		v.rank = (float64(i) + 0.5) / float64(len(layer))
	}
}

// sortByNeighbours leaves in its place a vertex that has none on that side.
func sortByNeighbours(layer []*vertex, neighbours func(*vertex) []*vertex) {
	movable := make([]*vertex, 0, len(layer))
	for _, v := range layer {
		if others := neighbours(v); len(others) > 0 {
			sum := 0.0
			for _, other := range others {
				sum += other.rank
			}
			v.rank, movable = sum/float64(len(others)), append(movable, v)
		}
	}
	slices.SortStableFunc(movable, func(a, b *vertex) int { return cmp.Compare(a.rank, b.rank) })
	for i, v := range layer {
		if len(neighbours(v)) > 0 {
			layer[i], movable = movable[0], movable[1:]
		}
	}
	setRanks(layer)
}

// transpose swaps neighbours in a layer where that removes crossings. Sorting looks at one side at a time; this, at both.
func transpose(layer []*vertex) {
	for i := 1; i < len(layer); i++ {
		upper, lower := layer[i-1], layer[i]
		if swapGain(upper.in, lower.in)+swapGain(upper.out, lower.out) > 0 {
			layer[i-1], layer[i] = lower, upper
			upper.rank, lower.rank = lower.rank, upper.rank
		}
	}
}

// swapGain estimates how many fewer crossings there are once the vertices with these neighbours change places.
func swapGain(ofUpper, ofLower []*vertex) int {
	// Comparing two hubs is slow, and their edges cross whichever is on top.
	const maxPairs = 400
	if len(ofUpper)*len(ofLower) > maxPairs {
		return 0
	}
	gain := 0
	for _, a := range ofUpper {
		for _, b := range ofLower {
			gain += cmp.Compare(a.rank, b.rank)
		}
	}
	return gain
}
