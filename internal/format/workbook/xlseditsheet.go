package workbook

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dtsrun/dtsrun/internal/spill"
)

// ErrFormula is the error for a change to a cell that holds a formula.
var ErrFormula = errors.New("it holds a formula, which the Excel driver does not change either")

// editedSheet is a sheet of an [XLSEditor]. Its changes move down it, one block of rows at a time.
type editedSheet struct {
	name    string
	tab     *record
	records substream
	// lastSet is the last cell that this process has given a value.
	lastSet Extent

	// The rest is set when the first cell changes. Its rows and cells then leave records, to be written after dimensions.
	dimensions *record
	columns    substream
	used       bounds
	// passed holds the rows above those that are open to change, and ahead those below.
	passed content
	open   bounds
	rows   map[int]*editedRow
	ahead  []*block
	spool  *spill.Spool
}

type editedRow struct {
	record *record   // may be nil
	cells  []*record // by column, from 0; nil where there is none
}

func (s *editedSheet) row(number int) *editedRow {
	if s.rows[number] == nil {
		s.rows[number] = &editedRow{}
	}
	return s.rows[number]
}

func (s *editedSheet) put(cell *record) {
	row, column := s.row(cell.at(0)), cell.at(2)
	row.cells = append(row.cells, make([]*record, max(0, column+1-len(row.cells)))...)
	row.cells[column] = cell
}

// start prepares for a first change, which is in a row.
func (s *editedSheet) start(row int, spool *spill.Spool) error {
	s.ahead, s.records = s.records.takeBlocks()
	s.rows, s.columns, s.spool = map[int]*editedRow{}, s.records.all(recordColInfo), spool
	s.used, s.open, s.lastSet = bounds{top: row, bottom: row}, bounds{bottom: -1}, Extent{}
	for _, b := range s.ahead {
		s.used.cover(b.bounds)
	}
	depth := 0
	for _, r := range s.records {
		switch {
		case r.kind == recordBOF:
			depth++
		case r.kind == recordEOF:
			depth--
		case depth > 1: // a chart, with a copy of its data
		case belongsToCell(r.kind): // but does not follow it
			return errDamaged
		case r.kind == recordDimensions && s.dimensions == nil:
			s.dimensions = r
		}
	}
	if s.dimensions == nil {
		return errDamaged
	}
	return nil
}

// reach opens a row to change.
func (s *editedSheet) reach(row int) error {
	if row < s.open.top {
		return errors.New("it lies above the cells that have been changed")
	} else if row <= s.open.bottom {
		return nil
	}
	if err := s.passTo(row); err != nil {
		return err
	}
	s.open = bounds{top: row, bottom: row + rowsInBlock - 1}
	if len(s.ahead) == 0 {
		return nil
	}
	next := s.ahead[0]
	if next.top > row {
		s.open.bottom = min(s.open.bottom, next.top-1)
		return nil
	}
	s.open, s.ahead = next.bounds, s.ahead[1:]
	return s.load(next)
}

// passTo writes the open rows, and passes the blocks that end above a row.
func (s *editedSheet) passTo(row int) error {
	start := s.spool.Size()
	for numbers := range slices.Chunk(slices.Sorted(maps.Keys(s.rows)), rowsInBlock) {
		if err := s.writeBlock(numbers); err != nil {
			return err
		}
	}
	clear(s.rows)
	s.passed.add(allOf(s.spool).from(start))
	for ; len(s.ahead) > 0 && s.ahead[0].bottom < row; s.ahead = s.ahead[1:] {
		s.passed.add(s.ahead[0].content...)
	}
	return nil
}

func (s *editedSheet) load(b *block) error {
	for _, part := range b.content {
		var last *record
		for r := (&records{unread: part}); r.unread.size() > 0; {
			if !r.next() {
				return r.err
			}
			if last != nil && belongsToCell(r.kind) {
				last.goOnWith(r.whole())
				continue
			}
			switch last = (&record{kind: r.kind, body: r.body}); {
			case r.kind == recordRow:
				s.row(last.at(0)).record = last
			case last.at(2) >= MaxXLSColumns:
				return errDamaged
			case r.kind == recordMulRK:
				s.putEach(last, recordRK, mulRKBytes)
			case r.kind == recordMulBlank:
				s.putEach(last, recordBlank, 2)
			default:
				s.put(last)
			}
		}
	}
	return nil
}

