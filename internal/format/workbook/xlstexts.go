package workbook

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"github.com/dtsrun/dtsrun/internal/spill"
)

// sharedTexts adds to the workbook's table of texts.
type sharedTexts struct {
	*record
	// last takes the new texts. It is the table's own record, or a Continue record that follows those of full.
	last *record
	full *spill.Spool
	// added remembers new texts while it has room. One that it has forgotten is stored again.
	added map[string]uint32
	room  int64
}

func newSharedTexts(table *record, storage *Storage) *sharedTexts {
	s := &sharedTexts{record: table, last: table, full: storage.newSpool(), added: map[string]uint32{}, room: storage.share()}
	if table.rest.size() > 0 {
		s.last = &record{kind: recordContinue}
	}
	return s
}

// isSound reports whether the table holds as many texts as it says, since new ones are numbered by that.
func (s *sharedTexts) isSound() bool {
	r := &records{body: s.body, unread: s.rest}
	r.skip(4)
	var units []uint16
	for count := r.int(4); count > 0 && r.err == nil; count-- {
		units = r.appendText(units[:0], r.int(2))
	}
	return r.err == nil && len(s.body) >= 8 && !r.continues()
}

// number returns a text's number in the table, and counts one use of it.
func (s *sharedTexts) number(text string) (_ uint32, err error) {
	const wide, head, overhead = 1, 3, 64
	order := binary.LittleEndian
	order.PutUint32(s.body, order.Uint32(s.body)+1)
	number, known := s.added[text]
	if known {
		return number, nil
	}
	number = order.Uint32(s.body[4:])
	order.PutUint32(s.body[4:], number+1)
	if s.room -= int64(len(text)) + overhead; s.room >= 0 {
		s.added[strings.Clone(text)] = number
	}

	units := utf16.Encode([]rune(text))
	// A text's head and its first character, which may be a pair, must lie in one record.
	if len(s.last.body)+head+4 > mostRecordBytes {
		err = s.startRecord()
	}
	s.last.body = append(order.AppendUint16(s.last.body, uint16(len(units))), wide)
	for _, unit := range units {
		if size, startsPair := len(s.last.body), unit&0xFC00 == 0xD800; err == nil && (size+2 > mostRecordBytes || startsPair && size+4 > mostRecordBytes) {
			err = s.startRecord(wide)
		}
		s.last.body = order.AppendUint16(s.last.body, unit)
	}
	return number, err
}

func (s *sharedTexts) startRecord(start ...byte) (err error) {
	if s.last != s.record {
		_, err = s.full.Write(s.last.appendTo(nil))
	}
	s.last = &record{kind: recordContinue, body: start}
	return err
}

// continuation returns the new Continue records.
func (s *sharedTexts) continuation() content {
	if s.last == s.record || len(s.last.body) == 0 {
		return nil
	}
	return content{allOf(s.full), spanOf(s.last.appendTo(nil))}
}
