package layout

import (
	"cmp"
	"math"
	"slices"
)

// block is a drawn component, which moves as a whole.
type block struct {
	vertices      []*vertex
	width, height float64
	// corner is where its top left goes.
	corner Point
}

// newBlock measures vertices and shifts them so that their top left is at 0.
func newBlock(vertices []*vertex) *block {
	left, top := math.Inf(1), math.Inf(1)
	for _, v := range vertices {
		left, top = min(left, v.X-v.Width/2), min(top, v.Y-v.Height/2)
	}
	b := &block{vertices: vertices}
	for _, v := range vertices {
		v.X, v.Y = v.X-left, v.Y-top
		b.width, b.height = max(b.width, v.X+v.Width/2), max(b.height, v.Y+v.Height/2)
	}
	return b
}

// span is the width of the smallest screen that shows a drawing at its full size.
func span(width, height float64) float64 { return max(width, height*aspect) }

// pack puts the blocks on shelves, tallest first, and the loose vertices in a grid below them,
// at the width that lets the whole be shown largest.
func pack(blocks []*block, loose []*vertex) {
	slices.SortStableFunc(blocks, func(a, b *block) int { return cmp.Compare(b.height, a.height) })
	size := cell(loose)
	narrowest, widest := size.X, float64(len(loose))*size.X
	for _, b := range blocks {
		narrowest, widest = max(narrowest, b.width), widest+b.width+componentGap
	}
	best, bestSpan := narrowest, math.Inf(1)
	for limit := narrowest; limit < widest*1.1; limit *= 1.05 {
		used := shelve(blocks, limit)
		if len(loose) > 0 {
			columns := gridColumns(len(loose), size, limit)
			used = Point{max(used.X, float64(columns)*size.X), used.Y + float64(divideUp(len(loose), columns))*size.Y}
		}
		if s := span(used.X, used.Y); s < bestSpan {
			best, bestSpan = limit, s
		}
	}

	top := shelve(blocks, best).Y + margin
	for _, b := range blocks {
		for _, v := range b.vertices {
			v.X, v.Y = v.X+b.corner.X+margin, v.Y+b.corner.Y+margin
		}
	}
	for i, v := range loose {
		columns := gridColumns(len(loose), size, best)
		v.X = margin + float64(i%columns)*size.X + (size.X-columnGap)/2
		v.Y = top + float64(i/columns)*size.Y + (size.Y-rowGap)/2
	}
}

func gridColumns(n int, size Point, width float64) int { return min(n, max(1, int(width/size.X))) }

// shelve sets the corners of blocks within a width, and returns the size used with the gap below it.
// A shelf is as tall as its first block; shorter ones are piled up beside that.
func shelve(blocks []*block, limit float64) Point {
	var used, pile Point // pile is where the next block goes
	var shelfTop, pileRight float64
	for _, b := range blocks {
		fits := func(at Point) bool { return at.X+b.width <= limit && at.Y+b.height+componentGap <= used.Y }
		if !fits(pile) {
			pile = Point{pileRight + componentGap, shelfTop}
		}
		if !fits(pile) {
			shelfTop, pileRight = used.Y, 0
			pile, used.Y = Point{0, shelfTop}, shelfTop+b.height+componentGap
		}
		b.corner = pile
		pile.Y += b.height + componentGap
		pileRight = max(pileRight, pile.X+b.width)
		used.X = max(used.X, pileRight)
	}
	return used
}
