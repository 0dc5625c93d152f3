package workbook

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

func parsed(file []byte) (*Book, error) {
	b := &Book{}
	return b, b.parse(spanOf(file))
}

// dump writes every cell and name of a workbook.
func dump(b *Book, err error) string {
	var parts []string
	for i := 0; err == nil && i < len(b.Sheets); i++ {
		var reader Reader
		for reader, err = b.Sheets[i].Open(); err == nil; {
			var row Row
			row, err = reader.Next(nil)
			for _, cell := range row.Cells {
				parts = append(parts, fmt.Sprintf("%s:%c:%s", Reference(cell.Column, row.Number), "-ncdbte"[cell.Kind], cell))
			}
		}
		if errors.Is(err, io.EOF) {
			err = nil
		}
	}
	if err != nil {
		return err.Error()
	}
	for _, name := range b.Names {
		parts = append(parts, name.Name+"="+name.Formula())
	}
	return strings.Join(parts, " ")
}

func archiveWith(sheet string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range map[string]string{
		"_rels/.rels":     `<Relationships><Relationship Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook><workbookPr date1904="1"/><sheets><sheet name="S" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/s.xml"/>
			<Relationship Type="x/styles" Target="styles.xml"/><Relationship Type="x/sharedStrings" Target="ss.xml"/></Relationships>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='[Red]0.0 "days"'/></numFmts>
			<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="44"/></cellXfs></styleSheet>`,
		"xl/ss.xml": `<sst><si><r><t>a_x000D_</t></r><r><t>_x005F_x0041_</t></r><rPh><t>no</t></rPh></si></sst>`,
		"xl/s.xml":  "<worksheet><sheetData>" + sheet,
	} {
		part, _ := archive.Create(name)
		_, _ = io.WriteString(part, text)
	}
	_ = archive.Close()
	return data.Bytes()
}

const everyCell = `<row><c s="1"><v>1</v></c><c s="2"><v>2</v></c><c s="3"><v>3</v></c></row>
	<x:row r="5"><x:c r="B5" t="s"><x:v>0</x:v></x:c><c t="inlineStr"><is><t>1</t></is></c><c t="b"><v>1</v></c>
	<c t="e"><f>1/0</f><v>#DIV/0!</v></c><c t="d"><v>2024-02-29T10:00:00</v></c><c s="1"/></x:row></sheetData>`

func TestXLSX(t *testing.T) {
	for sheet, want := range map[string]string{
		everyCell:                       "A1:d:1904-01-02 B1:n:2 C1:c:3 B5:t:a\r_x0041_ C5:t:1 D5:b:TRUE E5:e:#DIV/0! F5:d:2024-02-29 10:00:00",
		`<row><c><v>1</v></c></row>`:    "cut short",
		`<row r="2"/><row r="1"/>`:      "out of place",
		`<row><c t="s"><v>9</v></c>`:    "shared string 9",
		strings.Repeat("<a/>", 9<<20):   "expands past the limit of 32 MiB",
		strings.Repeat("words ", 1<<20): "longer than the limit of 4 MiB",
	} {
		if got := dump(parsed(archiveWith(sheet))); !strings.Contains(got, want) {
			t.Errorf("%.40s: got %q, want %q", sheet, got, want)
		}
	}
}

func rawRecord(kind uint16, body string) []byte {
	return append(binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(nil, kind), uint16(len(body))), body...)
}

