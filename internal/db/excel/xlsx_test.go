package excel

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/model/dt"
)

// load appends rows of a name and a date. An empty name stands for a row of NULLs.
func load(t *testing.T, w *Workbook, names ...string) {
	t.Helper()
	rows := dt.NewTable([]dt.Column{{Name: "name", Type: dt.String}, {Name: "day", Type: dt.Type{Kind: dt.DBDate}}})
	for _, name := range names {
		rows.Vectors[0].Append(dt.Value{Text: name, Null: name == ""})
		rows.Vectors[1].Append(dt.Value{Int: dt.TicksOf(2024, 2, 29), Null: name == ""})
	}
	loader, err := w.Load(t.Context(), db.Load{Table: "Sheet1$", Columns: []db.Column{{Column: rows.Columns[0]}, {Column: rows.Columns[1]}}})
	must(t, err, loader.Write(t.Context(), rows.Vectors, dt.AllRows(len(names))), loader.Commit(t.Context()), loader.Close())
}

// template has bold headings, a bold second row, a column of German dates and a tall fifth row.
func template(t *testing.T) (file *excelize.File, bold int) {
	file, code := excelize.NewFile(), "dd.mm.yyyy"
	bold, err := file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	must(t, err)
	german, err := file.NewStyle(&excelize.Style{CustomNumFmt: &code})
	must(t, err, file.SetColStyle("Sheet1", "C", german), file.SetSheetRow("Sheet1", "A1", &[]string{"name", "other", "day"}),
		file.SetCellStyle("Sheet1", "A1", "C1", bold), file.SetCellStyle("Sheet1", "A2", "B2", bold), file.SetRowHeight("Sheet1", 5, 40))
	return file, bold
}

func reopened(t *testing.T, w *Workbook) *excelize.File {
	t.Helper()
	file, err := excelize.OpenFile(w.Path)
	must(t, err)
	return file
}

func TestChangesKeepTheRestOfASheet(t *testing.T) {
	file, bold := template(t)
	must(t, file.MergeCell("Sheet1", "F1", "G1"))
	w := saved(t, file)
	w.HasHeader = true
	load(t, w, "a<&>", "", "b", "c", "d")
	_, err := w.Exec(t.Context(), db.Statement{Text: "UPDATE [Sheet1$] SET other = 'x', name = 'e', other = 'y' WHERE name = 'c'"})
	must(t, err)

	file = reopened(t, w)
	rows, _ := file.GetRows("Sheet1")
	heading, _ := file.GetCellStyle("Sheet1", "C1")
	first, _ := file.GetCellStyle("Sheet1", "A2")
	height, _ := file.GetRowHeight("Sheet1", 5)
	merged, _ := file.GetMergeCells("Sheet1")
	got := fmt.Sprint(rows[1:], heading == bold, first == bold, height, len(merged))
	if want := "[[a<&>  29.02.2024] [] [b  29.02.2024] [e y 29.02.2024] [d  29.02.2024]] true true 40 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDroppingASharedFormulaLeavesNoCellThatNeedsIt(t *testing.T) {
	file, shared, cells := excelize.NewFile(), excelize.STCellFormulaTypeShared, "A1:A3"
	must(t, file.SetCellFormula("Sheet1", "A1", "1+1", excelize.FormulaOpts{Type: &shared, Ref: &cells}), file.SetCellFormula("Sheet1", "B3", "2+2"))
	w := saved(t, file)
	_, err := w.Exec(t.Context(), db.Statement{Text: "DROP TABLE [Sheet1$A1:A1]"})
	must(t, err)
	table, err := db.QueryTable(t.Context(), w, db.Statement{Text: "SELECT F1 FROM [Sheet1$A1:A9]"})
	must(t, err)
	if kept, _ := reopened(t, w).GetCellFormula("Sheet1", "B3"); kept != "2+2" || table.Len() > 0 {
		t.Errorf("B3 has the formula %q, and column A %d cells", kept, table.Len())
	}
}

