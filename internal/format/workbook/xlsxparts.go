package workbook

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
)

// SheetParts holds the sheets of an .xlsx and its other large parts as they are compressed, while a library
// that would load each one whole changes the rest of the workbook.
type SheetParts struct {
	parts map[string]*zip.File
}

const emptySheet = `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData/></worksheet>`

// bulkyFolders hold pictures, embedded documents and copies of data, which no change of cells concerns.
var bulkyFolders = []string{"/xl/media", "/xl/embeddings", "/xl/pivotcache", "/xl/model"}

func (b *Book) isBulky(key string) bool {
	return key == partKey(b.textsPart) || slices.Contains(bulkyFolders, path.Dir(key)) ||
		slices.ContainsFunc(b.Sheets, func(s Sheet) bool { return partKey(s.Part) == key })
}

// SetAside takes those parts from a workbook, and returns it with an empty sheet in the place of each.
func SetAside(book *Book) (_ *SheetParts, skeleton io.Reader, _ error) {
	if book.isStrict { // the library would write its own parts in the usual form, and leave a mixture
		return nil, nil, errors.New(`it is a Strict Open XML workbook; save it from Excel as "Excel Workbook"`)
	}
	p, out := &SheetParts{parts: map[string]*zip.File{}}, &bytes.Buffer{}
	return p, out, rewriteArchive(out, book.archive, func(archive *zip.Writer, part *zip.File) error {
		if !book.isBulky(partKey(part.Name)) {
			return archive.Copy(part)
		}
		p.parts[partKey(part.Name)] = part
		empty, err := archive.CreateHeader(&zip.FileHeader{Name: part.Name})
		if err == nil {
			_, err = io.WriteString(empty, emptySheet)
		}
		return err
	})
}

// Restore writes a changed skeleton with the parts back in their places. changed, if not nil, has finished one of the sheets.
func (p *SheetParts) Restore(out io.Writer, skeleton []byte, changed *SheetWriter) error {
	source, err := zip.NewReader(bytes.NewReader(skeleton), int64(len(skeleton)))
	if err != nil {
		return err
	}
	return rewriteArchive(out, source, func(archive *zip.Writer, part *zip.File) error {
		if changed != nil && partKey(changed.part) == partKey(part.Name) {
			return changed.store(archive, part.Name)
		}
		if kept := p.parts[partKey(part.Name)]; kept != nil {
			renamed := *kept
			renamed.Name, part = part.Name, &renamed // the library turns backslashes into slashes
		}
		return archive.Copy(part)
	})
}

func rewriteArchive(out io.Writer, source *zip.Reader, write func(*zip.Writer, *zip.File) error) error {
	archive := zip.NewWriter(out)
	for _, part := range source.File {
		if err := write(archive, part); err != nil {
			return err
		}
	}
	return archive.Close()
}