// putEach gives each cell of a run its own record.
func (s *editedSheet) putEach(run *record, kind uint16, size int) {
	for offset, column := 4, run.at(2); offset+size+2 <= len(run.body); offset, column = offset+size, column+1 {
		s.put(newRecord(kind, uint16(run.at(0)), uint16(column), run.body[offset:offset+size]))
	}
}

// styleAt returns the style of a cell, or else that of its row or its column.
func (s *editedSheet) styleAt(row *editedRow, column int) int {
	const hasStyle, styleBits = 0x80, 0x0FFF
	if column < len(row.cells) && row.cells[column] != nil {
		return row.cells[column].at(4)
	}
	if row.record != nil && row.record.at(12)&hasStyle != 0 {
		return row.record.at(14) & styleBits
	}
	for _, info := range s.columns {
		if info.at(0) <= column && column <= info.at(2) {
			return info.at(6)
		}
	}
	return defaultCellStyle
}

// SetCell gives a cell of a sheet that exists a new value, and keeps its style. A date
// must count from the workbook's own first day. The cells of a sheet must be set from the top.
func (e *XLSEditor) SetCell(sheet string, number int, cell Cell) (err error) {
	if number > MaxXLSRows || cell.Column > MaxXLSColumns {
		return fmt.Errorf("a sheet of an .xls has %d rows and %d columns", MaxXLSRows, MaxXLSColumns)
	}
	s := e.sheets[e.sheetIndex(sheet)]
	if s.rows == nil {
		err = s.start(number-1, e.changedRows)
	}
	if err = cmp.Or(err, s.reach(number-1)); err != nil {
		return err
	}
	s.used.cover(bounds{number - 1, number - 1, cell.Column})
	row, column := s.row(number-1), cell.Column-1
	if column < len(row.cells) && row.cells[column] != nil && isKind(recordFormula, recordFormula4)(row.cells[column]) {
		return ErrFormula
	}
	style, order := s.styleAt(row, column), binary.LittleEndian
	if cell.Kind == Date {
		style = e.dateStyle(style, cell.Number)
	}
	r := &record{body: make([]byte, 0, 14)}
	r.body = order.AppendUint16(order.AppendUint16(order.AppendUint16(r.body, uint16(number-1)), uint16(column)), uint16(style))
	switch cell.Kind {
	case Blank:
		r.kind = recordBlank
	case Bool:
		r.kind, r.body = recordBoolErr, append(r.body, byte(cell.Number), 0)
	case Text, Error:
		var index uint32
		index, err = e.texts.number(cell.Text)
		r.kind, r.body = recordLabelSST, order.AppendUint32(r.body, index)
	default:
		r.kind, r.body = recordNumber, order.AppendUint64(r.body, math.Float64bits(cell.Number))
	}
	if s.put(r); cell.Kind != Blank && (cell.Kind != Text || cell.Text != "") {
		s.lastSet = Extent{LastRow: number, LastColumn: cell.Column}
	} else if s.lastSet == (Extent{LastRow: number, LastColumn: cell.Column}) {
		s.lastSet = Extent{}
	}
	return err
}

// extent is known if the last value was set in the last row.
func (s *editedSheet) extent() Extent {
	if s.rows != nil && s.lastSet.LastRow != s.used.bottom+1 {
		return Extent{}
	}
	return s.lastSet
}

// finish returns all its records.
func (s *editedSheet) finish() (content, error) {
	if s.rows != nil {
		if err := s.passTo(MaxXLSRows); err != nil {
			return nil, err
		}
		s.dimensions.set(0, []uint32{uint32(s.used.top), uint32(s.used.bottom + 1)}, []uint16{0, uint16(s.used.width), 0})
	}
	return s.records.content(s.dimensions, s.passed), nil
}

// writeBlock writes the records of some rows, and then their cells.
func (s *editedSheet) writeBlock(numbers []int) (err error) {
	const usualHeight, usualFlags = 0xFF, 0x0100
	var stream []byte
	for _, number := range numbers {
		row := s.rows[number]
		if row.record == nil {
			row.record = newRecord(recordRow, []uint16{uint16(number), 0, 0, usualHeight, 0, 0, usualFlags, defaultCellStyle})
		}
		row.record.set(2, []uint16{0, uint16(len(row.cells))})
		stream = row.record.appendTo(stream)
	}
	for _, number := range numbers {
		for _, cell := range s.rows[number].cells {
			if cell != nil && err == nil {
				stream, err = cell.rest.appendFirst(cell.appendTo(stream), cell.rest.size())
			}
		}
	}
	if err == nil {
		_, err = s.spool.Write(stream)
	}
	return err
}
