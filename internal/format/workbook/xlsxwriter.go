package workbook

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/dtsrun/dtsrun/internal/format/xmlscan"
)

// sheetOutline is what stands around the rows of a sheet.
type sheetOutline struct {
	// head is the XML before the sheet's stated size, and tail that from the end of its rows on.
	head, tail string
	// prefix is that of its elements, with its colon.
	prefix string
	// stated is the last cell of its size.
	stated       Area
	columnStyles []columnStyle
}

type columnStyle struct{ first, last, style int }

func (o *sheetOutline) styleOf(column int) int {
	for _, c := range o.columnStyles {
		if c.first <= column && column <= c.last {
			return c.style
		}
	}
	return 0
}

// SheetHooks are what a [SheetWriter] needs of the rest of its workbook.
type SheetHooks struct {
	// DateStyle returns the style for a date in a cell that has had another.
	DateStyle func(style int, days float64) (int, error)
	// FormulaRemoved is told of each cell that loses its formula.
	FormulaRemoved func(reference string) error
	// Spool keeps the compressed rows, which are written whole and then read once.
	Spool io.ReadWriter
}

// SheetWriter copies a sheet of an .xlsx, and changes cells on the way.
type SheetWriter struct {
	ending
	part  string
	hooks SheetHooks
	// replaced is the old part. source copies it, unless the sheet goes on from its ending: then earlier gives its compressed rows.
	replaced *zip.File
	source   *sheetCopier
	earlier  io.LimitedReader
	// column is that of the last cell that was set.
	column int

	// The rows pass through text, deflater and deflated to the spool. spooled counts what has reached that.
	text, deflated *bufio.Writer
	deflater       *flate.Writer
	spooled        summary
	// isRowOpen says that LastRow has not ended, and isRowOld that the source has it too.
	isRowOpen, isRowOld bool
	rowStyle            int
	// hasLaterRows says that the finished sheet has rows below the last that was set.
	hasLaterRows bool
}

// Writer returns the writer of a sheet, which will set no cell above a row.
func (p *SheetParts) Writer(sheet *Sheet, row int, hooks SheetHooks) (*SheetWriter, error) {
	w := &SheetWriter{part: sheet.Part, hooks: hooks, replaced: p.parts[partKey(sheet.Part)]}
	if w.replaced == nil {
		return nil, fmt.Errorf("its part %s is missing", sheet.Part)
	}
	w.deflated = bufio.NewWriterSize(io.MultiWriter(hooks.Spool, &w.spooled), 64<<10)
	w.deflater, _ = flate.NewWriter(w.deflated, flate.DefaultCompression) // the level is valid
	w.text = bufio.NewWriterSize(io.MultiWriter(w.deflater, &w.rows), 64<<10)
	if known, isKnown := endingOf(w.replaced); isKnown && known.LastRow < row {
		return w, w.goOnFrom(known)
	}
	part, err := w.replaced.Open()
	if err != nil {
		return nil, err
	}
	w.source = &sheetCopier{tokens: &tokens{part: part}, formulaRemoved: hooks.FormulaRemoved, removed: map[string]bool{}}
	w.readOutline()
	return w, w.source.err
}

// readOutline copies all that precedes the rows.
func (w *SheetWriter) readOutline() {
	var head strings.Builder
	s := w.source
	s.out = &head
	if s.at("worksheet") {
		w.prefix = strings.Clone(strings.TrimSuffix(xmlscan.Written(s.name), "worksheet"))
		s.copyTag()
	}
	for s.at("sheetPr") {
		s.copyElement()
	}
	if s.at("dimension") {
		w.stated, _ = ParseArea(s.attribute("ref"))
		s.skipElement()
	}
	for w.head, s.out = head.String(), w.text; s.err == nil && !s.at("sheetData"); s.copyTag() {
		if s.at("col") {
			w.columnStyles = append(w.columnStyles, columnStyle{s.number("min"), s.number("max"), s.number("style")})
		}
	}
	s.copyTag()
}

// Cover makes the sheet's stated size cover an area.
func (w *SheetWriter) Cover(area Area) {
	w.stated.Right, w.stated.Bottom = max(w.stated.Right, area.Right), max(w.stated.Bottom, area.Bottom)
}

