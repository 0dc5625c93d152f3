// Package excel makes a workbook a [db.Database], as the Jet and ACE drivers do:
// sheets and ranges are its tables.
package excel

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/files"
	"github.com/dtsrun/dtsrun/internal/format/workbook"
	"github.com/dtsrun/dtsrun/model/dt"
)

// Workbook is a file and the driver's settings for it. It keeps no state, so it
// is its own session.
type Workbook struct {
	Files *files.FS
	Path  string
	// Format is as the connection string writes it: "Excel 8.0", "Excel 12.0 Xml".
	Format      string
	HasHeader   bool // HDR
	MixedAsText bool // IMEX=1
	// Switches and Memory are those of the run.
	Switches *dt.Switches
	Memory   int64
}

// Connect implements [db.Database].
func (w *Workbook) Connect(context.Context) (db.Conn, error) { return w, nil }

// Close implements [db.Database] and [db.Conn].
func (*Workbook) Close() error { return nil }

// read returns a copy of the workbook, so that it may be replaced while its rows are read.
func (w *Workbook) read(ctx context.Context) (*workbook.Book, error) {
	editing.Lock()
	defer editing.Unlock()
	if err := postponedIn(ctx).store(ctx, w); err != nil {
		return nil, err
	}
	return workbook.Read(w.Files, w.Path, w.Memory)
}

// open reads only as much of the file as is needed. The caller holds [editing] until it closes the workbook.
func (w *Workbook) open() (*workbook.Book, error) { return workbook.Open(w.Files, w.Path, w.Memory) }

// Tables implements [db.Conn]. It lists sheets and named ranges by name, as the driver writes them.
func (w *Workbook) Tables(ctx context.Context) ([]db.Table, error) {
	b, err := w.read(ctx)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	var tables []db.Table
	for _, name := range tableNames(b) {
		tables = append(tables, db.Table{Name: name})
	}
	return tables, nil
}

// Columns implements [db.Conn].
func (w *Workbook) Columns(ctx context.Context, table string) (_ []db.Column, err error) {
	editing.Lock()
	defer editing.Unlock()
	waiting := postponedIn(ctx)
	if end := waiting.endOf(w, table); end != nil {
		if end.described == nil {
			end.described, err = w.describe(ctx, table)
		}
		return slices.Clone(end.described), err
	}
	if err := waiting.store(ctx, w); err != nil {
		return nil, err
	}
	return w.describe(ctx, table)
}

func (w *Workbook) describe(ctx context.Context, table string) ([]db.Column, error) {
	book, err := w.open()
	if err != nil {
		return nil, err
	}
	defer book.Close()
	result, err := w.query(ctx, book, selectAll(table), nil)
	if err != nil {
		return nil, err
	}
	return result.Columns(), nil
}

func selectAll(table string) *statement {
	return &statement{selects: []*selectClause{{table: table, selected: []selection{{}}}}}
}

// Query implements [db.Conn]. Its rows are [db.Cells].
func (w *Workbook) Query(ctx context.Context, s db.Statement) (db.Rows, error) {
	result, _, err := w.run(ctx, s)
	if err != nil {
		return nil, err
	}
	return result, nil
}

// Exec implements [db.Conn].
func (w *Workbook) Exec(ctx context.Context, s db.Statement) (int64, error) {
	result, changed, err := w.run(ctx, s)
	if err != nil {
		return changed, err
	}
	return changed, result.Close()
}

func (w *Workbook) run(ctx context.Context, s db.Statement) (_ *rows, changed int64, err error) {
	parsed := selectAll(s.Text)
	if !s.IsTable {
		if parsed, err = parse(s.Text); err != nil {
			return nil, 0, err
		}
	}
	if len(s.Parameters) != parsed.markers {
		return nil, 0, refusef("the statement has %d parameter markers, and %d parameters", parsed.markers, len(s.Parameters))
	}
	if parsed.verb == selectVerb {
		book, err := w.read(ctx)
		if err != nil {
			return nil, 0, err
		}
		result, err := w.query(ctx, book, parsed, s.Parameters)
		if err != nil {
			return nil, 0, errors.Join(err, book.Close())
		}
		result.book = book
		return result, 0, nil
	}
	err = w.edit(ctx, func(e *editor) (err error) {
		switch parsed.verb {
		case createVerb:
			err = e.create(parsed.table, parsed.columns)
		case dropVerb:
			err = e.drop(parsed.table)
		case insertVerb:
			changed, err = e.insert(ctx, parsed, s.Parameters)
		default:
			changed, err = e.update(ctx, parsed, s.Parameters)
		}
		return err
	})
	return &rows{ctx: ctx}, changed, err
}

// Prepare implements [db.Conn].
func (w *Workbook) Prepare(_ context.Context, text string, _ []dt.Type) (db.Prepared, error) {
	if _, err := parse(text); err != nil {
		return nil, err
	}
	return db.Repeated{Conn: w, Text: text}, nil
}

// ParameterTypes implements [db.Conn]. A sheet's columns have no types for a marker to take.
func (*Workbook) ParameterTypes(_ context.Context, text string) ([]dt.Type, error) {
	return make([]dt.Type, db.CountMarkers(text, dialect)), nil
}

var errNoTransactions = errors.New("a workbook has no transactions")

// Begin implements [db.Conn], and always fails.
func (*Workbook) Begin(context.Context, sql.IsolationLevel) error { return errNoTransactions }

// Commit implements [db.Conn], and always fails.
func (*Workbook) Commit(context.Context) error { return errNoTransactions }

// Rollback implements [db.Conn], and always fails.
func (*Workbook) Rollback(context.Context) error { return errNoTransactions }

func refusef(format string, arguments ...any) error {
	return &db.Error{Message: fmt.Sprintf(format, arguments...)}
}

// refusal is something that the Excel driver does and dtsrun does not.
type refusal struct{ subject, message string }

func (r *refusal) Error() string { return r.message }

// checkWrite says why the workbook cannot be written, as far as its name and the
// connection string tell, or returns nil. The error is a *refusal.
func (w *Workbook) checkWrite() error {
	if w.isNamed(".xlsb") {
		return &refusal{"writing .xlsb", fmt.Sprintf(
			"dtsrun cannot write the .xlsb format of %s. Save the workbook as .xlsx, and redirect the connection to it with --connection 'NAME=FILE.xlsx'.", w.Path)}
	}
	return nil
}

// isNamed reports whether the workbook has an extension, and the connection string does not ask for XML.
func (w *Workbook) isNamed(extension string) bool {
	return extensionOf(w.Path) == extension && !strings.Contains(strings.ToLower(w.Format), "xml")
}

func extensionOf(path string) string {
	return strings.ToLower(path[max(strings.LastIndexByte(path, '.'), 0):])
}
