package workbook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/dtsrun/dtsrun/internal/spill"
)

// The size of the largest sheet of an .xls.
const (
	MaxXLSRows    = 1 << 16
	MaxXLSColumns = 1 << 8
)

// The further kinds of record that an editor knows.
const (
	recordFont       = 0x0031
	recordWindow1    = 0x003D
	recordCodePage   = 0x0042
	recordColInfo    = 0x007D
	recordMulBlank   = 0x00BE
	recordDBCell     = 0x00D7
	recordDrawings   = 0x00EB
	recordExtSST     = 0x00FF
	recordTabIDs     = 0x013D
	recordRecalcID   = 0x01C1
	recordBlank      = 0x0201
	recordRow        = 0x0208
	recordIndex      = 0x020B
	recordArray      = 0x0221
	recordTable      = 0x0236
	recordWindow2    = 0x023E
	recordStyle      = 0x0293
	recordShrFmla    = 0x04BC
	recordRealTime   = 0x0813
	recordPicture    = 0x0866
	recordXFCRC      = 0x087C
	mostRecordBytes  = 8224
	ownBook          = 0x0401 // marks the SupBook of the workbook itself
	defaultCellStyle = 15
)

// XLSEditor changes an .xls. Every record and stream that it need not change stays as it is,
// and with them formats, formulas, charts and macros.
type XLSEditor struct {
	root, stream *entry
	replaced     summary
	globals      substream
	sheets       []*editedSheet
	texts        *sharedTexts
	// changedRows takes the rows that have changed, as the changes move on.
	changedRows *spill.Spool
	dateStyles  map[[2]int]int // by the style that each is based on, and its number format
}

// EditXLS starts to change a workbook. One that was not read from a file is new.
func EditXLS(book *Book) (_ *XLSEditor, err error) {
	e := &XLSEditor{stream: &entry{name: "Workbook"}, replaced: book.summary, changedRows: book.newSpool(), dateStyles: map[[2]int]int{}}
	e.root = &entry{name: "Root Entry", isStorage: true, children: []*entry{e.stream}}
	if book.compound.size() > 0 {
		err = e.openCompound(book)
	}
	if book.stream.size() == 0 {
		e.globals = newGlobals()
	} else if err == nil {
		err = e.readSubstreams(book)
	}
	if err != nil {
		return nil, err
	}
	if len(e.globals.all(recordSST)) == 0 {
		e.globals.insertBefore(newRecord(recordSST, uint64(0)))
	}
	if e.texts = newSharedTexts(e.globals.all(recordSST)[0], &book.Storage); !book.isOwn && !e.texts.isSound() {
		return nil, errDamaged
	}
	return e, nil
}

func (e *XLSEditor) openCompound(book *Book) (err error) {
	if e.root, err = readCompound(book.compound, book.stream, book.newSpool()); err != nil {
		return err
	}
	for _, child := range e.root.children {
		switch strings.ToLower(child.name) {
		case "workbook":
			e.stream = child
		case "book":
			return errors.New("it holds a copy for Excel 95; save it again in the format of Excel 97 to 2003")
		case "_signatures", "_xmlsignatures":
			return errors.New("it is signed, and a change would void the signature")
		case "revision log":
			return errors.New("it is a shared workbook, which logs its changes; stop sharing it in Excel")
		}
	}
	return nil
}

func (e *XLSEditor) readSubstreams(book *Book) (err error) {
	stream := book.stream
	if e.globals, _, err = readSubstream(stream); err != nil {
		return err
	}
	room := stream.size()
	for _, tab := range e.globals.all(recordBoundSheet) {
		r := &records{body: tab.body}
		offset := int64(r.read(4))
		r.skip(2)
		sheet := &editedSheet{name: validText(r.text(r.int(1))), tab: tab}
		var size int64
		if sheet.records, size, err = readSubstream(stream.from(offset)); err != nil {
			return err
		}
		if read := book.Sheet(sheet.name); read != nil {
			sheet.lastSet = read.Known
		}
		if room -= size; room < 0 { // the sheets overlap
			return errDamaged
		}
		e.sheets = append(e.sheets, sheet)
	}
	return nil
}

func newBOF(kind uint16) *record {
	return newRecord(recordBOF, []uint16{0x0600, kind, 0x0DBB, 0x07CC}, []uint32{0, 6})
}

