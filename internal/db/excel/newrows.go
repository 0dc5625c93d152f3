package excel

import (
	"slices"

	"github.com/dtsrun/dtsrun/internal/format/workbook"
	"github.com/dtsrun/dtsrun/internal/spill"
	"github.com/dtsrun/dtsrun/model/dt"
)

// heldBytes of new rows stay in memory, and the rest wait in a temporary file.
const heldBytes = 4 << 20

// newRows are rows that wait to be appended.
type newRows struct {
	columns []dt.Column
	count   int
	file    spill.File
	queue   *spill.Queue
	// mayFail and endsInValue are known of rows that have been inspected.
	mayFail, endsInValue bool
}

func (w *Workbook) newRows(columns []dt.Column) *newRows {
	rows := &newRows{columns: columns, file: spill.File{Folder: w.Files.Sandbox}}
	rows.discard()
	return rows
}

func (r *newRows) discard() {
	types := make([]dt.Type, len(r.columns))
	for i, column := range r.columns {
		types[i] = column.Type
	}
	r.file.Release()
	r.queue, r.count, r.mayFail, r.endsInValue = spill.NewQueue(&r.file, types, heldBytes), 0, false, false
}

func (r *newRows) add(vectors []*dt.Vector, rows dt.Selection) error {
	r.count += len(rows)
	return r.queue.Add(vectors, rows)
}

// inspect finds out ahead how rows will be stored.
func (r *newRows) inspect(vectors []*dt.Vector, rows dt.Selection) {
	if len(rows) == 0 {
		return
	}
	r.endsInValue = false
	for _, vector := range vectors {
		last, _ := storableValue(vector.Value(rows[len(rows)-1]))
		r.endsInValue = r.endsInValue || last.Kind != workbook.Blank && hasValue(last)
		if kind := vector.Type.Kind; kind.IsText() || kind.IsFloat() || kind.IsBinary() { // a cell holds any other value
			r.mayFail = r.mayFail || slices.ContainsFunc(rows, func(row int32) bool {
				cell, err := storableValue(vector.Value(row))
				return err != nil || isTooLong(workbook.Escape(cell.Text))
			})
		}
	}
}

// mayWait reports whether the rows can be joined to others. The next append would fill empty rows at their end.
func (r *newRows) mayWait() bool { return !r.mayFail && r.endsInValue }

// each takes out the rows, a batch at a time.
func (r *newRows) each(visit func(batch []*dt.Vector, count int) error) error {
	const batchRows = 1024
	for batch := dt.NewTable(r.columns).Vectors; ; {
		count, err := r.queue.Take(batch, batchRows)
		if count == 0 || err != nil {
			return err
		}
		if err := visit(batch, count); err != nil {
			return err
		}
	}
}
