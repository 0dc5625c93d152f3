package excel

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/dtsrun/dtsrun/internal/format/workbook"
	"github.com/dtsrun/dtsrun/model/dt"
)

// longestText is the most UTF-16 units that a cell holds.
const longestText = 32_767

func isTooLong(text string) bool { return len(text) > longestText && dt.UTF16Len(text) > longestText }

// storable returns a cell as any workbook stores it.
func storable(cell workbook.Cell) (workbook.Cell, error) {
	cell.Text = strings.TrimRight(cell.Text, " ") // as the driver does
	switch {
	case math.IsNaN(cell.Number) || math.IsInf(cell.Number, 0):
		return cell, fmt.Errorf("a cell cannot hold the number %v", cell.Number)
	case isTooLong(cell.Text):
		return cell, fmt.Errorf("%s is longer than the %d characters that a cell holds", dt.Quote(dt.OfString(cell.Text)), longestText)
	}
	return cell, nil
}

func storableValue(value dt.Value) (workbook.Cell, error) {
	if value.Type.Kind.IsBinary() && !value.Null {
		return workbook.Cell{}, errors.New("a cell cannot hold binary data")
	}
	return storable(cellOf(value))
}

// placed puts a cell in a column, and counts its date from the workbook's first day.
func (e *editor) placed(cell workbook.Cell, column int) workbook.Cell {
	if cell.Column = column; cell.Kind != workbook.Date {
		return cell
	}
	days := cell.Number
	if e.before.From1904 && days >= 1 {
		days -= workbook.Days1904
	}
	if days < 0 || days < 1 && cell.Number >= 1 { // before that day
		return workbook.Cell{Column: column, Kind: workbook.Text, Text: cell.String()}
	}
	return workbook.Cell{Column: column, Kind: workbook.Date, Number: days}
}

// cellOf returns a value as a cell.
func cellOf(value dt.Value) workbook.Cell {
	switch kind := value.Type.Kind; {
	case value.Null:
		return workbook.Cell{}
	case kind.IsText():
		return workbook.Cell{Kind: workbook.Text, Text: value.Text}
	case kind == dt.Bool:
		return workbook.Cell{Kind: workbook.Bool, Number: float64(value.Int)}
	case kind.IsFloat():
		return workbook.Cell{Kind: workbook.Number, Number: value.Float}
	case kind.IsTimeOfDay():
		return workbook.Cell{Kind: workbook.Date, Number: float64(value.Int) / dt.TicksPerDay}
	case kind.IsTemporal() && kind != dt.DBTimestampOffset:
		return workbook.Cell{Kind: workbook.Date, Number: float64(value.Int-workbook.Epoch) / dt.TicksPerDay}
	case kind.IsNumber():
		if number, err := dt.Convert(value, dt.Type{Kind: dt.R8}, dt.Rules{}); err == nil {
			return workbook.Cell{Kind: workbook.Number, Number: number.Float}
		}
	}
	return workbook.Cell{Kind: workbook.Text, Text: value.String()}
}
