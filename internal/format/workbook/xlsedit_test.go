package workbook

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
)

// cellsOf returns the values of a workbook's first sheet by their references, and its last row.
func cellsOf(t *testing.T, book *Book) (cells map[string]string, last int) {
	t.Helper()
	reader, err := book.Sheets[0].Open()
	if err != nil {
		t.Fatal(err)
	}
	cells = map[string]string{}
	for row, err := reader.Next(nil); err == nil; row, err = reader.Next(nil) {
		if row.Number <= last {
			t.Fatalf("row %d comes after row %d", row.Number, last)
		}
		for _, cell := range row.Cells {
			cells[Reference(cell.Column, row.Number)], last = cell.String(), row.Number
		}
	}
	return cells, last
}

// Each round leaves the rows that it does not change as bytes, and may tell the next where the sheet ends.
func TestAnXLSKeepsItsCellsThroughManyChanges(t *testing.T) {
	for _, memory := range []int64{0, 8 << 10} {
		t.Run(fmt.Sprint("memory ", memory), func(t *testing.T) { changeManyTimes(t, &Book{Storage: Storage{Memory: memory, Folder: t.TempDir()}}) })
	}
}

func changeManyTimes(t *testing.T, book *Book) {
	defer book.Close()
	random, want, bottom, known := rand.New(rand.NewPCG(1, 0)), map[string]string{}, 0, 0
	for round := range 80 {
		e, err := EditXLS(book)
		if err == nil && round == 0 {
			err = e.AddSheet("s")
		}
		first := bottom + 1
		if round%3 == 2 {
			first = 1 + random.IntN(bottom)
		}
		for row, end := first, first+1+random.IntN(150); row < end && err == nil; row += 1 + random.IntN(8)/7*random.IntN(40) {
			for column := 1 + random.IntN(3); column < 6 && err == nil; column += 1 + random.IntN(3) {
				cell := []Cell{{Kind: Number, Number: float64(round)}, {Kind: Text, Text: fmt.Sprint("é", random.Int())}, {Kind: Bool}, {}}[random.IntN(4)]
				cell.Column = column
				if want[Reference(column, row)], err = cell.String(), e.SetCell("s", row, cell); cell.Kind == Blank {
					delete(want, Reference(column, row))
				}
			}
			bottom = max(bottom, row)
		}
		if err == nil {
			book, err = book.Derive(e.Write)
		}
		if err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		got, last := cellsOf(t, book)
		if !maps.Equal(got, want) {
			t.Fatalf("round %d leaves %d cells, which are not the %d that were set", round, len(got), len(want))
		}
		if extent := book.Sheets[0].Known; extent.LastRow > 0 {
			if known++; extent.LastRow != last || got[Reference(extent.LastColumn, last)] == "" {
				t.Fatalf("round %d ends in row %d, and is taken to end at %+v", round, last, extent)
			}
		}
	}
	if known == 0 {
		t.Error("no round knew where its sheet ends")
	}
}

// The sheet has its rows out of order, a formula with its text, a run of numbers and a chart.
func TestAChangeKeepsTheCellsOfAnUntidySheet(t *testing.T) {
	book, err := parsed(binaryWorkbook())
	if err != nil {
		t.Fatal(err)
	}
	e, err := EditXLS(book)
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(e.SetCell("S", 2, Cell{Column: 2, Kind: Text, Text: "new"}), e.SetCell("S", 99, Cell{Column: 1, Kind: Bool}))
	if got, want := dump(book.Derive(e.Write)), "A1:t:éŁ B1:t:z A2:n:-7 B2:t:new A3:t:ok B3:n:3 C3:e:#NUM! A99:b:FALSE N="; err != nil || !strings.HasPrefix(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if e.SetCell("S", 1, Cell{Column: 1}) == nil {
		t.Error("a cell above the changes was set")
	}
}