func binaryWorkbook() []byte {
	start, end := rawRecord(recordBOF, "\x00\x06"), rawRecord(recordEOF, "")
	globals := func(offset int) []byte {
		return slices.Concat(start,
			rawRecord(recordBoundSheet, string([]byte{byte(offset)})+"\x00\x00\x00\x00\x00\x01\x00S"),
			rawRecord(recordFormat, "\xA4\x00\x09\x00\x000.0"), // shorter than it says
			rawRecord(recordSupBook, "\x01\x00\x01\x04"), rawRecord(recordExternSheet, "\x01\x00\x00\x00\x00\x00\x00\x00"),
			rawRecord(recordLbl, "\x00\x00\x00\x01\x0B\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00N\x3B\x00\x00\x01\x00\x02\x00\x00\x00\x03\x00"),
			// A string with formatting runs, which turns from narrow to wide where it is cut.
			rawRecord(recordSST, "\x02\x00\x00\x00\x02\x00\x00\x00\x02\x00\x08\x01\x00\xE9"),
			rawRecord(recordContinue, "\x01\x41\x01runs\x01\x00\x00z"), end)
	}
	return slices.Concat(globals(len(globals(0))), start, rawRecord(recordDimensions, strings.Repeat("\x00", 14)),
		rawRecord(recordMulRK, "\x01\x00\x00\x00\x00\x00\xE6\xFF\xFF\xFF\x00\x00\xEF\x01\x00\x00\x01\x00"),
		rawRecord(recordLabelSST, "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"), rawRecord(recordLabelSST, "\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00"),
		rawRecord(recordFormula, "\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xFF\xFF"), rawRecord(recordString, "\x02\x00\x00ok"),
		rawRecord(recordFormula4, "\x02\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x08\x40"),
		rawRecord(recordNumber, "\x02\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\xF8\x7F"),
		start, rawRecord(recordRK, "\x09\x00\x00\x00\x00\x00\x06\x00\x00\x00"), end, // a chart's copy of a cell
		end)
}

func TestXLS(t *testing.T) {
	stream := binaryWorkbook()
	if got, want := dump(parsed(stream)), "A1:t:éŁ B1:t:z A2:n:-7 B2:n:1.23 A3:t:ok B3:n:3 C3:e:#NUM! N='S'!$A$2:$D$3"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for size := range len(stream) {
		cutShort := &Book{}
		if got := dump(cutShort, cutShort.parseBIFF(spanOf(stream[:size]))); got != errDamaged.Error() {
			t.Errorf("the first %d bytes gave %q", size, got)
		}
	}
}

// compoundFile returns the smallest compound file that holds one stream.
func compoundFile(name string, stream []byte) []byte {
	const sector, streamSectors, endOfChain = 512, 8, 0xFFFFFFFE
	file := make([]byte, (3+streamSectors)*sector)
	put := func(at int, values ...uint32) {
		for i, value := range values {
			binary.LittleEndian.PutUint32(file[at+4*i:], value)
		}
	}
	copy(file, "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1")
	copy(file[24:], "\x3E\x00\x03\x00\xFE\xFF\x09\x00\x06\x00")
	put(44, 1, 1, 0, streamSectors*sector, endOfChain, 0, endOfChain, 0, 0)
	put(sector, endOfChain-1, endOfChain, 3, 4, 5, 6, 7, 8, 9, endOfChain)
	for i, entry := range []string{"Root Entry", name} {
		const none, entrySize = 0xFFFFFFFF, 128
		at := 2*sector + i*entrySize
		for j := range len(entry) {
			file[at+2*j] = entry[j]
		}
		file[at+64], file[at+66] = byte(2*len(entry)+2), [...]byte{5, 2}[i]
		put(at+68, none, none, [...]uint32{1, none}[i])
		put(at+116, [...]uint32{endOfChain, 2}[i], uint32(i*streamSectors*sector))
	}
	copy(file[3*sector:], stream)
	return file
}

func TestTheRecordsTellTheVersion(t *testing.T) {
	if got := dump(parsed(compoundFile("BOOK", binaryWorkbook()))); !strings.HasPrefix(got, "A1:t:éŁ") {
		t.Errorf("got %q", got)
	}
	for _, file := range [][]byte{compoundFile("Book", rawRecord(recordBOF, "\x00\x05")), rawRecord(0x0409, "\x00\x00")} {
		if got := dump(parsed(file)); got != errOldFormat.Error() {
			t.Errorf("got %q", got)
		}
	}
}

func FuzzBook(f *testing.F) {
	f.Add(binaryWorkbook())
	f.Add([]byte(everyCell))
	f.Fuzz(func(_ *testing.T, data []byte) {
		book, err := parsed(data)
		if dump(book, err); err == nil && book.IsBinary && len(book.Sheets) > 0 {
			if e, err := EditXLS(book); err == nil && e.SetCell(book.Sheets[0].Name, 2, Cell{Column: 2, Kind: Text, Text: "x"}) == nil {
				dump(book.Derive(e.Write))
			}
		}
		dump(parsed(archiveWith(string(data))))
	})
}