// newGlobals returns what Excel needs of any workbook: four fonts, 15 style formats and one for cells.
func newGlobals() substream {
	const globals, utf16CodePage = 0x0005, 1200
	s := substream{
		newBOF(globals), newRecord(recordCodePage, uint16(utf16CodePage)),
		newRecord(recordWindow1, []uint16{0, 0, 0x4000, 0x2000, 0x38, 0, 0, 1, 600}), newRecord(recordDate1904, uint16(0)),
	}
	for range 4 {
		s = append(s, newRecord(recordFont, []uint16{200, 0, 0x7FFF, 400, 0, 0, 0}, shortText("Arial")))
	}
	for range defaultCellStyle {
		s = append(s, newRecord(recordXF, []uint16{0, 0, 0xFFF5, 0x20, 0, 0, 0, 0, 0, 0x20C0}))
	}
	return append(s, newRecord(recordXF, []uint16{0, 0, 0x0001, 0x20, 0, 0, 0, 0, 0, 0x20C0}),
		newRecord(recordStyle, []uint16{0x8000, 0xFF00}), newRecord(recordEOF))
}

// shortText returns a name of up to 255 characters, after its length and the flag for UTF-16.
func shortText(name string) []byte {
	units := utf16.Encode([]rune(name))
	return pack([]byte{byte(len(units)), 1}, units)
}

func (e *XLSEditor) sheetIndex(name string) int {
	return slices.IndexFunc(e.sheets, func(s *editedSheet) bool { return strings.EqualFold(s.name, name) })
}

// AddSheet adds an empty worksheet after the others.
func (e *XLSEditor) AddSheet(name string) error {
	if e.sheetIndex(name) >= 0 {
		return fmt.Errorf("the workbook has a chart or macro sheet named %q", name)
	}
	const worksheet, usualView, selected = 0x0010, 0x00B6, 0x0600
	view := uint16(usualView)
	if len(e.sheets) == 0 {
		view |= selected
	}
	sheet := &editedSheet{name: name, tab: newRecord(recordBoundSheet, [6]byte{}, shortText(name)), records: substream{
		newBOF(worksheet), newRecord(recordDimensions, [14]byte{}), newRecord(recordWindow2, []uint16{view, 0, 0, 64, 0, 0, 0, 0, 0}), newRecord(recordEOF),
	}}
	e.sheets = append(e.sheets, sheet)
	e.globals.insertLast(sheet.tab, recordSST)
	for _, ids := range e.globals.all(recordTabIDs) {
		greatest := 0
		for offset := 0; offset < len(ids.body); offset += 2 {
			greatest = max(greatest, ids.at(offset))
		}
		ids.set(len(ids.body), uint16(greatest+1))
	}
	return nil
}

// label returns the record of a name, or nil.
func (e *XLSEditor) label(name Name) *record {
	for _, label := range e.globals.all(recordLbl) {
		found, _, scope := (&records{body: label.body}).nameHead()
		if strings.EqualFold(found, name.Name) && scope == e.sheetIndex(name.Scope)+1 {
			return label
		}
	}
	return nil
}

// Define makes a name stand for an area.
func (e *XLSEditor) Define(name Name) error {
	const area3D = 0x3B
	reference, err := e.reference(e.sheetIndex(name.Sheet))
	if err != nil {
		return err
	}
	if e.label(name) == nil {
		text := shortText(name.Name)
		label := newRecord(recordLbl, [3]byte{}, text[0], uint32(0), uint16(e.sheetIndex(name.Scope)+1), uint32(0), text[1:])
		e.globals.insertBefore(label, recordRealTime, recordPicture, recordDrawings, recordSST)
	}
	a := name.Area
	setFormula(e.label(name), pack(byte(area3D), []uint16{uint16(reference), uint16(a.Top - 1), uint16(a.Bottom - 1), uint16(a.Left - 1), uint16(a.Right - 1)}))
	return nil
}

// Forget makes a name stand for #REF!. It must stay, since formulas know names by their numbers.
func (e *XLSEditor) Forget(name Name) error {
	const errorValue, badReference = 0x1C, 0x17
	if label := e.label(name); label != nil {
		setFormula(label, []byte{errorValue, badReference})
	}
	return nil
}

func setFormula(label *record, formula []byte) {
	r := &records{body: label.body}
	_, size, _ := r.nameHead()
	label.body = slices.Concat(label.body[:len(label.body)-len(r.body)], formula, r.body[min(size, len(r.body)):])
	label.set(4, uint16(len(formula)))
}

