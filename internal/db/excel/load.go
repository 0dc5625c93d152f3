package excel

import (
	"context"
	"errors"
	"fmt"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/format/workbook"
	"github.com/dtsrun/dtsrun/model/dt"
)

// loader keeps rows until Commit appends them to the workbook.
type loader struct {
	*Workbook
	table string
	rows  *newRows
}

// Load implements [db.Conn]. The columns may have any types, since each cell has its own.
func (w *Workbook) Load(_ context.Context, load db.Load) (db.Loader, error) {
	var columns []dt.Column
	for _, column := range load.Columns {
		columns = append(columns, column.Column)
	}
	return &loader{Workbook: w, table: load.Table, rows: w.newRows(columns)}, w.checkWrite()
}

func (l *loader) Write(ctx context.Context, vectors []*dt.Vector, rows dt.Selection) error {
	if l.rows.count+len(rows) > workbook.MaxRows {
		return errors.Join(l.full(l.table, workbook.MaxRows), l.Close())
	}
	if db.HasOpenBacklog(ctx) {
		l.rows.inspect(vectors, rows)
	} else {
		l.rows.mayFail = true // for all that is known
	}
	return l.rows.add(vectors, rows)
}

// Close discards the rows that wait.
func (l *loader) Close() error {
	l.rows.discard()
	return nil
}

func (w *Workbook) full(table string, mostRows int) error {
	return fmt.Errorf("%s of %s is full: a sheet of its format holds %d rows", table, w.Path, mostRows)
}

func (l *loader) Commit(ctx context.Context) error {
	defer l.Close()
	if l.rows.count == 0 {
		return nil
	}
	editing.Lock()
	defer editing.Unlock()
	return postponedIn(ctx).append(ctx, l.Workbook, l.table, l.rows)
}

func (w *Workbook) appendNow(ctx context.Context, table string, rows *newRows) (end tableEnd, err error) {
	err = w.replace(func(e *editor) (err error) {
		end, err = e.append(ctx, table, rows)
		return err
	})
	return end, err
}

// appender adds rows below a table.
type appender struct {
	*editor
	grid *grid
	rows *newRows
	// offsets holds the table's column for each column of rows.
	offsets []int
	// last is the table's last row before it grows, and endsSheet says that the sheet is known to have none below.
	last      int
	endsSheet bool
}

func (e *editor) append(ctx context.Context, table string, rows *newRows) (end tableEnd, _ error) {
	at, err := e.table(table)
	if err != nil {
		return end, err
	}
	a := &appender{editor: e, rows: rows}
	if a.grid, err = e.openGrid(at); err != nil {
		return end, err
	}
	for _, column := range rows.columns {
		offset, err := findColumn(a.grid.names, column.Name)
		if err != nil {
			return end, fmt.Errorf("%s: %w", a.grid.where, err)
		}
		a.offsets = append(a.offsets, offset)
	}
	if err := a.findLast(table, at); err != nil {
		return end, err
	}
	if a.last+rows.count > e.mostRows {
		return end, e.full(table, e.mostRows)
	}
	end.sheet = at.sheet.Name
	// Another area would not cover the new rows, and the rows of a sample decide the columns' types.
	if grows := at.name != nil || at.area.Bottom == workbook.MaxRows; grows && a.endsSheet && a.last >= a.grid.number+sampleRows {
		end.room = e.mostRows - a.last - rows.count
	}
	return end, a.write(ctx)
}

// findLast sets a.last, and checks that nothing is in the way of the new rows.
func (a *appender) findLast(table string, at place) error {
	a.last = a.grid.number
	below := place{sheet: at.sheet, area: a.grid.area}
	below.area.Bottom = workbook.MaxRows
	if known := at.sheet.Known; known.LastColumn >= below.area.Left && known.LastColumn <= below.area.Right &&
		known.LastRow >= below.area.Top && known.LastRow <= at.area.Bottom {
		a.last, a.endsSheet = max(a.last, known.LastRow), true
		return nil
	}
	return a.eachCell(below, func(cell workbook.Cell, row int) error {
		if row <= at.area.Bottom {
			a.last = max(a.last, row)
		} else if row <= a.last+a.rows.count {
			return fmt.Errorf("%s: the range %s cannot grow, since cell %s is in use", a.grid.where, table, workbook.Reference(cell.Column, row))
		}
		return nil
	})
}

func (a *appender) write(ctx context.Context) error {
	area := a.grid.area
	area.Top, area.Bottom = a.last+1, a.last+a.rows.count
	err := a.extend(area)
	if x, isXLSX := a.file.(*xlsxFile); isXLSX && err == nil {
		err = x.prepareAppend(a.grid, area)
	}
	if err != nil {
		return err
	}
	number, cells := area.Top, make([]workbook.Cell, len(a.grid.names))
	return a.rows.each(func(batch []*dt.Vector, count int) (err error) {
		for row := int32(0); row < int32(count) && err == nil; row, number = row+1, number+1 {
			err = a.writeRow(ctx, number, batch, row, cells)
		}
		return err
	})
}

// writeRow writes a row of a batch as the sheet's row with a number. cells is room for the table's columns.
func (a *appender) writeRow(ctx context.Context, number int, batch []*dt.Vector, row int32, cells []workbook.Cell) error {
	for i, offset := range a.offsets {
		column := a.grid.area.Left + offset
		cell, err := storableValue(batch[i].Value(row))
		if err != nil {
			return fmt.Errorf("%s, cell %s: column %q: %w", a.grid.where, workbook.Reference(column, number), a.rows.columns[i].Name, err)
		}
		cells[offset] = a.placed(cell, column)
	}
	if err := errors.Join(ctx.Err(), a.putCells(number, cells)); err != nil {
		return fmt.Errorf("cannot write to the sheet %q: %w", a.grid.sheet.Name, err)
	}
	return nil
}

// extend makes the table's range cover the grown table.
func (a *appender) extend(area workbook.Area) error {
	sheet := a.grid.sheet.Name
	for i, name := range a.before.Names {
		isTable := a.grid.name == &a.before.Names[i] || a.grid.name == nil && name.Sheet == sheet && sameName(name.Name, sheet)
		if isTable && name.Area.Bottom < area.Bottom {
			name.Area.Bottom = area.Bottom
			return a.file.Define(name)
		}
	}
	return nil
}

// putCells writes a row into a sheet whose formats and other cells must stay.
func (a *appender) putCells(number int, cells []workbook.Cell) error {
	for _, cell := range cells {
		if cell.Kind != workbook.Blank {
			if err := a.setCell(a.grid.sheet.Name, number, cell); err != nil {
				return err
			}
		}
	}
	return nil
}
