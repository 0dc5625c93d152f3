package workbook

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// An archive may expand to mostExpanded bytes, and past smallArchive to mostRatio
// times its size. Real sheets expand 5 to 30 times.
const (
	mostExpanded = 8 << 30
	smallArchive = 32 << 20
	mostRatio    = 200
)

const strictNamespace = "http://purl.oclc.org/ooxml/spreadsheetml/main"

type xlsx struct {
	*Book
	parts  map[string]*zip.File
	styles styles
	// shared holds the strings that cells have needed so far, and more the rest.
	shared *textTable
	more   *tokens
}

type relationships struct {
	All []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:",attr"`
		Target string `xml:",attr"`
	} `xml:"Relationship"`
}

type workbookPart struct {
	XMLName    xml.Name
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name string `xml:"name,attr"`
		ID   string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Names []struct {
		Name    string `xml:"name,attr"`
		Scope   *uint  `xml:"localSheetId,attr"`
		Formula string `xml:",chardata"`
	} `xml:"definedNames>definedName"`
}

type stylesPart struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

func (b *Book) parseXLSX(file span) error {
	archive, err := zip.NewReader(file.reader(), file.size())
	if err != nil {
		return fmt.Errorf("it is damaged or cut short: %w", err)
	}
	b.archive = archive
	x := &xlsx{Book: b, shared: b.newTextTable(), parts: map[string]*zip.File{}}
	// archive/zip holds each member to the size that it declares.
	var expanded uint64
	limit := min(max(smallArchive, mostRatio*uint64(file.size())), mostExpanded)
	for _, part := range archive.File {
		if expanded += min(part.UncompressedSize64, limit+1); expanded > limit {
			return fmt.Errorf("it expands past the limit of %d MiB for a workbook of its size", limit>>20)
		}
		if twin := x.parts[partKey(part.Name)]; twin != nil && twin.CRC32 != part.CRC32 {
			return fmt.Errorf("it is damaged: two of its parts are called %s", part.Name)
		}
		x.parts[partKey(part.Name)] = part
	}
	var root relationships
	if err := x.decode("_rels/.rels", &root); err != nil {
		return fmt.Errorf("it is an archive, but not an Excel workbook: %w", err)
	}
	for _, link := range root.All {
		if path.Base(link.Type) == "officeDocument" {
			return x.readWorkbook(link.Target)
		}
	}
	return errors.New("it is an archive, but not an Excel workbook")
}

func partKey(name string) string {
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

func (x *xlsx) open(name string) (io.Reader, error) {
	part := x.parts[partKey(name)]
	if part == nil {
		return nil, fmt.Errorf("its part %s is missing", name)
	}
	return part.Open() // closing it would free nothing
}

func (x *xlsx) decode(name string, into any) error {
	part, err := x.open(name)
	if err != nil {
		return err
	}
	if err := xml.NewDecoder(io.LimitReader(part, smallArchive)).Decode(into); err != nil {
		return fmt.Errorf("its part %s is damaged, or longer than %d MiB: %w", name, smallArchive>>20, err)
	}
	return nil
}

func (x *xlsx) readWorkbook(name string) error {
	if path.Ext(name) == ".bin" {
		return errors.New("it is in the .xlsb format, which dtsrun cannot read; save it as .xlsx")
	}
	var workbook workbookPart
	var links relationships
	folder, file := path.Split(name)
	if err := errors.Join(x.decode(name, &workbook), x.decode(folder+"_rels/"+file+".rels", &links)); err != nil {
		return err
	}
	sheetParts := map[string]string{}
	for _, link := range links.All {
		target := link.Target
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}
		var err error
		switch path.Base(link.Type) {
		case "worksheet":
			sheetParts[link.ID] = target
		case "styles":
			err = x.readStyles(target)
		case "sharedStrings":
			if part, missing := x.open(target); missing == nil { // it matters only if a cell needs it
				x.more, x.textsPart = &tokens{part: part}, target
			}
		}
		if err != nil {
			return err
		}
	}
	x.From1904, x.isStrict = workbook.Properties.From1904, workbook.XMLName.Space == strictNamespace
	for _, sheet := range workbook.Sheets {
		if part := sheetParts[sheet.ID]; part != "" {
			known, _ := endingOf(x.parts[partKey(part)])
			x.Sheets = append(x.Sheets, Sheet{Name: Unescape(sheet.Name), Part: part, Known: known.Extent, Open: func() (Reader, error) { return x.openSheet(part) }})
		}
	}
	x.readNames(workbook)
	return nil
}

// readNames keeps the names that stand for one fixed rectangle.
func (x *xlsx) readNames(workbook workbookPart) {
	for _, saved := range workbook.Names {
		cut := strings.LastIndexByte(saved.Formula, '!')
		name := Name{Name: strings.TrimPrefix(saved.Name, "_xlnm."), Sheet: Unquote(saved.Formula[:max(cut, 0)])}
		if saved.Scope != nil && *saved.Scope < uint(len(workbook.Sheets)) {
			name.Scope = workbook.Sheets[*saved.Scope].Name
		}
		var isArea bool
		if name.Area, isArea = ParseArea(saved.Formula[cut+1:]); isArea && x.Sheet(name.Sheet) != nil {
			x.Names = append(x.Names, name)
		}
	}
}

func (x *xlsx) readStyles(name string) error {
	var part stylesPart
	if err := x.decode(name, &part); err != nil {
		return err
	}
	codes := map[int]string{}
	for _, format := range part.Formats {
		codes[format.ID] = format.Code
	}
	for _, style := range part.Styles {
		x.styles = append(x.styles, newFormat(style.Format, codes))
	}
	return nil
}

func (x *xlsx) sharedString(index int) (string, error) {
	for x.more != nil && index >= x.shared.count {
		err := x.more.next()
		if err == nil && x.more.starts("si") {
			var text string
			if text, err = x.more.richText(); err == nil {
				err = x.shared.add(text)
			}
		}
		if err != nil {
			return "", fmt.Errorf("its shared string %d: %w", index, err)
		}
	}
	if index < 0 || index >= x.shared.count {
		return "", fmt.Errorf("its shared string %d is missing", index)
	}
	return x.shared.at(index)
}