// A load goes on from the end of the one before, unless that has ended above other rows or in NULLs.
func TestManyLoadsGiveTheRowsOfOne(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	file, _ := template(t)
	w := saved(t, file)
	w.HasHeader = true
	want := []string{"name"}
	for i := range 20 {
		var names []string
		for range 1 + r.IntN(3) {
			names = append(names, []string{"", fmt.Sprint("n", i), "z"}[r.IntN(3)])
		}
		load(t, w, names...)
		for want = append(want, names...); want[len(want)-1] == ""; {
			want = want[:len(want)-1]
		}
	}
	// The first reads through excelize, and the second checks the sheet's checksum and stated size.
	columns, err := reopened(t, w).GetCols("Sheet1")
	must(t, err)
	table, err := db.QueryTable(t.Context(), w, db.Statement{Text: "Sheet1$", IsTable: true})
	must(t, err)
	if !slices.Equal(columns[0], want) || table.Len() != len(want)-1 {
		t.Errorf("got %d rows, %q; want %q", table.Len(), columns[0], want)
	}
}

// A loop stays linear because a load leaves the sheet's edges known. Any other change must make them unknown again.
func TestEdgesAreRememberedUntilAnotherChange(t *testing.T) {
	file := excelize.NewFile()
	must(t, file.SetSheetRow("Sheet1", "B1", &[]string{"name", "day", "note"}))
	w := saved(t, file)
	w.HasHeader = true
	check := func(want string) {
		t.Helper()
		book, err := w.read(t.Context())
		must(t, err)
		table, err := db.QueryTable(t.Context(), w, db.Statement{Text: "Sheet1$", IsTable: true})
		must(t, err)
		if got := fmt.Sprintf("%v, %d rows from %s", book.Sheets[0].Known, table.Len(), table.Columns[0].Name); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	exec := func(text string) {
		t.Helper()
		_, err := w.Exec(t.Context(), db.Statement{Text: text})
		must(t, err)
	}
	load(t, w, slices.Repeat([]string{"a"}, surveyRows+10)...)
	exec("INSERT INTO [Sheet1$] (name, note) VALUES ('b', '')")
	check("{2 4 268 2}, 267 rows from name")
	exec("INSERT INTO [Sheet1$A268:A] VALUES ('left')")
	check("{0 0 269 1}, 268 rows from F1")
}

// rewritten returns a new workbook, with some text of one part replaced.
func rewritten(t *testing.T, name, old, replacement string) *Workbook {
	t.Helper()
	file := excelize.NewFile()
	buffer, err := file.WriteToBuffer()
	must(t, err)
	file, err = excelize.OpenReader(buffer)
	must(t, err)
	part, _ := file.Pkg.Load(name)
	file.WorkBook, file.Styles = nil, nil
	file.Pkg.Store(name, bytes.ReplaceAll(part.([]byte), []byte(old), []byte(replacement)))
	return saved(t, file)
}

func TestAWorkbookThatStatesItsConformanceIsKeptWhole(t *testing.T) {
	w := rewritten(t, "xl/workbook.xml", "<workbook ", `<workbook conformance="transitional" `)
	for _, table := range []string{"a", "b"} {
		_, err := w.Exec(t.Context(), db.Statement{Text: "CREATE TABLE " + table + " (name text)"})
		must(t, err)
	}
	if tables, err := w.Tables(t.Context()); len(tables) != 5 {
		t.Errorf("got %v, %v", tables, err)
	}
	w = rewritten(t, "xl/workbook.xml", "http://schemas.openxmlformats.org/spreadsheetml/2006/main", "http://purl.oclc.org/ooxml/spreadsheetml/main")
	if _, err := w.Exec(t.Context(), db.Statement{Text: "CREATE TABLE a (name text)"}); err == nil || !strings.Contains(err.Error(), "Strict Open XML") {
		t.Errorf("got %v", err)
	}
}

func TestADateIsRefusedByAWorkbookWithoutStyles(t *testing.T) {
	w := rewritten(t, "xl/styles.xml", "cellXfs", "unknown")
	if _, err := w.Exec(t.Context(), db.Statement{Text: "INSERT INTO [Sheet1$] VALUES (#2020-01-02#)"}); err == nil || !strings.Contains(err.Error(), "needs a style") {
		t.Errorf("got %v", err)
	}
}
