package layout

import (
	"cmp"
	"math"
	"slices"
)

// wrap moves vertices out of layers that are too tall, if the drawing can then be shown larger.
// The sequence has producers first.
func wrap(sequence []*vertex) {
	earliest, following := make(map[*vertex]int, len(sequence)), make(map[*vertex]int, len(sequence))
	for _, v := range slices.Backward(sequence) {
		earliest[v] = v.layer
		for _, to := range v.out {
			following[v] = max(following[v], following[to]+1)
		}
	}
	// Those that the longest chains wait for get the first places, so that the drawing grows no wider than it must.
	queue := slices.Clone(sequence)
	slices.SortFunc(queue, func(a, b *vertex) int { return cmp.Or(following[b]-following[a], byIndex(a, b)) })
	fill := func(limit float64) {
		heights := map[int]float64{}
		for _, v := range queue {
			v.layer = earliest[v]
			for _, from := range v.in {
				v.layer = max(v.layer, from.layer+1)
			}
			for heights[v.layer] > 0 && heights[v.layer]+v.Height > limit {
				v.layer++
			}
			heights[v.layer] += v.Height + minRowGap
		}
	}

	size := estimate(sequence)
	best, least := math.Inf(1), span(size)
	for limit := size.Y; limit > ScreenHeight*0.6; limit *= 0.93 {
		fill(limit)
		// Wrapping makes edges longer, so it has to gain more than a little.
		if s := span(estimate(sequence)); s < least*0.96 {
			best, least = limit, s
		}
	}
	fill(best)
}

// estimate is the smallest size that vertices can have in their layers, with a lane for each producer that passes one.
func estimate(vertices []*vertex) Point {
	layers := byLayer(vertices)
	heights := make([]float64, len(layers))
	var size Point
	for i, layer := range layers {
		size.X += widest(layer)
		for _, v := range layer {
			heights[i] += v.Height + minRowGap
			last := i
			for _, to := range v.out {
				last = max(last, to.layer)
			}
			for passed := i + 1; passed < last; passed++ {
				heights[passed] += laneGap
			}
		}
	}
	size.Y = slices.Max(heights) - minRowGap
	size.X += float64(len(layers)-1) * leastColumnGap(size.Y)
	return size
}

// span is the number of screens across or down that a drawing takes, and 1 for any that fits.
func span(size Point) float64 { return max(size.X/ScreenWidth, size.Y/ScreenHeight, 1) }

func widest(vertices []*vertex) float64 {
	width := 0.0
	for _, v := range vertices {
		width = max(width, v.Width)
	}
	return width
}
