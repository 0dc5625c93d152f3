package excel

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/dtsrun/dtsrun/internal/format/workbook"
	"github.com/dtsrun/dtsrun/internal/spill"
)

// xlsxFile is a [file] in the .xlsx format. excelize would load a sheet whole, so it has only
// empty ones, and cells are changed in a stream.
type xlsxFile struct {
	book   *excelize.File
	before *workbook.Book
	// isXLSM says that it may have macros.
	isXLSM bool
	// sheets is nil in a new workbook, which has only the sheet that excelize starts with.
	sheets *workbook.SheetParts
	// stream is the one sheet that a statement changes, once it has started to.
	stream *workbook.SheetWriter
	spool  *spill.Spool
	// keepsFormulas refuses a change to a cell that has one.
	keepsFormulas bool
	dateStyles    map[string]int
	// hasFormat says of styles whether they have a number format.
	hasFormat map[int]bool
}

func openXLSX(before *workbook.Book, isNew, isXLSM bool) (_ *xlsxFile, err error) {
	x := &xlsxFile{before: before, isXLSM: isXLSM, dateStyles: map[string]int{}, hasFormat: map[int]bool{0: false}}
	x.spool = &spill.Spool{File: spill.File{Folder: before.Folder}}
	var skeleton io.Reader
	if isNew {
		x.book = excelize.NewFile()
	} else if x.sheets, skeleton, err = workbook.SetAside(before); err == nil {
		x.book, err = excelize.OpenReader(skeleton)
	}
	if err != nil {
		return nil, err
	}
	// With this attribute, which only states the default, excelize would leave out the declarations of namespaces.
	x.book.WorkBook.Conformance = ""
	// The extension tells excelize which content type to declare.
	if x.book.Path = "workbook.xlsx"; isXLSM {
		x.book.Path = "workbook.xlsm"
	}
	return x, nil
}

func (x *xlsxFile) Write(out io.Writer) error {
	if x.sheets == nil {
		return x.book.Write(out)
	}
	// The rest of the stream may yet remove formulas.
	if x.stream != nil {
		if err := x.stream.Finish(); err != nil {
			return err
		}
	}
	var skeleton bytes.Buffer
	if err := x.book.Write(&skeleton); err != nil {
		return err
	}
	return x.sheets.Restore(out, skeleton.Bytes(), x.stream)
}

func (x *xlsxFile) Close() error { return errors.Join(x.book.Close(), x.spool.Close()) }

// AddSheet starts anew from the workbook that has the sheet, so that its cells are set like any others.
func (x *xlsxFile) AddSheet(name string) (err error) {
	if x.sheets == nil {
		err = x.book.SetSheetName(x.book.GetSheetName(0), name)
	} else {
		_, err = x.book.NewSheet(name)
	}
	if err != nil {
		return err
	}
	grown, err := x.before.Derive(x.Write)
	if err != nil {
		return err
	}
	next, err := openXLSX(grown, false, x.isXLSM)
	if err == nil {
		err, *x = x.Close(), *next
	}
	return err
}

func (x *xlsxFile) Forget(name workbook.Name) error {
	saved := x.book.GetDefinedName()
	i := slices.IndexFunc(saved, func(other excelize.DefinedName) bool {
		return strings.EqualFold(strings.TrimPrefix(other.Name, "_xlnm."), name.Name) && (other.Scope == name.Scope || name.Scope == "" && other.Scope == "Workbook")
	})
	if i < 0 {
		return nil
	}
	return x.book.DeleteDefinedName(&saved[i])
}

func (x *xlsxFile) Define(name workbook.Name) error {
	if err := x.Forget(name); err != nil {
		return err
	}
	return x.book.SetDefinedName(&excelize.DefinedName{Name: name.Name, Scope: name.Scope, RefersTo: name.Formula()})
}

// SetCell takes the cells of a sheet row by row, from the left.
func (x *xlsxFile) SetCell(sheet string, row int, cell workbook.Cell) error {
	if cell.Text = workbook.Escape(cell.Text); isTooLong(cell.Text) {
		return fmt.Errorf("with its escapes the text is longer than the %d characters that a cell holds", longestText)
	}
	writer, err := x.writer(sheet, row)
	if err != nil {
		return err
	}
	return writer.SetCell(row, cell, x.keepsFormulas)
}

// writer returns the stream of a sheet, which changes from a row on.
func (x *xlsxFile) writer(sheet string, row int) (_ *workbook.SheetWriter, err error) {
	if x.stream == nil {
		x.stream, err = x.sheets.Writer(x.before.Sheet(sheet), row, workbook.SheetHooks{
			DateStyle: x.dateStyle, Spool: x.spool,
			// This takes the cell off the list of formulas, where it would make Excel call the workbook corrupt.
			FormulaRemoved: func(reference string) error { return x.book.SetCellFormula(sheet, reference, "") },
		})
	}
	return x.stream, err
}

// dateStyle returns a style that shows a date, which is a cell's own if that has a number format.
func (x *xlsxFile) dateStyle(own int, days float64) (_ int, err error) {
	if styles := x.book.Styles.CellXfs; styles == nil || len(styles.Xf) == 0 {
		return 0, errors.New("a date needs a style, and the workbook was saved without any; save it again from Excel")
	}
	if _, isKnown := x.hasFormat[own]; !isKnown {
		style, err := x.book.GetStyle(own)
		if err != nil {
			return 0, err
		}
		x.hasFormat[own] = style.NumFmt != 0 || style.CustomNumFmt != nil
	}
	if x.hasFormat[own] {
		return own, nil
	}
	code := "yyyy-mm-dd hh:mm:ss"
	if days > 0 && days < 1 {
		code = "hh:mm:ss"
	} else if days == math.Trunc(days) {
		code = "yyyy-mm-dd"
	}
	if x.dateStyles[code] == 0 {
		x.dateStyles[code], err = x.book.NewStyle(&excelize.Style{CustomNumFmt: &code})
	}
	return x.dateStyles[code], err
}

// cover makes the sheet's stated size cover an area, whose rows are about to change.
func (x *xlsxFile) cover(sheet string, area workbook.Area) error {
	writer, err := x.writer(sheet, area.Top)
	if err == nil {
		writer.Cover(area)
	}
	return err
}

// prepareAppend makes the stated size cover the new rows of a table, and notes the edges of a whole sheet for the next survey.
func (x *xlsxFile) prepareAppend(table *grid, rows workbook.Area) error {
	err := x.cover(table.sheet.Name, rows)
	if err == nil && table.hasSheetEdges {
		x.stream.RememberEdges(rows.Left, rows.Right)
	}
	return err
}

// prepareUpdate has a cell with a formula refused, and makes the stated size cover any other.
func (x *xlsxFile) prepareUpdate(sheet string, column, row int) error {
	x.keepsFormulas = true
	return x.cover(sheet, workbook.Area{Top: row, Bottom: row, Right: column})
}
