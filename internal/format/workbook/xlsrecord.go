package workbook

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// record is one record, or stands for a block of them.
type record struct {
	kind uint16
	body []byte
	// rest holds the further records that belong to it, such as Continue.
	rest  span
	block *block
}

func newRecord(kind uint16, values ...any) *record { return &record{kind: kind, body: pack(values...)} }

// at returns the 16 bits at an offset, or 0 past the end.
func (r *record) at(offset int) int {
	if offset+2 > len(r.body) {
		return 0
	}
	return int(binary.LittleEndian.Uint16(r.body[offset:]))
}

// set writes values at an offset. The record grows if it must.
func (r *record) set(offset int, values ...any) {
	packed := pack(values...)
	r.body = slices.Concat(r.body, make([]byte, max(0, offset+len(packed)-len(r.body))))
	copy(r.body[offset:], packed)
}

// goOnWith adds a record that follows directly to the rest.
func (r *record) goOnWith(next span) {
	if r.rest.size() > 0 {
		next.start = r.rest.start
	}
	r.rest = next
}

// appendTo leaves out the rest.
func (r *record) appendTo(stream []byte) []byte {
	return append(binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(stream, r.kind), uint16(len(r.body))), r.body...)
}

func (r *record) content() content {
	if r.block != nil {
		return r.block.content
	}
	return content{spanOf(r.appendTo(nil)), r.rest}
}

// substream is the records of the workbook's globals, or of one sheet.
type substream []*record

// readSubstream leaves out the indexes, which are optional and hold positions that are about to change.
// It also leaves out the mark of the last calculation, so that Excel calculates anew.
func readSubstream(stream span) (s substream, size int64, err error) {
	r := &records{unread: stream}
	for depth := 0; r.next() && (depth > 0 || r.kind == recordBOF); {
		if depth == 1 && s.gather(&record{kind: r.kind, body: r.body}, r.whole()) {
			continue
		}
		if r.kind == recordContinue {
			s[len(s)-1].goOnWith(r.whole())
			continue
		}
		switch s = append(s, &record{kind: r.kind, body: slices.Clone(r.body)}); r.kind {
		case recordBOF:
			depth++
		case recordEOF:
			if depth--; depth == 0 {
				return slices.DeleteFunc(s, isKind(recordIndex, recordDBCell, recordExtSST, recordRecalcID)), r.unread.start - stream.start, nil
			}
		}
	}
	return nil, 0, cmp.Or(r.err, errDamaged)
}

// content puts what goes with one of the records after it.
func (s substream) content(after *record, inserted content) (all content) {
	for _, r := range s {
		if all.add(r.content()...); r == after {
			all.add(inserted...)
		}
	}
	return all
}

func isKind(kinds ...uint16) func(*record) bool {
	return func(r *record) bool { return slices.Contains(kinds, r.kind) }
}

func (s substream) all(kind uint16) substream {
	return slices.DeleteFunc(slices.Clone(s), func(r *record) bool { return r.kind != kind })
}

func (s *substream) insertBefore(added *record, kinds ...uint16) {
	*s = slices.Insert(*s, slices.IndexFunc(*s, isKind(append(kinds, recordEOF)...)), added)
}

// insertLast puts a record after the last of its kind, or else before the first of some other kinds.
func (s *substream) insertLast(added *record, orBefore ...uint16) {
	if others := s.all(added.kind); len(others) > 0 {
		*s = slices.Insert(*s, slices.Index(*s, others[len(others)-1])+1, added)
	} else {
		s.insertBefore(added, orBefore...)
	}
}
