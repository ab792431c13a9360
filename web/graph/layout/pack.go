package layout

import (
	"cmp"
	"math"
	"slices"
)

const (
	minColumnGap, maxColumnGap = 56.0, 210.0
	// bareColumnGap is enough for a drawing with no edges.
	bareColumnGap = 24.0
	// margin keeps boxes clear of the axes when centres are rounded.
	margin = 1.0
)

// leastColumnGap gives the edges of a tall drawing room to fan out.
func leastColumnGap(height float64) float64 { return max(minColumnGap, height/12) }

// sheet is the whole drawing. All blocks share its columns, so the gaps between those are free from top to bottom.
type sheet struct {
	blocks []*block
	loose  []*vertex
	rowGap float64
	widths []float64
	size   Point
}

// arrange gives every vertex its place, with as much air as the screen has room for.
func arrange(blocks []*block, loose []*vertex) {
	s, rowGaps := sheet{blocks: blocks, loose: loose}, []float64{44, 30, 22, 15, minRowGap}
	if len(blocks) == 0 {
		rowGaps = rowGaps[3:]
	}
	for _, s.rowGap = range rowGaps {
		for _, b := range blocks {
			b.position(s.rowGap)
		}
		s.pack()
		if s.size.Y <= ScreenHeight+margin {
			break
		}
	}
	s.settle()
}

// pack finds the fewest columns at which the sheet can be shown largest.
func (s *sheet) pack() {
	slices.SortStableFunc(s.blocks, func(a, b *block) int {
		return cmp.Or(len(b.layers)-len(a.layers), cmp.Compare(b.height, a.height))
	})
	fewest, most := 1, len(s.loose)
	for _, b := range s.blocks {
		fewest, most = max(fewest, len(b.layers)), most+len(b.layers)
	}
	best, least := fewest, math.Inf(1)
	for columns := fewest; columns <= most; columns++ {
		s.fill(columns)
		if span(s.size) < least {
			best, least = columns, span(s.size)
		}
		if s.size.X/ScreenWidth >= least {
			break
		}
	}
	s.fill(best)
}

// fill drops each block where it lies highest, and puts the loose vertices in rows below them.
func (s *sheet) fill(columns int) {
	s.widths = make([]float64, columns)
	floors, bottom := make([]float64, columns), 0.0
	for _, b := range s.blocks {
		b.top = math.Inf(1)
		for column := 0; column+len(b.layers) <= columns; column++ {
			if top := slices.Max(floors[column : column+len(b.layers)]); top < b.top {
				b.column, b.top = column, top
			}
		}
		for i, layer := range b.layers {
			floors[b.column+i] = b.top + b.height + 1.5*s.rowGap
			s.widths[b.column+i] = max(s.widths[b.column+i], widest(layer))
		}
		bottom = max(bottom, b.top+b.height)
	}
	top := slices.Max(floors)
	for row := range slices.Chunk(s.loose, columns) {
		for i, v := range row {
			v.layer, v.Y = i, top+v.Height/2
			s.widths[i], bottom = max(s.widths[i], v.Width), max(bottom, top+v.Height)
		}
		top = bottom + s.rowGap
	}
	s.size = Point{float64(columns-1) * s.leastGap(bottom), bottom}
	for _, width := range s.widths {
		s.size.X += width
	}
}

func (s *sheet) leastGap(height float64) float64 {
	if len(s.blocks) == 0 {
		return bareColumnGap
	}
	return leastColumnGap(height)
}

// gaps shares out the width that is left, so that the steepest and most crowded edges get the most.
func (s *sheet) gaps() []float64 {
	climbs := make([]float64, len(s.widths))
	for _, b := range s.blocks {
		for _, v := range slices.Concat(b.layers...) {
			for _, to := range v.out {
				climbs[b.column+v.layer] += math.Abs(to.Y - v.Y)
			}
		}
	}
	least, wanted := s.leastGap(s.size.Y), 0.0
	gaps := make([]float64, len(climbs))
	for i, climb := range climbs {
		gaps[i] = max(min(3.5*math.Sqrt(climb), maxColumnGap-least), 0)
		wanted += gaps[i]
	}
	share := min(max(ScreenWidth-s.size.X, 0)/max(wanted, 1), 1)
	for i := range gaps {
		gaps[i] = math.Floor(least + share*gaps[i])
	}
	return gaps
}

// settle turns columns into whole coordinates.
func (s *sheet) settle() {
	gaps := s.gaps()
	centres, left := make([]float64, len(s.widths)), margin
	for i, width := range s.widths {
		s.widths[i] = 2 * math.Ceil(width/2)
		centres[i], left = left+s.widths[i]/2, left+s.widths[i]+gaps[i]
	}
	put := func(v *vertex, column int, top float64) {
		v.X, v.Y, v.Width = centres[column], math.Round(v.Y+top+margin), s.widths[column]
	}
	for _, b := range s.blocks {
		for _, v := range slices.Concat(b.layers...) {
			put(v, b.column+v.layer, b.top)
		}
	}
	for _, v := range s.loose {
		put(v, v.layer, 0)
	}
}

// Columns is the number of columns of boxes this wide that fit the screen.
func Columns(width float64) int { return int((ScreenWidth + minColumnGap) / (width + minColumnGap)) }
