package excel

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/format/workbook"
	"github.com/dtsrun/dtsrun/model/dt"
)

// storedKind is the type in which a value goes into a column: the column's, unless it has no cell to show one.
func (c column) storedKind(given workbook.Kind) workbook.Kind {
	if c.isEmpty && given != workbook.Blank {
		return given
	}
	return c.kind
}

func (e *editor) openTable(clause *selectClause, parameters []*db.Parameter) (*scan, error) {
	if e.missing != nil {
		return nil, e.missing
	}
	return e.newScan(e.before, clause, parameters)
}

func (e *editor) insert(ctx context.Context, s *statement, parameters []*db.Parameter) (int64, error) {
	if e.missing != nil {
		return 0, e.missing
	}
	given, names, err := e.rowsToInsert(ctx, s, parameters)
	if err != nil {
		return 0, err
	}
	return e.insertRows(ctx, s, given, names)
}

func (e *editor) insertRows(ctx context.Context, s *statement, given [][]workbook.Cell, names []string) (int64, error) {
	table, err := e.openTable(&selectClause{table: s.table}, nil)
	if err != nil || len(given) == 0 {
		return 0, err
	}
	if s.columns != nil {
		names = s.columns
	} else if names == nil {
		names = table.names
	}
	if len(names) != len(given[0]) {
		return 0, refusef("the INSERT has %d values for the columns %q", len(given[0]), names)
	}
	added := &dt.Table{}
	for i, name := range names {
		index, err := findColumn(table.names, name)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", table.grid.where, err)
		}
		first := max(0, slices.IndexFunc(given, func(row []workbook.Cell) bool { return row[i].Kind != workbook.Blank }))
		kind := table.columns[index].storedKind(given[first][i].Kind)
		vector := dt.NewVector(column{kind: kind}.dataType())
		vector.Reset(len(given))
		for row, cells := range given {
			cell, err := convert(cells[i], kind, e.Switches)
			if err != nil {
				return 0, refusef("%s: column %q: %v", table.grid.where, name, err)
			}
			store(vector, int32(row), cell)
		}
		added.Columns, added.Vectors = append(added.Columns, dt.Column{Name: name, Type: vector.Type}), append(added.Vectors, vector)
	}
	rows := e.newRows(added.Columns)
	defer rows.discard()
	if err := rows.add(added.Vectors, dt.AllRows(len(given))); err != nil {
		return 0, err
	}
	_, err = e.append(ctx, s.table, rows)
	return int64(len(given)), err
}

func (w *Workbook) valuesOf(s *statement, parameters []*db.Parameter) ([]workbook.Cell, error) {
	cells := make([]workbook.Cell, len(s.values))
	for i, value := range s.values {
		bound, err := binder{parameters: parameters, switches: w.Switches}.bind(value)
		if err == nil {
			cells[i], err = bound.eval(nil)
		}
		if err != nil {
			return nil, refusef("value %d of the INSERT: %v", i+1, err)
		}
	}
	return cells, nil
}

// rowsToInsert computes the VALUES, or runs the SELECT, whose columns have names.
func (e *editor) rowsToInsert(ctx context.Context, s *statement, parameters []*db.Parameter) (given [][]workbook.Cell, names []string, err error) {
	if s.values != nil {
		cells, err := e.valuesOf(s, parameters)
		return [][]workbook.Cell{cells}, nil, err
	}
	result, err := e.query(ctx, e.before, s, parameters)
	if err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(result.typeErr, result.gather()); err != nil {
		return nil, nil, err
	}
	for _, row := range result.gathered {
		if row.faults != nil {
			return nil, nil, result.refuse(row)
		}
		given = append(given, row.cells)
	}
	for _, column := range result.result {
		names = append(names, column.Name)
	}
	return given, names, nil
}

func (e *editor) update(ctx context.Context, s *statement, parameters []*db.Parameter) (changed int64, err error) {
	table, err := e.openTable(s.selects[0], parameters)
	if err != nil {
		return 0, err
	}
	indexes, values := make([]int, len(s.columns)), make([]formula, len(s.columns))
	for i, name := range s.columns {
		if indexes[i], err = findColumn(table.names, name); err == nil {
			values[i], err = table.binder.bind(s.values[i])
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", table.grid.where, err)
		}
		values[i] = table.binder.as(table.columns[indexes[i]].storedKind(values[i].kind), values[i])
	}
	if len(table.ahead) == 0 && table.area.Bottom == table.number+1 { // an area of one row is that row, even if it is empty
		table.ahead = []workbook.Row{{Number: table.area.Bottom}}
	}
	// Cells are written from the left. Of two values for one column, the last counts.
	last := map[int]int{}
	for i, index := range indexes {
		last[index] = i
	}
	order := slices.Sorted(maps.Keys(last))
	for ; ; changed++ {
		cells, err := table.nextMatch()
		if err = cmp.Or(err, context.Cause(ctx)); cells == nil || err != nil {
			return changed, err
		}
		for _, index := range order {
			if err := e.updateCell(table, index, values[last[index]], cells); err != nil {
				return 0, table.refuse(fmt.Errorf("column %q: %w", s.columns[last[index]], err))
			}
		}
	}
}

func (e *editor) updateCell(table *scan, index int, value formula, row []workbook.Cell) error {
	cell, err := value.eval(row)
	if err == nil {
		cell, err = storable(cell)
	}
	if err != nil {
		return err
	}
	cell = e.placed(cell, table.area.Left+index)
	if x, isXLSX := e.file.(*xlsxFile); isXLSX {
		if err := x.prepareUpdate(table.sheet.Name, cell.Column, table.number); err != nil {
			return err
		}
	}
	return e.setCell(table.sheet.Name, table.number, cell)
}
