package workbook

import (
	"cmp"
	"io"
	"math"
	"slices"
)

// xlsSheet reads a sheet's records as its rows are asked for, or all at once if they come out of order.
type xlsSheet struct {
	*xls
	ownRecords
	// cells have been read and not yet given out.
	cells []placedCell
	width int
}

type placedCell struct {
	Cell
	row int
}

// ownRecords are those of a sheet, without those of its charts, which have a copy of their data.
type ownRecords struct {
	records
	depth int
}

func (r *ownRecords) next() bool {
	for r.depth > 0 && r.records.next() {
		switch {
		case r.kind == recordBOF:
			r.depth++
		case r.kind == recordEOF:
			r.depth--
		case r.depth == 1:
			return true
		}
	}
	return false
}

func (x *xls) readSheet(r *records) (Reader, error) {
	if !r.next() || r.kind != recordBOF {
		return nil, cmp.Or(r.err, errDamaged)
	}
	s := &xlsSheet{xls: x, ownRecords: ownRecords{*r, 1}}
	inOrder, err := s.survey(s.ownRecords)
	if err != nil || inOrder {
		return s, err
	}
	for s.next() {
		s.readCells(&s.records)
	}
	slices.SortStableFunc(s.cells, func(a, b placedCell) int { return cmp.Or(a.row-b.row, a.Column-b.Column) })
	return s, s.err
}

// survey finds the sheet's width.
func (s *xlsSheet) survey(r ownRecords) (inOrder bool, err error) {
	inOrder = true
	for lastRow, lastColumn := 0, 0; r.next(); {
		switch {
		case r.kind == recordDimensions:
			r.skip(10)
			s.width = max(s.width, min(r.int(2), MaxColumns))
		case holdsValues(r.kind):
			row, column := r.int(2), r.int(2)
			inOrder = inOrder && (row > lastRow || row == lastRow && column >= lastColumn)
			if lastRow, lastColumn = row, column; r.kind == recordMulRK {
				lastColumn += (len(r.body)-2)/mulRKBytes - 1
			}
			s.width = max(s.width, lastColumn+1)
		}
	}
	return inOrder, r.err
}

// mulRKBytes is what one cell takes of a run of numbers.
const mulRKBytes = 6

func holdsValues(kind uint16) bool {
	switch kind {
	case recordMulRK, recordNumber, recordRK, recordLabelSST, recordLabel, recordRString, recordBoolErr, recordFormula, recordFormula4:
		return true
	}
	return false
}

func (s *xlsSheet) readCells(r *records) {
	if !holdsValues(r.kind) {
		return
	}
	row, column := r.int(2), r.int(2)
	if r.kind != recordMulRK {
		s.add(r, row, column, s.readCell(r, r.int(2)))
		return
	}
	for ; len(r.body) > 2; column++ {
		style := r.int(2)
		s.add(r, row, column, s.styles.number(r.rk(), style, s.From1904))
	}
}

func (s *xlsSheet) add(r *records, row, column int, cell Cell) {
	if math.IsNaN(cell.Number) || math.IsInf(cell.Number, 0) {
		cell = Cell{Kind: Error, Text: "#NUM!"}
	}
	if cell.Column = column + 1; cell.Column > MaxColumns {
		r.err = errDamaged
	}
	s.cells = append(s.cells, placedCell{cell, row + 1})
}

func (x *xls) readCell(r *records, style int) Cell {
	switch r.kind {
	case recordNumber:
		return x.styles.number(math.Float64frombits(r.read(8)), style, x.From1904)
	case recordRK:
		return x.styles.number(r.rk(), style, x.From1904)
	case recordLabelSST:
		text, err := x.sharedText(r.int(4))
		r.err = cmp.Or(r.err, err)
		return textCell(text)
	case recordBoolErr:
		return boolOrError(r.int(1), r.int(1) != 0)
	case recordFormula, recordFormula4:
		return x.readResult(r, style)
	default:
		return textCell(r.text(r.int(2)))
	}
}

// readResult reads the saved result of a formula.
func (x *xls) readResult(r *records, style int) Cell {
	const isText, isBool, isError = 0, 1, 2
	bits := r.read(8)
	if bits>>48 != 0xFFFF {
		return x.styles.number(math.Float64frombits(bits), style, x.From1904)
	}
	switch kind := byte(bits); kind {
	case isText: // it follows, after any part of the formula that has a record of its own
		for r.next() && r.kind != recordString {
			if !belongsToCell(r.kind) {
				r.err = errDamaged
			}
		}
		return textCell(r.text(r.int(2)))
	case isBool, isError:
		return boolOrError(int(byte(bits>>16)), kind == isError)
	default:
		return Cell{Kind: Text}
	}
}

func boolOrError(value int, isError bool) Cell {
	if !isError {
		return Cell{Kind: Bool, Number: float64(min(value, 1))}
	}
	names := map[int]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!"}
	return Cell{Kind: Error, Text: cmp.Or(names[value], "#N/A")}
}

func (s *xlsSheet) Width() int { return s.width }

func (s *xlsSheet) Next(spare []Cell) (Row, error) {
	for (len(s.cells) == 0 || s.cells[0].row == s.cells[len(s.cells)-1].row) && s.next() {
		s.readCells(&s.records)
	}
	if s.err != nil || len(s.cells) == 0 {
		return Row{}, cmp.Or(s.err, io.EOF)
	}
	room := s.cells[:0]
	row := Row{s.cells[0].row, spare[:0]}
	for ; len(s.cells) > 0 && s.cells[0].row == row.Number; s.cells = s.cells[1:] {
		if last := len(row.Cells) - 1; last >= 0 && row.Cells[last].Column == s.cells[0].Column {
			row.Cells = row.Cells[:last] // the later record wins
		}
		row.Cells = append(row.Cells, s.cells[0].Cell)
	}
	if s.depth > 0 { // Only the start of the next row is left.
		s.cells = append(room, s.cells...)
	}
	return row, nil
}
