// Package workbook reads the cells of .xlsx and .xls workbooks, with their types, and changes them.
//
// It does not use excelize's row iterator, which gives every cell as text, so that
// the number 1 and the text "1" look alike, and ends quietly at a damaged sheet.
package workbook

import (
	"archive/zip"
	"errors"
	"strings"
)

// The size of the largest sheet.
const (
	MaxRows    = 1 << 20
	MaxColumns = 1 << 14
)

// Book is an opened workbook. It serves one goroutine, which must close it.
type Book struct {
	Storage
	Sheets []Sheet
	Names  []Name
	// IsBinary says that it is in the .xls format, whatever its file is called.
	IsBinary bool
	// From1904 says that its dates count from 1904.
	From1904 bool

	// It was read from the archive of an .xlsx, or else from the stream of records of an .xls, which a compound file may hold.
	archive *zip.Reader
	// textsPart names the member of the archive that holds its shared strings.
	textsPart        string
	isStrict         bool
	compound, stream span
	// summary is that of the stream, and isOwn says that this process has written it.
	summary summary
	isOwn   bool
}

// Sheet is a worksheet.
type Sheet struct {
	Name string
	// Open starts to read it.
	Open func() (Reader, error)
	// Part, in an .xlsx, is the name of its member of the archive.
	Part string
	// Known is filled in if this process has written the sheet.
	Known Extent
}

// Extent says where a sheet's values lie, so that it need not be read to find out. What is not known is 0.
type Extent struct {
	// Left and Right are its first and last columns.
	Left, Right int
	// LastRow is its last row, and LastColumn a column that has a value there.
	LastRow, LastColumn int
}

// Name is a named range.
type Name struct {
	Name string
	// Scope is the sheet that it is local to, if any.
	Scope string
	Sheet string
	Area  Area
}

// Reader reads the rows of a sheet from the top, leaving out those without a value.
type Reader interface {
	// Next returns the next row, whose cells it appends to spare[:0], or io.EOF.
	Next(spare []Cell) (Row, error)
	// Width is the last column that the sheet claims to use, which may be wrong, or 0. It is known after the first Next.
	Width() int
}

// Row holds a row's cells that have a value, from left to right. Rows and columns count from 1.
type Row struct {
	Number int
	Cells  []Cell
}

// Kind is the type of a cell.
type Kind uint8

// The kinds. A Number, Currency or Date differs only by its number format.
const (
	Blank Kind = iota
	Number
	Currency
	Date
	Bool
	Text
	// Error is #N/A or the like, or a formula that was saved without its result.
	Error
)

// Cell is a value.
type Cell struct {
	Column int
	Kind   Kind
	// HasHalfCharacter says that Text has U+FFFD for half of a surrogate pair.
	HasHalfCharacter bool
	// Number holds a Bool as 0 or 1, and a Date as days since 1899-12-30.
	Number float64
	Text   string
	Format *Format
}

// Sheet returns the sheet with a name, in any case, or nil.
func (b *Book) Sheet(name string) *Sheet {
	for i := range b.Sheets {
		if strings.EqualFold(b.Sheets[i].Name, name) {
			return &b.Sheets[i]
		}
	}
	return nil
}

var errEncrypted = errors.New("it is encrypted, which the Excel driver cannot read either; save it without a password")