// reference returns the number by which a formula refers to a sheet.
func (e *XLSEditor) reference(sheet int) (int, error) {
	later := []uint16{recordExternSheet, recordLbl, recordRealTime, recordPicture, recordDrawings, recordSST}
	books := e.globals.all(recordSupBook)
	own := slices.IndexFunc(books, func(book *record) bool { return book.at(2) == ownBook })
	if own < 0 {
		own = len(books)
		e.globals.insertBefore(newRecord(recordSupBook, []uint16{0, ownBook}), later...)
	}
	if len(e.globals.all(recordExternSheet)) == 0 {
		e.globals.insertBefore(newRecord(recordExternSheet, uint16(0)), later...)
	}
	list, wanted := e.globals.all(recordExternSheet)[0], []int{own, sheet, sheet}
	count := list.at(0)
	for i := range count {
		if slices.Equal(wanted, []int{list.at(2 + 6*i), list.at(4 + 6*i), list.at(6 + 6*i)}) {
			return i, nil
		}
	}
	if 2+6*(count+1) > mostRecordBytes {
		return 0, errors.New("its formulas refer to too many sheets for a range to be added")
	}
	list.set(0, uint16(count+1))
	list.set(2+6*count, []uint16{uint16(own), uint16(sheet), uint16(sheet)})
	return count, nil
}

// dateStyle returns a style that shows a date: the given one if it does, or else a copy with another number format.
func (e *XLSEditor) dateStyle(style int, days float64) int {
	const date, timeOfDay, dateAndTime, hasOwnFormat = 14, 21, 22, 0x0400
	format := dateAndTime
	if days > 0 && days < 1 {
		format = timeOfDay
	} else if days == float64(int(days)) {
		format = date
	}
	key := [2]int{style, format}
	if found, known := e.dateStyles[key]; known {
		return found
	}
	styles := e.globals.all(recordXF)
	if e.dateStyles[key] = style; style < len(styles) && !e.showsDate(styles[style]) {
		dated := &record{kind: recordXF, body: styles[style].body}
		dated.set(2, uint16(format))
		dated.set(8, uint16(dated.at(8)|hasOwnFormat))
		if e.dateStyles[key] = slices.IndexFunc(styles, func(r *record) bool { return bytes.Equal(r.body, dated.body) }); e.dateStyles[key] < 0 {
			e.dateStyles[key] = len(styles)
			e.globals.insertLast(dated)
			e.sumStyles()
		}
	}
	return e.dateStyles[key]
}

func (e *XLSEditor) showsDate(style *record) bool {
	codes := map[int]string{}
	for _, format := range e.globals.all(recordFormat) {
		r := &records{body: format.body}
		id := r.int(2)
		codes[id] = r.formatCode()
	}
	return newFormat(style.at(2), codes).kind == Date
}

// sumStyles renews the checksum without which Excel ignores the newer parts of styles, such as theme colours.
func (e *XLSEditor) sumStyles() {
	const polynomial = 0xAF
	styles, sum := e.globals.all(recordXF), uint32(0)
	for _, style := range styles {
		for _, b := range style.body {
			sum ^= uint32(b) << 24
			for range 8 {
				sum = sum<<1 ^ polynomial*(sum>>31)
			}
		}
	}
	for _, checksum := range e.globals.all(recordXFCRC) {
		checksum.set(14, uint16(len(styles)), sum)
	}
}

// Write writes the whole workbook.
func (e *XLSEditor) Write(out io.Writer) error {
	for _, book := range e.globals.all(recordSupBook) {
		if book.at(2) == ownBook {
			book.set(0, uint16(len(e.sheets)))
		}
	}
	globals := func() content { return e.globals.content(e.texts.record, e.texts.continuation()) }
	var sheets content
	size, extents := globals().size(), map[string]Extent{}
	for _, sheet := range e.sheets {
		finished, err := sheet.finish()
		if err != nil {
			return err
		}
		sheet.tab.set(0, uint32(size))
		sheets, size, extents[sheet.name] = append(sheets, finished...), size+finished.size(), sheet.extent()
	}
	padding := spanOf(make([]byte, max(0, miniCutoff-size))) // Excel keeps it out of the mini stream
	e.stream.data = slices.Concat(globals(), sheets, content{padding})
	var written summary
	if err := cmp.Or(e.stream.data.copyTo(&written), writeCompound(out, e.root)); err != nil {
		return err
	}
	writtenXLS.Delete(e.replaced)
	writtenXLS.Store(written, extents)
	return nil
}

// writtenXLS holds, by the [summary] of each stream that this process has written, the extents of its sheets.
// A loop that appends to one need not read all its cells and texts each time.
var writtenXLS sync.Map

// recall notes what is known of the workbook, if this process has written it.
func (b *Book) recall() error {
	err := content{b.stream}.copyTo(&b.summary)
	stored, _ := writtenXLS.Load(b.summary)
	extents, isOwn := stored.(map[string]Extent)
	for i := range b.Sheets {
		b.Sheets[i].Known = extents[b.Sheets[i].Name]
	}
	b.isOwn = isOwn
	return err
}
