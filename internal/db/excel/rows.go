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

// rows is the result of a statement. Without scans it has no result set.
type rows struct {
	ctx context.Context //nolint:containedctx // db.Rows.Next takes none
	// book, if not nil, is closed with it.
	book  *workbook.Book
	scans []*scan // those that are not yet read to their end
	// types and result describe the columns. typeErr says why the parts of a UNION have none in common.
	types   []column
	result  []db.Column
	typeErr error
	order   []sortKey
	// orderColumns are the columns by which a UNION is sorted.
	orderColumns []int

	// mustGather says that all rows are needed before the first can be given. gathered then holds them.
	mustGather bool
	gathered   []resultRow
	given      int // of the first scan's rows
	spare      []workbook.Cell

	lenient bool
	origins []resultRow // of the last batch
	faults  map[int]dt.Faults
}

func (w *Workbook) query(ctx context.Context, book *workbook.Book, s *statement, parameters []*db.Parameter) (*rows, error) {
	r := &rows{ctx: ctx, order: s.order, mustGather: s.order != nil}
	for _, clause := range s.selects {
		part, err := w.newScan(book, clause, parameters)
		if err != nil {
			return nil, err
		}
		if r.scans = append(r.scans, part); len(part.outputs) != len(r.scans[0].outputs) {
			return nil, refusef("the parts of the UNION have %d and %d columns", len(r.scans[0].outputs), len(part.outputs))
		}
		r.mustGather = r.mustGather || clause.distinct || clause.unites
	}
	r.describe()
	return r, r.bindOrder()
}

// describe gives each column the name that it has in the first SELECT, and a type that serves all.
func (r *rows) describe() {
	r.types, r.result, r.typeErr = nil, nil, nil
	for i, out := range r.scans[0].outputs {
		var common column
		for _, part := range r.scans {
			kind, err := commonKind(common.kind, part.typeOf(i).kind)
			common, r.typeErr = column{kind: kind, long: common.long || part.typeOf(i).long}, cmp.Or(r.typeErr, err)
		}
		common.kind = cmp.Or(common.kind, workbook.Text)
		r.types, r.result = append(r.types, common), append(r.result, db.Column{Column: dt.Column{Name: out.name, Type: common.dataType()}})
	}
}

func (r *rows) Columns() []db.Column { return r.result }

// Expect implements [db.Cells].
func (r *rows) Expect(types []dt.Type) {
	if r.lenient = true; r.scans == nil {
		return
	}
	for _, part := range r.scans {
		for i, wanted := range types {
			part.expect(i, wanted)
		}
	}
	r.describe()
}

func (r *rows) Last() db.CellBatch {
	origins := r.origins
	return db.CellBatch{Faults: r.faults, Locate: func(row int32) string {
		return fmt.Sprintf("%s, row %d", origins[row].from.grid.where, origins[row].number)
	}}
}

func (r *rows) Next(vectors []*dt.Vector, limit int) (int, error) {
	if err := cmp.Or(context.Cause(r.ctx), r.typeErr); err != nil {
		return 0, err
	}
	if r.mustGather {
		if err := r.gather(); err != nil {
			return 0, err
		}
	}
	r.origins, r.faults = nil, map[int]dt.Faults{}
	return db.Fill(vectors, limit, func(at int32) (size int, ok bool, err error) {
		row, err := r.nextRow()
		if row.cells == nil {
			return 0, false, err
		}
		if row.faults != nil && !r.lenient {
			return 0, false, r.refuse(row)
		}
		for i, fault := range row.faults {
			fault.Row = at
			r.faults[i] = append(r.faults[i], fault)
		}
		for i, cell := range row.cells {
			store(vectors[i], at, cell)
			size += len(cell.Text)
		}
		r.origins, r.spare = append(r.origins, resultRow{from: row.from, number: row.number}), row.cells
		return size, true, nil
	})
}

// refuse returns the error for a row's first cell of another type.
func (r *rows) refuse(row resultRow) error {
	i := slices.Min(slices.Collect(maps.Keys(row.faults)))
	return refusef("%s: column %q: %s", row.from.grid.where, row.from.names[row.from.outputs[i].index], row.faults[i].Message)
}

func (r *rows) nextRow() (row resultRow, err error) {
	if len(r.gathered) > 0 {
		row, r.gathered = r.gathered[0], r.gathered[1:]
		return row, nil
	}
	for ; len(r.scans) > 0; r.scans, r.given = r.scans[1:], 0 {
		if r.given++; r.given <= cmp.Or(r.scans[0].top, workbook.MaxRows) {
			if row, err = r.scans[0].nextRow(r.types, r.spare); row.cells != nil || err != nil {
				return row, err
			}
		}
	}
	return resultRow{}, nil
}

func (*rows) NextResult() (bool, error) { return false, nil }

func (r *rows) Close() error {
	if r.scans = nil; r.book == nil {
		return nil
	}
	return r.book.Close()
}
