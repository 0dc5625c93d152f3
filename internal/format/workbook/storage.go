package workbook

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/dtsrun/dtsrun/internal/spill"
)

// Storage keeps all of a workbook that grows with its size, in memory up to a limit and then in temporary files.
type Storage struct {
	// Memory is the run's budget in bytes, or 0 for the default. Folder takes the files.
	Memory int64
	Folder string

	opened []io.Closer
}

// share is what one thing may hold in memory. A change has up to six at once, and the collector needs as much again.
func (s *Storage) share() int64 { return cmp.Or(s.Memory, spill.DefaultBudget) / 16 }

// newSpool returns a spool that lasts until the storage is closed.
func (s *Storage) newSpool() *spill.Spool {
	spool := &spill.Spool{File: spill.File{Folder: s.Folder}, Memory: s.share()}
	s.opened = append(s.opened, spool)
	return spool
}

// Close frees all that it keeps.
func (s *Storage) Close() (err error) {
	for _, each := range s.opened {
		err = errors.Join(err, each.Close())
	}
	s.opened = nil
	return err
}

// span is some bytes that stay where they are until they are needed.
type span struct {
	source     io.ReaderAt
	start, end int64
}

func spanOf(data []byte) span { return span{bytes.NewReader(data), 0, int64(len(data))} }

func allOf(spool *spill.Spool) span { return span{spool, 0, spool.Size()} }

func (s span) size() int64 { return s.end - s.start }

// from leaves out the bytes before an offset.
func (s span) from(offset int64) span { return span{s.source, min(s.start+offset, s.end), s.end} }

func (s span) reader() *io.SectionReader { return io.NewSectionReader(s.source, s.start, s.size()) }

// appendFirst appends up to count of its bytes.
func (s span) appendFirst(data []byte, count int64) ([]byte, error) {
	if count = min(count, s.size()); count == 0 {
		return data, nil
	}
	data = slices.Grow(data, int(count))
	read, err := s.source.ReadAt(data[len(data):][:count], s.start)
	return data[:len(data)+read], err
}

// content is bytes that lie in several places.
type content []span

func (c *content) add(spans ...span) {
	for _, next := range spans {
		switch last := len(*c) - 1; {
		case next.size() == 0:
		case last >= 0 && (*c)[last].source == next.source && (*c)[last].end == next.start:
			(*c)[last].end = next.end
		default:
			*c = append(*c, next)
		}
	}
}

func (c content) size() (size int64) {
	for _, each := range c {
		size += each.size()
	}
	return size
}

func (c content) copyTo(out io.Writer) error {
	buffered := bufio.NewWriterSize(out, 64<<10) // most spans are single records
	for _, each := range c {
		if _, err := buffered.ReadFrom(each.reader()); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// textTable holds the texts to which cells refer by number.
type textTable struct {
	count int
	// held are the first texts, which leave room bytes. The others lie in texts, and places has the start and end of each.
	held          []string
	room          int64
	texts, places *spill.Spool
	buffer        []byte
}

func (s *Storage) newTextTable() *textTable {
	return &textTable{room: s.share(), texts: s.newSpool(), places: s.newSpool()}
}

func (t *textTable) add(text string) error {
	const overhead = 32
	t.count++
	if t.room -= int64(len(text)) + overhead; t.room >= 0 {
		t.held = append(t.held, text)
		return nil
	}
	start, order := uint64(t.texts.Size()), binary.LittleEndian
	t.buffer = append(order.AppendUint64(order.AppendUint64(t.buffer[:0], start), start+uint64(len(text))), text...)
	_, placeErr := t.places.Write(t.buffer[:placeSize])
	_, err := t.texts.Write(t.buffer[placeSize:])
	return cmp.Or(placeErr, err)
}

const placeSize = 16

// at returns a text that has been added.
func (t *textTable) at(index int) (_ string, err error) {
	if index < len(t.held) {
		return t.held[index], nil
	}
	if t.buffer, err = allOf(t.places).from(int64(index-len(t.held))*placeSize).appendFirst(t.buffer[:0], placeSize); err != nil {
		return "", err
	}
	text := span{t.texts, int64(binary.LittleEndian.Uint64(t.buffer)), int64(binary.LittleEndian.Uint64(t.buffer[placeSize/2:]))}
	t.buffer, err = text.appendFirst(t.buffer[:0], text.size())
	return string(t.buffer), err
}