// RememberEdges gives the columns of the finished sheet's [Extent].
func (w *SheetWriter) RememberEdges(left, right int) { w.Left, w.Right = left, right }

func (w *SheetWriter) dimension() string {
	if w.stated.Right == 0 {
		return ""
	}
	return "<" + w.prefix + `dimension ref="A1:` + Reference(w.stated.Right, w.stated.Bottom) + `"/>`
}

// SetCell gives a cell a value, and keeps its style. Cells must be set row by row, from the left.
// With keepsFormula, the error for a cell that has one is [ErrFormula].
func (w *SheetWriter) SetCell(row int, cell Cell, keepsFormula bool) (err error) {
	if cmp.Or(cmp.Compare(row, w.LastRow), cmp.Compare(cell.Column, w.column)) <= 0 {
		return errors.New("it comes before a cell that was already written")
	}
	if row > w.LastRow {
		w.startRow(row)
	}
	style, s := 0, w.source
	if w.isRowOld {
		for s.at("c") && s.column < cell.Column {
			s.copyElement()
		}
		if s.at("c") && s.column == cell.Column {
			if style = s.number("s"); s.skipElement() && keepsFormula {
				return ErrFormula
			}
		}
	}
	if style = cmp.Or(style, w.rowStyle, w.styleOf(cell.Column)); cell.Kind == Date {
		style, err = w.hooks.DateStyle(style, cell.Number)
	}
	if w.column = cell.Column; cell.Kind != Blank && (cell.Kind != Text || cell.Text != "") {
		w.LastColumn = cell.Column
	}
	_, _ = w.text.Write(w.appendCell(w.text.AvailableBuffer(), style, cell)) // the buffer keeps its error for Flush
	if s != nil && s.err != nil {
		return s.err
	}
	return err
}

func (w *SheetWriter) startRow(row int) {
	w.endRow()
	s := w.source
	for s != nil && s.at("row") && s.row < row {
		s.copyElement()
	}
	w.LastRow, w.LastColumn, w.rowStyle = row, 0, 0
	w.isRowOpen, w.isRowOld = true, s != nil && s.at("row") && s.row == row
	if !w.isRowOld {
		fmt.Fprintf(w.text, `<%srow r="%d">`, w.prefix, row)
		return
	}
	// The columns that a row spans are only a hint, which may no longer hold.
	s.attributes = slices.DeleteFunc(s.attributes, func(a xml.Attr) bool { return a.Name.Local == "spans" })
	w.rowStyle = s.number("s")
	s.copyTag()
}

func (w *SheetWriter) endRow() {
	switch {
	case !w.isRowOpen:
	case w.isRowOld:
		w.source.copyChildren()
		w.source.copyTag()
	default:
		_, _ = w.text.WriteString("</" + w.prefix + "row>")
	}
	w.isRowOpen = false
}

func (w *SheetWriter) appendCell(text []byte, style int, cell Cell) []byte {
	add := func(pieces ...string) {
		for _, piece := range pieces {
			text = append(text, piece...)
		}
	}
	p := w.prefix
	add("<", p, `c r="`, letters(cell.Column))
	if text = strconv.AppendInt(text, int64(w.LastRow), 10); style != 0 {
		add(`" s="`, strconv.Itoa(style))
	}
	switch cell.Kind {
	case Blank:
		add(`">`)
	case Text, Error:
		add(`" t="inlineStr"><`, p, "is><", p, `t xml:space="preserve">`, textEscaper.Replace(cell.Text), "</", p, "t></", p, "is>")
	default:
		if cell.Kind == Bool {
			add(`" t="b`)
		}
		add(`"><`, p, "v>")
		text = strconv.AppendFloat(text, cell.Number, 'f', -1, 64)
		add("</", p, "v>")
	}
	add("</", p, "c>")
	return text
}

// Finish copies the rest of the sheet.
func (w *SheetWriter) Finish() error {
	w.endRow()
	s := w.source
	if s == nil {
		return nil
	}
	s.copyChildren()
	w.hasLaterRows = s.row > w.LastRow
	var tail strings.Builder
	s.out = &tail
	s.copyTag()
	s.copyChildren()
	s.copyTag()
	if w.tail = tail.String(); s.err != nil {
		return s.err
	}
	return s.finish()
}
