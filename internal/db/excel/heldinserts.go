package excel

import (
	"context"
	"slices"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/format/workbook"
)

// heldInserts gathers the rows of a run of INSERTs into one table, since each change rewrites the whole file.
type heldInserts struct {
	*Workbook
	// first is the INSERT that the held rows follow, and columns are those that it fills.
	first   *statement
	columns []column
	rows    [][]workbook.Cell
}

// HoldInserts implements [db.InsertHolder].
func (w *Workbook) HoldInserts() db.HeldInserts { return &heldInserts{Workbook: w} }

func (b *heldInserts) Hold(s db.Statement) bool {
	parsed, err := parse(s.Text)
	if err != nil || parsed.verb != insertVerb || parsed.values == nil || len(s.Parameters) != parsed.markers {
		return false
	}
	if b.first == nil && !b.begin(parsed) || parsed.table != b.first.table || !slices.Equal(parsed.columns, b.first.columns) {
		return false
	}
	cells, err := b.valuesOf(parsed, s.Parameters)
	if err != nil || len(cells) != len(b.columns) {
		return false
	}
	columns := slices.Clone(b.columns)
	for i, cell := range cells {
		columns[i] = column{kind: columns[i].storedKind(cell.Kind), isEmpty: columns[i].isEmpty && cell.Kind == workbook.Blank}
		if _, err := convert(cell, columns[i].kind, nil); err != nil {
			return false
		}
	}
	b.columns, b.rows = columns, append(b.rows, cells)
	return true
}

// begin reads the columns that an INSERT fills. It leaves any error to the statement's own execution.
func (b *heldInserts) begin(s *statement) bool {
	editing.Lock()
	defer editing.Unlock()
	book, err := b.open()
	if err != nil {
		return false
	}
	defer book.Close()
	table, err := b.newScan(book, &selectClause{table: s.table}, nil)
	if err != nil || b.checkWrite() != nil {
		return false
	}
	if b.columns = nil; s.columns == nil {
		b.columns = table.columns
	}
	for _, name := range s.columns {
		index, err := findColumn(table.names, name)
		if err != nil {
			return false
		}
		b.columns = append(b.columns, table.columns[index])
	}
	b.first = s
	return true
}

func (b *heldInserts) Flush(ctx context.Context) error {
	first, rows := b.first, b.rows
	if b.first, b.rows = nil, nil; len(rows) == 0 {
		return nil
	}
	return b.edit(ctx, func(e *editor) error {
		_, err := e.insertRows(ctx, first, rows, nil)
		return err
	})
}
