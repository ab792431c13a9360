package layout

import (
	"math"
	"slices"
)

const (
	minRowGap = 10.0
	// laneGap is the distance between two lanes, and the least from a lane to a box.
	laneGap     = 8.0
	relaxations = 24
)

// block is a connected component, which moves as a whole.
type block struct {
	layers [][]*vertex
	height float64
	// column and top are where its first layer and its highest vertex go.
	column int
	top    float64
}

// position sets the heights of a block's vertices, from 0 down, so that edges run as level as its order allows.
func (b *block) position(rowGap float64) {
	stacks, room := make([][]float64, len(b.layers)), ScreenHeight
	for i, layer := range b.layers {
		stacks[i] = stack(layer, rowGap)
		room = max(room, stacks[i][len(layer)])
	}
	for i, layer := range b.layers {
		for j, v := range layer {
			v.Y = stacks[i][j] + (room-stacks[i][len(layer)])/2
		}
	}
	for round := range relaxations {
		// Early rounds find the rough shape. Later ones pull hardest on edges that are nearly level, and so make them level.
		slack := max(64*math.Pow(0.7, float64(round)), 0.1)
		for i, layer := range b.layers {
			relax(layer, stacks[i], room, slack)
		}
		for i, layer := range slices.Backward(b.layers) {
			relax(layer, stacks[i], room, slack)
		}
	}
	all, top := slices.Concat(b.layers...), math.Inf(1)
	for _, v := range all {
		top = min(top, v.Y-v.Height/2)
	}
	b.height = 0
	for _, v := range all {
		v.Y -= top
		b.height = max(b.height, v.Y+v.Height/2)
	}
}

// stack gives the centres of a layer's vertices when packed from 0 down, and then their whole height.
func stack(layer []*vertex, rowGap float64) []float64 {
	centres, bottom := make([]float64, 0, len(layer)+1), 0.0
	for i, v := range layer {
		switch {
		case i == 0:
		case v.lane && layer[i-1].lane:
			bottom += laneGap
		case v.lane || layer[i-1].lane:
			bottom += max(laneGap, rowGap*0.7)
		default:
			bottom += rowGap
		}
		centres, bottom = append(centres, bottom+v.Height/2), bottom+v.Height
	}
	return append(centres, bottom)
}

// relax moves a layer's vertices as near to their neighbours as their order and the room allow.
// Those that would collide move as one run (isotonic regression by pooling adjacent violators).
func relax(layer []*vertex, centres []float64, room, slack float64) {
	type run struct {
		first       int
		sum, weight float64
	}
	runs := make([]run, 0, len(layer))
	for i, v := range layer {
		sum, weight := v.pull(slack)
		next := run{i, sum - weight*centres[i], weight}
		for len(runs) > 0 {
			last := runs[len(runs)-1]
			if last.sum/last.weight <= next.sum/next.weight {
				break
			}
			next, runs = run{last.first, last.sum + next.sum, last.weight + next.weight}, runs[:len(runs)-1]
		}
		runs = append(runs, next)
	}
	end := len(layer)
	for _, r := range slices.Backward(runs) {
		shift := min(max(r.sum/r.weight, 0), room-centres[len(layer)])
		for i := r.first; i < end; i++ {
			layer[i].Y = centres[i] + shift
		}
		end = r.first
	}
}

// pull is the weighted sum of the heights of v's neighbours, and the sum of the weights.
func (v *vertex) pull(slack float64) (sum, weight float64) {
	// Two edges that pull equally from both sides would leave v anywhere between them; this centres it.
	const centring = 0.002
	for _, side := range [2][]*vertex{v.in, v.out} {
		for _, other := range side {
			w := 1/max(math.Abs(other.Y-v.Y), slack) + centring
			if v.lane && other.lane {
				w *= 4
			}
			sum, weight = sum+w*other.Y, weight+w
		}
	}
	return sum, weight
}
