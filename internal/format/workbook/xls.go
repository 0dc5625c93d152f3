package workbook

import (
	"cmp"
	"errors"
	"strings"

	"github.com/richardlehane/mscfb"
)

// xls is a workbook of Excel 97 to 2003.
type xls struct {
	*Book
	styles styles
	// shared holds the workbook's texts as far as cells have needed them. unshared is at the others, of textCount in all.
	shared    *textTable
	unshared  records
	textCount int

	// tabs names every sheet, charts included, since references count them all.
	tabs []string
	// ownBooks says of each workbook that formulas refer to whether it is this one.
	ownBooks []bool
	// referred holds the sheet of each reference, or "" if that is not one sheet of this workbook.
	referred []string
}

var errOldFormat = errors.New("it is in the format of Excel 95 or earlier, which dtsrun cannot read; save it as .xlsx")

func (b *Book) parseCompound(file span) error {
	compound, err := openCompound(file)
	if err != nil {
		return err
	}
	var found *mscfb.File
	for _, entry := range compound.File {
		switch name := strings.ToLower(entry.Name); {
		case len(entry.Path) > 0: // within an embedded object
		case name == "workbook", name == "book" && found == nil: // Excel 95's name, which may hold either format
			found = entry
		case name == "encryptedpackage":
			return errEncrypted
		}
	}
	if found == nil {
		return errors.New("it is an Office document, but not a workbook")
	}
	if found.Size < 0 || found.Size > file.size() {
		return errDamaged
	}
	stream, err := readEntry(found, b.newSpool())
	if err != nil {
		return err
	}
	b.compound = file
	return b.parseBIFF(stream)
}

// parseBIFF reads the stream of records that a file holds, or is.
func (b *Book) parseBIFF(stream span) error {
	const biff8 = 0x0600
	b.IsBinary, b.stream = true, stream
	x, r, codes := &xls{Book: b, shared: b.newTextTable()}, &records{unread: stream}, map[int]string{}
	if !r.next() || r.kind != recordBOF || r.int(2) != biff8 {
		return cmp.Or(r.err, errOldFormat)
	}
	var formats []int
	for r.next() && r.kind != recordEOF {
		switch r.kind {
		case recordFilePass:
			return errEncrypted
		case recordDate1904:
			x.From1904 = r.int(2) == 1
		case recordFormat:
			id := r.int(2)
			codes[id] = r.formatCode()
		case recordXF:
			r.skip(2)
			formats = append(formats, r.int(2))
		case recordSST:
			r.skip(4)
			x.textCount = r.int(4)
			x.unshared = *r
		case recordBoundSheet:
			x.readTab(r)
		case recordSupBook:
			x.ownBooks = append(x.ownBooks, r.read(4)>>16 == ownBook)
		case recordExternSheet:
			x.readReferences(r)
		case recordLbl:
			x.readName(r)
		}
	}
	for _, id := range formats {
		x.styles = append(x.styles, newFormat(id, codes))
	}
	return cmp.Or(r.err, x.recall())
}

func (x *xls) sharedText(index int) (string, error) {
	r := &x.unshared
	for x.shared.count <= index && x.shared.count < x.textCount && r.continues() {
		if text := r.text(r.int(2)); r.err == nil {
			r.err = x.shared.add(text)
		}
	}
	if index >= x.shared.count {
		return "", cmp.Or(r.err, errDamaged)
	}
	return x.shared.at(index)
}

func (x *xls) readTab(r *records) {
	sheet, isWorksheet := x.stream.from(int64(r.read(4))), r.int(2)>>8 == 0
	name := validText(r.text(r.int(1)))
	x.tabs = append(x.tabs, name)
	if isWorksheet {
		x.Sheets = append(x.Sheets, Sheet{Name: name, Open: func() (Reader, error) { return x.readSheet(&records{unread: sheet}) }})
	}
}

func (x *xls) readReferences(r *records) {
	for range r.int(2) {
		owner, first, last, sheet := r.int(2), r.int(2), r.int(2), ""
		if owner < len(x.ownBooks) && x.ownBooks[owner] && first == last && first < len(x.tabs) {
			sheet = x.tabs[first]
		}
		x.referred = append(x.referred, sheet)
	}
}

// nameHead reads a name up to its formula, which has size bytes. scope numbers its sheet from 1, or is 0.
func (r *records) nameHead() (name string, size, scope int) {
	const builtIn = 0x20
	flags, length, size, scope := r.int(2), r.int(2)>>8, r.int(2), r.int(4)>>16
	r.skip(4)
	if name = validText(r.text(length)); flags&builtIn != 0 {
		name = map[string]string{"\x06": "Print_Area", "\x07": "Print_Titles", "\x0C": "Database", "\x0D": "_FilterDatabase"}[name]
	}
	return name, size, scope
}

// readName keeps a name that stands for one fixed rectangle.
func (x *xls) readName(r *records) {
	const cell3D, area3D, cellSize, areaSize, columnBits = 0x1A, 0x1B, 7, 11, 0x3FFF
	text, size, scope := r.nameHead()
	name := Name{Name: text}
	if size != cellSize && size != areaSize {
		return
	}
	token, reference := r.int(1)&0x1F, r.int(2)
	switch {
	case token == cell3D && size == cellSize:
		row, column := r.int(2)+1, r.int(2)&columnBits+1
		name.Area = Area{row, column, row, column}
	case token == area3D && size == areaSize:
		name.Area = Area{Top: r.int(2) + 1, Bottom: r.int(2) + 1, Left: r.int(2)&columnBits + 1, Right: r.int(2)&columnBits + 1}
	default:
		return
	}
	if scope > 0 && scope <= len(x.tabs) {
		name.Scope = x.tabs[scope-1]
	}
	if name.Name != "" && reference < len(x.referred) && x.Sheet(x.referred[reference]) != nil {
		name.Sheet = x.referred[reference]
		x.Names = append(x.Names, name)
	}
}
