package workbook

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/dtsrun/dtsrun/internal/files"
)

// mostBytes is the size of the largest workbook file.
const mostBytes = 1 << 30

const zipSignature, compoundSignature = "PK", "\xD0\xCF\x11\xE0"

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", mostBytes>>20)

// Read returns a copy of a workbook, so that its file may be replaced meanwhile. memory is as in [Storage].
func Read(system *files.FS, path string, memory int64) (*Book, error) {
	return open(system, path, memory, false)
}

// Open is [Read], except that an .xlsx stays open, and only what is asked for is read.
func Open(system *files.FS, path string, memory int64) (*Book, error) {
	return open(system, path, memory, true)
}

func open(system *files.FS, path string, memory int64, mayStayOpen bool) (*Book, error) {
	input, err := system.OpenShared(path)
	if err != nil {
		return nil, err
	}
	b := &Book{Storage: Storage{Memory: memory, Folder: system.Sandbox}}
	info, _ := input.Stat() // it is known since the file was opened
	file := span{input, 0, info.Size()}
	staysOpen := mayStayOpen && file.startsWith(zipSignature)
	if staysOpen {
		b.opened = append(b.opened, input)
	} else {
		defer input.Close()
	}
	switch {
	case file.size() > mostBytes:
		err = errTooLarge
	case !staysOpen:
		file, err = b.copyOf(input)
	}
	if err == nil {
		err = b.parse(file)
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("cannot read the workbook %s: %w", path, err)
	}
	return b, nil
}

// Derive returns the workbook that write gives. It is closed with b.
func (b *Book) Derive(write func(io.Writer) error) (*Book, error) {
	derived := &Book{Storage: Storage{Memory: b.Memory, Folder: b.Folder}}
	b.opened = append(b.opened, derived)
	spool := derived.newSpool()
	if err := write(spool); err != nil {
		return nil, err
	}
	return derived, derived.parse(allOf(spool))
}

func (s span) startsWith(signature string) bool {
	start, _ := s.appendFirst(nil, int64(len(signature))) // whoever reads on meets the error
	return string(start) == signature
}

func (b *Book) copyOf(input io.Reader) (span, error) {
	spool := b.newSpool()
	size, err := io.Copy(spool, io.LimitReader(input, mostBytes+1))
	if size > mostBytes {
		err = errTooLarge
	}
	return allOf(spool), err
}

// parse tells the format by the content.
func (b *Book) parse(file span) error {
	start, err := file.appendFirst(nil, 16)
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(start, []byte(zipSignature)):
		return b.parseXLSX(file)
	case bytes.HasPrefix(start, []byte(compoundSignature)):
		return b.parseCompound(file)
	case len(start) > 1 && start[0] == recordBOF&0xFF && start[1] <= recordBOF>>8:
		return b.parseBIFF(file)
	case len(start) == 0:
		return errors.New("it is empty, and not a workbook")
	default:
		return fmt.Errorf("it starts with %q, so it is text, a web page or another file with a workbook's name; save it from Excel as .xlsx", start)
	}
}
