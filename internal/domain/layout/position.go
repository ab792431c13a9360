package layout

import (
	"math"
	"slices"
)

const (
	// minRows is the height up to which a layer fits any screen, and so stays one column.
	minRows = 20
	// maxStretch limits how far rows are spread to use the height of the screen.
	maxStretch  = 2.0
	relaxations = 6
)

// row is the vertices of a layer that share a height: one, unless the layer wraps.
type row []*vertex

// position turns ordered layers into coordinates.
func position(layers [][]*vertex) {
	limit := rowLimit(layers)
	wrapped := make([][]row, len(layers))
	height := 0.0
	for i, layer := range layers {
		wrapped[i] = wrap(layer, limit)
		height = max(height, stack(wrapped[i]))
	}
	width := 0.0
	for _, rows := range wrapped {
		width = placeColumns(rows, width) + gapAfterLayer(height)
	}
	for range relaxations {
		for _, rows := range wrapped {
			relax(rows)
		}
		for _, rows := range slices.Backward(wrapped) {
			relax(rows)
		}
	}
	all := slices.Concat(layers...)
	box := newBlock(all)
	stretch := min(max(box.width/aspect/box.height, 1), maxStretch)
	for _, v := range all {
		v.Y *= stretch
	}
}

// gapAfterLayer gives the edges of a tall drawing room to fan out.
func gapAfterLayer(height float64) float64 { return max(layerGap, height/8) }

// rowLimit finds the number of rows at which the drawing can be shown largest.
func rowLimit(layers [][]*vertex) int {
	cells, tallest := make([]Point, len(layers)), 0
	for i, layer := range layers {
		cells[i], tallest = cell(layer), max(tallest, len(layer))
	}
	best, bestSpan := tallest, math.Inf(1)
	for limit := tallest; limit >= minRows; limit-- {
		var width, height float64
		for i, layer := range layers {
			columns := divideUp(len(layer), limit)
			width += float64(columns) * cells[i].X
			height = max(height, float64(divideUp(len(layer), columns))*cells[i].Y)
		}
		width += float64(len(layers)-1) * gapAfterLayer(height)
		// Wrapping runs edges behind nodes, so it has to gain more than a little.
		if s := span(width, height); s < bestSpan*0.95 {
			best, bestSpan = limit, s
		}
	}
	return best
}

// cell is the size of a grid cell that holds any of the vertices.
func cell(vertices []*vertex) Point {
	var size Point
	for _, v := range vertices {
		size = Point{max(size.X, v.Width+columnGap), max(size.Y, v.Height+rowGap)}
	}
	return size
}

func divideUp(n, by int) int { return (n + by - 1) / by }

// wrap fills rows from left to right, so that a vertex stays at the height that its order asks for.
// Within a row, producers go right, where their edges can leave without passing the others.
func wrap(layer []*vertex, limit int) []row {
	var rows []row
	for r := range slices.Chunk(layer, divideUp(len(layer), limit)) {
		slices.SortStableFunc(r, func(a, b *vertex) int { return len(a.out) - len(b.out) })
		rows = append(rows, r)
	}
	return rows
}

// placeColumns sets X from left on, and returns the right edge.
func placeColumns(rows []row, left float64) float64 {
	for column := range rows[0] {
		width := 0.0
		for _, r := range rows {
			if column < len(r) {
				width = max(width, r[column].Width)
			}
		}
		for _, r := range rows {
			if column < len(r) {
				r[column].X = left + width/2
			}
		}
		left += width + columnGap
	}
	return left - columnGap
}

func (r row) setY(y float64) {
	for _, v := range r {
		v.Y = y
	}
}

// offsets gives the centres of rows that are packed tightly from 0 down, and their whole height.
func offsets(rows []row) ([]float64, float64) {
	centres, top := make([]float64, len(rows)), 0.0
	for i, r := range rows {
		height := cell(r).Y
		centres[i], top = top+height/2, top+height
	}
	return centres, top
}

// stack packs rows tightly around 0 and returns their height.
func stack(rows []row) float64 {
	centres, height := offsets(rows)
	for i, r := range rows {
		r.setY(centres[i] - height/2)
	}
	return height
}

// relax moves rows as near to their neighbours as their order and size allow. Rows that would collide
// move as one run (isotonic regression by pooling adjacent violators). A wrapped layer is a single run.
func relax(rows []row) {
	type run struct {
		first       int
		sum, weight float64
	}
	centres, _ := offsets(rows)
	var runs []run
	for i, r := range rows {
		sum, weight := r.pull()
		next := run{i, sum - weight*centres[i], weight}
		for len(runs) > 0 {
			last := runs[len(runs)-1]
			if len(rows[0]) == 1 && last.sum/last.weight <= next.sum/next.weight {
				break
			}
			next, runs = run{last.first, last.sum + next.sum, last.weight + next.weight}, runs[:len(runs)-1]
		}
		runs = append(runs, next)
	}
	end := len(rows)
	for _, r := range slices.Backward(runs) {
		for i := r.first; i < end; i++ {
			rows[i].setY(centres[i] + r.sum/r.weight)
		}
		end = r.first
	}
}

// pull sums the heights of the row's neighbours, and counts them.
func (r row) pull() (sum, weight float64) {
	for _, v := range r {
		for _, other := range v.in {
			sum += other.Y
		}
		for _, other := range v.out {
			sum += other.Y
		}
		weight += float64(len(v.in) + len(v.out))
	}
	return sum, weight
}
