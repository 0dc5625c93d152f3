package workbook

// rowsInBlock is the number of rows whose records come before all their cells.
const rowsInBlock = 32

// bounds are the first and last of some rows, counted from 0, and the number of their columns.
type bounds struct{ top, bottom, width int }

func (b *bounds) cover(other bounds) {
	*b = bounds{min(b.top, other.top), max(b.bottom, other.bottom), max(b.width, other.width)}
}

// block is the records of some rows and their cells. They stay in the file unless one of the rows
// changes, so that a change takes little memory, and little more time than a copy.
type block struct {
	bounds
	content
	endsInCell bool
}

// boundsOf returns the place of a row's or a cell's record. It reports whether the record is one.
func boundsOf(r *record) (_ bounds, isPlaced bool) {
	row, width := r.at(0), r.at(2)+1
	switch {
	case r.kind == recordRow:
		width = 0
	case r.kind == recordMulRK, r.kind == recordMulBlank:
		width = max(width, r.at(max(len(r.body)-2, 0))+1)
	case !holdsValues(r.kind) && r.kind != recordBlank:
		return bounds{}, false
	}
	return bounds{row, row, min(width, MaxXLSColumns)}, true
}

// belongsToCell reports whether a kind of record is a further part of the cell before it.
func belongsToCell(kind uint16) bool {
	return kind == recordContinue || kind == recordString || kind == recordShrFmla || kind == recordArray || kind == recordTable
}

// gather adds a sheet's own record, which lies at whole, to a block. It reports whether the record belongs in one.
func (s *substream) gather(r *record, whole span) bool {
	last := (*s)[len(*s)-1].block
	place, isPlaced := boundsOf(r)
	switch {
	case !isPlaced && (last == nil || !belongsToCell(r.kind)):
		return false
	case !isPlaced:
	case last == nil || last.endsInCell && place.top > last.bottom && place.top >= last.top+rowsInBlock:
		last = &block{bounds: place}
		*s = append(*s, &record{block: last})
	default:
		last.cover(place)
	}
	last.endsInCell = r.kind != recordRow
	last.add(whole)
	return true
}

// takeBlocks parts the blocks from the other records. It joins those that are out of order, so that each lies below the one before.
func (s substream) takeBlocks() (blocks []*block, others substream) {
	for _, r := range s {
		if r.block == nil {
			others = append(others, r)
			continue
		}
		first := len(blocks)
		for first > 0 && blocks[first-1].bottom >= r.block.top {
			first--
		}
		blocks = append(blocks, r.block)
		for _, later := range blocks[first+1:] {
			blocks[first].cover(later.bounds)
			blocks[first].add(later.content...)
		}
		blocks = blocks[:first+1]
	}
	return blocks, others
}
