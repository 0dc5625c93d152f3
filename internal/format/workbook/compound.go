package workbook

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/google/uuid"
	"github.com/richardlehane/mscfb"

	"github.com/dtsrun/dtsrun/internal/spill"
)

// entry is a stream or a storage of a compound file, which is the container of an .xls.
// mscfb reads those, and cannot write one. The layout is that of [MS-CFB], version 3.
type entry struct {
	name      string
	data      content
	isStorage bool
	class     uuid.UUID
	// children are in the file's own order, which is that of its search tree.
	children []*entry
}

func openCompound(file span) (*mscfb.Reader, error) {
	compound, err := mscfb.New(file.reader())
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return compound, nil
}

// readCompound puts the streams into a spool, except Workbook, which its caller has read already.
func readCompound(whole, workbook span, spool *spill.Spool) (*entry, error) {
	compound, err := openCompound(whole)
	if err != nil {
		return nil, err
	}
	var parents []*entry
	room := whole.size()
	for i, file := range compound.File {
		e := &entry{name: file.Name, isStorage: file.FileInfo().IsDir()}
		if !unicode.IsPrint(rune(file.Initial)) { // mscfb keeps such a character apart
			e.name = string(rune(file.Initial)) + e.name
		}
		e.class, _ = uuid.Parse(file.ID()) // mscfb has just printed it
		if !e.isStorage {
			if room -= file.Size; file.Size < 0 || room < 0 {
				return nil, errDamaged
			}
			data := workbook
			if len(file.Path) > 0 || !strings.EqualFold(file.Name, "workbook") || workbook.size() != file.Size {
				if data, err = readEntry(file, spool); err != nil {
					return nil, err
				}
			}
			e.data.add(data)
		}
		if i > 0 {
			if len(file.Path) >= len(parents) {
				return nil, errDamaged
			}
			parents = parents[:len(file.Path)+1]
			parents[len(file.Path)].children = append(parents[len(file.Path)].children, e)
		}
		parents = append(parents, e)
	}
	return parents[0], nil
}

// readEntry reads in pieces, since the time that mscfb takes grows with the square of their size.
func readEntry(file *mscfb.File, spool *spill.Spool) (span, error) {
	start := spool.Size()
	size, err := io.CopyBuffer(spool, file, make([]byte, 8<<10))
	if _, isDamaged := errors.AsType[mscfb.Error](err); isDamaged || err == nil && size != file.Size {
		err = errDamaged
	}
	return allOf(spool).from(start), err
}

const (
	sectorSize, miniSectorSize = 512, 64
	// A stream below miniCutoff lies in the mini stream, which the root entry holds.
	miniCutoff = 4096
	entrySize  = 128

	listSector, tableSector, endOfChain, free uint32 = 0xFFFFFFFC, 0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF
)

// sectors is a space that holds streams, with the table of each sector's successor.
type sectors struct {
	size int64
	data content
	next []uint32
}

// add stores a stream, and returns its first sector.
func (s *sectors) add(stream ...span) uint32 {
	size := content(stream).size()
	if size == 0 {
		return endOfChain
	}
	first := len(s.next)
	s.data.add(stream...)
	s.data.add(spanOf(make([]byte, -size&(s.size-1))))
	for range (size + s.size - 1) / s.size {
		s.next = append(s.next, uint32(len(s.next)+1))
	}
	s.next[len(s.next)-1] = endOfChain
	return uint32(first)
}

// table returns some sector numbers, filled up with free ones to a multiple of count.
func table(numbers []uint32, count int) []byte {
	return pack(numbers, slices.Repeat([]uint32{free}, (count-len(numbers)%count)%count))
}

// pack joins fixed-size values, and slices of them, in little-endian order.
func pack(values ...any) (packed []byte) {
	for _, value := range values {
		packed, _ = binary.Append(packed, binary.LittleEndian, value) // every caller gives sized types
	}
	return packed
}

type compoundWriter struct {
	large, mini sectors
	directory   [][]byte
}

// addTree adds siblings as a balanced search tree, and returns the number of its top.
func (w *compoundWriter) addTree(siblings []*entry) uint32 {
	if len(siblings) == 0 {
		return free
	}
	const storage, stream, root, black = 1, 2, 5, 1
	number, middle := len(w.directory), len(siblings)/2
	w.directory = append(w.directory, nil)
	e := siblings[middle]
	links := []uint32{w.addTree(siblings[:middle]), w.addTree(siblings[middle+1:]), w.addTree(e.children)}
	kind, start, size := byte(stream), uint32(0), e.data.size()
	switch {
	case number == 0:
		kind, start, size = root, w.large.add(w.mini.data...), w.mini.data.size()
	case e.isStorage:
		kind = storage
	case size < miniCutoff:
		start = w.mini.add(e.data...)
	default:
		start = w.large.add(e.data...)
	}
	var name [32]uint16
	length := copy(name[:31], utf16.Encode([]rune(e.name)))
	class := e.class
	slices.Reverse(class[:4])
	slices.Reverse(class[4:6])
	slices.Reverse(class[6:8])
	w.directory[number] = pack(name, uint16(2*length+2), kind, byte(black), links, class, [20]byte{}, start, uint64(size))
	return uint32(number)
}

func writeCompound(out io.Writer, root *entry) error {
	const perSector, inHeader = sectorSize / 4, 109
	w := &compoundWriter{large: sectors{size: sectorSize}, mini: sectors{size: miniSectorSize}}
	w.addTree([]*entry{root})
	for len(w.directory)%(sectorSize/entrySize) != 0 {
		w.directory = append(w.directory, pack([68]byte{}, []uint32{free, free, free}, [48]byte{}))
	}
	miniTable := table(w.mini.next, perSector)
	directoryStart, miniTableStart := w.large.add(spanOf(slices.Concat(w.directory...))), w.large.add(spanOf(miniTable))

	// The table has sectors of its own. The header lists the first of those, and a chain of further sectors the rest.
	var tableSectors, listSectors []uint32
	streamSectors := len(w.large.next)
	for next := &w.large.next; len(tableSectors)*perSector < len(*next); {
		tableSectors, *next = append(tableSectors, uint32(len(*next))), append(*next, tableSector)
		if len(tableSectors) > inHeader+len(listSectors)*(perSector-1) {
			listSectors, *next = append(listSectors, uint32(len(*next))), append(*next, listSector)
		}
	}
	tail, wholeTable := make([]byte, sectorSize*(len(tableSectors)+len(listSectors))), table(w.large.next, perSector)
	place := func(sector uint32) []byte { return tail[(int(sector)-streamSectors)*sectorSize:][:sectorSize] }
	for i, sector := range tableSectors {
		copy(place(sector), wholeTable[i*sectorSize:])
	}
	listed := min(len(tableSectors), inHeader)
	chain := append(slices.Clone(listSectors), endOfChain)
	for i, sector := range listSectors {
		rest := tableSectors[listed+i*(perSector-1):]
		copy(place(sector), pack(table(rest[:min(len(rest), perSector-1)], perSector-1), chain[i+1]))
	}
	header := pack([]byte(compoundSignature+"\xA1\xB1\x1A\xE1"), [16]byte{}, []uint16{0x3E, 3, 0xFFFE, 9, 6}, [10]byte{},
		[]uint32{uint32(len(tableSectors)), directoryStart, 0, miniCutoff, miniTableStart, uint32(len(miniTable) / sectorSize), chain[0], uint32(len(listSectors))},
		table(tableSectors[:listed], inHeader))
	return slices.Concat(content{spanOf(header)}, w.large.data, content{spanOf(tail)}).copyTo(out)
}
