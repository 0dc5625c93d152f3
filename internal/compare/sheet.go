package compare

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dtsrun/dtsrun/internal/format/workbook"
	"github.com/dtsrun/dtsrun/internal/suggest"
	"github.com/dtsrun/dtsrun/model/dt"
)

// compareSheets compares the sheets of the same name.
func compareSheets(ctx context.Context, sides [2]Side, options Options) ([]*Result, error) {
	var results []*Result
	for side, own := range sides {
		for _, sheet := range own.book.Sheets {
			result := &Result{Layout: []string{fmt.Sprintf("only %s has the sheet %q", letters[side], sheet.Name)}}
			if sides[1-side].book.Sheet(sheet.Name) != nil {
				if side == 1 {
					continue
				}
				sides[0].Sheet, sides[1].Sheet = sheet.Name, sheet.Name
				var err error
				if result, err = compareSides(ctx, sides, options); err != nil {
					return nil, fmt.Errorf("sheet %q: %w", sheet.Name, err)
				}
			}
			results = append(results, result)
		}
	}
	return results, nil
}

func (s Side) chooseSheet() (*workbook.Sheet, error) {
	var names []string
	for _, sheet := range s.book.Sheets {
		names = append(names, sheet.Name)
	}
	switch sheet := s.book.Sheet(s.Sheet); {
	case sheet != nil:
		return sheet, nil
	case s.Sheet != "":
		return nil, optionErrorf("%s has no sheet %q%s", s.Target.File, s.Sheet, suggest.Hint(s.Sheet, names))
	case len(names) != 1:
		return nil, optionErrorf("choose a sheet of %s with --sheet: %s", s.Target.File, strings.Join(names, ", "))
	default:
		return &s.book.Sheets[0], nil
	}
}

// sheetReader reads the rectangle that holds a sheet's values.
type sheetReader struct {
	Side
	sheet   *workbook.Sheet
	reader  workbook.Reader
	ahead   workbook.Row // the next row that has a value; without cells at the end
	number  int          // of the row read last
	left    int
	exact   bool
	columns []column
}

func (s Side) openSheet(exact bool) (*source, error) {
	sheet, err := s.chooseSheet()
	if err != nil {
		return nil, err
	}
	r := &sheetReader{Side: s, sheet: sheet, exact: exact}
	if err := r.survey(); err != nil {
		return nil, err
	}
	if err := r.restart(); err != nil {
		return nil, err
	}
	if r.number = max(r.ahead.Number-1, 0); !s.NoHeader {
		for _, cell := range r.ahead.Cells {
			r.columns[cell.Column-r.left].name = cell.String()
		}
		r.number++
		err = r.advance()
	}
	return &source{name: r.name(), columns: r.columns, rowsAbove: int64(r.number), next: r.next, close: func() error { return nil }}, err
}

func (r *sheetReader) name() string { return fmt.Sprintf("%s, sheet %q", r.Target.File, r.sheet.Name) }

func (r *sheetReader) restart() (err error) {
	if r.reader, err = r.sheet.Open(); err != nil {
		return fmt.Errorf("%s: %w", r.name(), err)
	}
	return r.advance()
}

func (r *sheetReader) advance() error {
	for {
		row, err := r.reader.Next(r.ahead.Cells)
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure, and not the end
			r.ahead = workbook.Row{}
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", r.name(), err)
		}
		row.Cells = slices.DeleteFunc(row.Cells, func(c workbook.Cell) bool { return c.Kind == workbook.Text && c.Text == "" })
		if r.ahead = row; len(row.Cells) > 0 && row.Number > r.SkippedLines {
			return nil
		}
	}
}

// survey finds the columns. One has a type only if all its cells have it.
func (r *sheetReader) survey() error {
	meanings, left, right := map[int]dt.Kind{}, workbook.MaxColumns, 0
	err := r.restart()
	for isHeader := !r.NoHeader; err == nil && len(r.ahead.Cells) > 0; isHeader, err = false, r.advance() {
		for _, cell := range r.ahead.Cells {
			left, right = min(left, cell.Column), max(right, cell.Column)
			switch known, meaning := meanings[cell.Column], meaningOf(cell); {
			case isHeader || known == meaning:
			case known == dt.Empty:
				meanings[cell.Column] = meaning
			default:
				meanings[cell.Column] = dt.WStr
			}
		}
	}
	r.left, r.columns = left, textColumns(make([]string, max(right-left+1, 0)), r.NoHeader)
	for at, meaning := range meanings {
		if !r.exact {
			r.columns[at-left].meaning = meaning
		}
	}
	return err
}

func meaningOf(cell workbook.Cell) dt.Kind {
	switch {
	case cell.Kind == workbook.Number || cell.Kind == workbook.Currency:
		return dt.R8
	case cell.Kind == workbook.Date && cell.Number < 1:
		return dt.DBTime2
	case cell.Kind == workbook.Date:
		return dt.DBTimestamp2
	case cell.Kind == workbook.Bool:
		return dt.Bool
	default:
		return dt.WStr
	}
}

// cellText gives a cell the form that [canonicalFormatter] gives its kind.
func cellText(cell workbook.Cell, column dt.Kind) string {
	if meaningOf(cell) == dt.R8 || column == dt.Bool {
		return strconv.FormatFloat(cell.Number, 'f', -1, 64)
	}
	return cell.String()
}

func (r *sheetReader) next() (int, error) {
	for i := range r.columns {
		c := &r.columns[i]
		c.values.Reset(batchRows)
		clear(c.values.Strings)
		c.marked = c.marked[:0]
	}
	rows := 0
	for ; rows < batchRows && len(r.ahead.Cells) > 0; rows++ {
		if r.number++; r.number < r.ahead.Number {
			continue
		}
		for _, cell := range r.ahead.Cells {
			c := &r.columns[cell.Column-r.left]
			if c.values.Strings[rows] = cellText(cell, c.meaning); r.exact && cell.Kind == workbook.Text {
				c.mark(int32(rows))
			}
		}
		if err := r.advance(); err != nil {
			return 0, err
		}
	}
	return rows, nil
}
