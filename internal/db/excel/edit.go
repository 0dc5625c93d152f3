package excel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/dtsrun/dtsrun/internal/format/workbook"
)

// editing makes changes take turns, so that each starts from the one before,
// even through two connections to one file. Windows replaces no file that is
// open, so whoever holds one open takes a turn too.
var editing sync.Mutex

// file is a workbook that is being changed, in one of the two formats.
type file interface {
	AddSheet(name string) error
	SetCell(sheet string, row int, cell workbook.Cell) error
	Define(name workbook.Name) error
	Forget(name workbook.Name) error
	Write(out io.Writer) error
}

// editor changes one table of a workbook.
type editor struct {
	*Workbook
	// before is the workbook as it was.
	before   *workbook.Book
	file     file
	mostRows int
	// missing is why a new workbook could not be read.
	missing error
}

// edit changes the workbook, once it is up to date.
func (w *Workbook) edit(ctx context.Context, change func(*editor) error) error {
	editing.Lock()
	defer editing.Unlock()
	if err := postponedIn(ctx).forget(ctx, w); err != nil {
		return err
	}
	return w.replace(change)
}

// replace replaces the workbook with a changed one, or leaves it as it was. The caller holds [editing].
func (w *Workbook) replace(change func(*editor) error) error {
	if err := w.checkWrite(); err != nil {
		return err
	}
	// The file is claimed before it is read, so that no other run changes it in between.
	_, err := w.Files.WriteFile(w.Path, true, func(out io.Writer) error {
		e := &editor{Workbook: w, mostRows: workbook.MaxRows}
		defer e.close()
		if err := e.start(); err != nil {
			return err
		}
		if err := change(e); err != nil {
			return err
		}
		return e.file.Write(out)
	})
	return err
}

// start keeps the format that a workbook has, whatever its name.
func (e *editor) start() (err error) {
	if e.before, err = e.open(); errors.Is(err, fs.ErrNotExist) {
		e.before, e.missing = &workbook.Book{Storage: workbook.Storage{Memory: e.Memory, Folder: e.Files.Sandbox}, IsBinary: e.isNamed(".xls")}, err
	} else if err != nil {
		return err
	}
	var opened file
	if e.before.IsBinary {
		e.mostRows = workbook.MaxXLSRows
		opened, err = workbook.EditXLS(e.before)
	} else {
		opened, err = openXLSX(e.before, e.missing != nil, extensionOf(e.Path) == ".xlsm")
	}
	if err != nil {
		return fmt.Errorf("cannot change the workbook %s: %w", e.Path, err)
	}
	e.file = opened
	return nil
}

func (e *editor) close() {
	if closer, closes := e.file.(io.Closer); closes {
		closer.Close()
	}
	if e.before != nil {
		e.before.Close()
	}
}

func (e *editor) setCell(sheet string, row int, cell workbook.Cell) error {
	if err := e.file.SetCell(sheet, row, cell); err != nil {
		return fmt.Errorf("cell %s: %w", workbook.Reference(cell.Column, row), err)
	}
	return nil
}

func (e *editor) table(name string) (place, error) {
	if e.missing != nil {
		return place{}, e.missing
	}
	return e.find(e.before, name)
}

// create adds a sheet with a row of headings, and a range of the same name. It
// reuses a sheet that is empty, as DROP TABLE leaves it.
func (e *editor) create(table string, columns []string) error {
	const longestSheetName = 31
	name := rangeName(e.before, strings.TrimSuffix(workbook.Unquote(table), "$"))
	sheet := string([]rune(name)[:min(len([]rune(name)), longestSheetName)])
	existing := e.before.Sheet(sheet)
	if at, err := e.find(e.before, table); err == nil {
		existing = at.sheet
	}
	var err error
	if existing != nil {
		sheet = existing.Name
		err = e.eachCell(place{sheet: existing, area: workbook.WholeSheet}, func(workbook.Cell, int) error {
			return refusef("the table %q already exists in %s", table, e.Path)
		})
	} else {
		err = e.file.AddSheet(sheet)
	}
	for i := 0; i < len(columns) && err == nil; i++ {
		err = e.setCell(sheet, 1, workbook.Cell{Column: i + 1, Kind: workbook.Text, Text: columns[i]})
	}
	if err != nil {
		return err
	}
	return e.file.Define(workbook.Name{Name: name, Sheet: sheet, Area: workbook.Area{Top: 1, Left: 1, Bottom: 1, Right: len(columns)}})
}

// drop clears a table's cells and forgets its range. The sheet stays, as the driver leaves it.
func (e *editor) drop(table string) error {
	at, err := e.table(table)
	if err != nil {
		return err
	}
	err = e.eachCell(at, func(cell workbook.Cell, row int) error {
		return e.setCell(at.sheet.Name, row, workbook.Cell{Column: cell.Column})
	})
	if err != nil || at.name == nil {
		return err
	}
	return e.file.Forget(*at.name)
}
