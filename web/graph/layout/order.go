package layout

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	sweeps = 4
	// effort is the number of vertices, summed over all attempts, that untangle may sort.
	effort      = 2400
	maxAttempts = 24
)

// untangle orders each layer for few crossings. Sorting finds only the best order near the one that it starts from,
// so a small drawing gets several starts. The first is by group and name, and a later one must be better to win.
func untangle(layers [][]*vertex) {
	attempts := min(max(effort/len(slices.Concat(layers...)), 1), maxAttempts)
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // The same view must give the same drawing.
	best, fewest := make([][]*vertex, len(layers)), math.MaxInt
	for attempt := 0; attempt < attempts && fewest > 0; attempt++ {
		for _, layer := range layers {
			if attempt > 0 {
				random.Shuffle(len(layer), func(i, j int) { layer[i], layer[j] = layer[j], layer[i] })
			}
			setRanks(layer)
		}
		sweep(layers)
		if n := crossings(layers); n < fewest {
			fewest = n
			for i, layer := range layers {
				best[i] = slices.Clone(layer)
			}
		}
	}
	copy(layers, best)
	for _, layer := range layers {
		sortTwins(layer)
	}
}

func sweep(layers [][]*vertex) {
	for range sweeps {
		for _, layer := range slices.Backward(layers) {
			sortByNeighbours(layer, func(v *vertex) []*vertex { return v.out })
		}
		for _, layer := range layers {
			sortByNeighbours(layer, func(v *vertex) []*vertex { return v.in })
		}
	}
	for range sweeps {
		for _, layer := range slices.Backward(layers) {
			sift(layer)
		}
	}
}

func setRanks(layer []*vertex) {
	for i, v := range layer {
		v.rank = i
	}
}

// sortByNeighbours leaves in its place a vertex that has none on that side.
func sortByNeighbours(layer []*vertex, neighbours func(*vertex) []*vertex) {
	type pulled struct {
		vertex *vertex
		to     float64
	}
	movable := make([]pulled, 0, len(layer))
	for _, v := range layer {
		if others := neighbours(v); len(others) > 0 {
			sum := 0
			for _, other := range others {
				sum += other.rank
			}
			movable = append(movable, pulled{v, float64(sum) / float64(len(others))})
		}
	}
	slices.SortStableFunc(movable, func(a, b pulled) int { return cmp.Compare(a.to, b.to) })
	for i, v := range layer {
		if len(neighbours(v)) > 0 {
			layer[i], movable = movable[0].vertex, movable[1:]
		}
	}
	setRanks(layer)
}

// sift moves each vertex to the place nearby where it has the fewest crossings. Sorting looks at one side at a time; this, at both.
func sift(layer []*vertex) {
	const reach = 16
	for _, v := range slices.Clone(layer) {
		from := slices.Index(layer, v)
		best, most := from, 0
		for _, step := range []int{-1, 1} {
			gain := 0
			for i := from + step; i >= max(0, from-reach) && i < min(len(layer), from+reach); i += step {
				gain += step * (swapGain(v.in, layer[i].in) + swapGain(v.out, layer[i].out))
				if gain > most {
					best, most = i, gain
				}
			}
		}
		if best != from {
			layer = slices.Insert(slices.Delete(layer, from, from+1), best, v)
		}
	}
	setRanks(layer)
}

// swapGain is how many fewer crossings there are once the vertices with these neighbours change places.
func swapGain(ofUpper, ofLower []*vertex) int {
	gain := 0
	for _, a := range ofUpper {
		for _, b := range ofLower {
			gain += cmp.Compare(a.rank, b.rank)
		}
	}
	return gain
}

func crossings(layers [][]*vertex) int {
	n := 0
	for i, layer := range layers[:len(layers)-1] {
		// arrived counts the edges so far that end at each rank.
		arrived := make([]int, len(layers[i+1]))
		for _, v := range layer {
			for _, to := range v.out {
				for _, below := range arrived[to.rank+1:] {
					n += below
				}
			}
			for _, to := range v.out {
				arrived[to.rank]++
			}
		}
	}
	return n
}

// sortTwins puts boxes with the same neighbours back in the order of group and name, which changes no crossing.
func sortTwins(layer []*vertex) {
	for i, a := range layer {
		for j := i + 1; j < len(layer) && !a.lane; j++ {
			if b := layer[j]; !b.lane && b.index < layer[i].index && slices.Equal(a.in, b.in) && slices.Equal(a.out, b.out) {
				layer[i], layer[j] = b, layer[i]
			}
		}
	}
}
