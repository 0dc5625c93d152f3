package workbook

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
)

// The kinds of record, as [MS-XLS] names them.
const (
	recordFormula     = 0x0006
	recordEOF         = 0x000A
	recordExternSheet = 0x0017
	recordLbl         = 0x0018
	recordDate1904    = 0x0022
	recordFilePass    = 0x002F
	recordContinue    = 0x003C
	recordBoundSheet  = 0x0085
	recordMulRK       = 0x00BD
	recordRString     = 0x00D6
	recordXF          = 0x00E0
	recordSST         = 0x00FC
	recordLabelSST    = 0x00FD
	recordSupBook     = 0x01AE
	recordDimensions  = 0x0200
	recordNumber      = 0x0203
	recordLabel       = 0x0204
	recordBoolErr     = 0x0205
	recordString      = 0x0207
	recordRK          = 0x027E
	recordFormula4    = 0x0406 // Excel 4's number for it, which some programs still write
	recordFormat      = 0x041E
	recordBOF         = 0x0809
)

var errDamaged = errors.New("it is damaged or cut short")

// records reads a BIFF8 stream. Past the end of a record, and of the Continue
// records after it, it gives zeros and sets err.
type records struct {
	// unread follows the last record, and ahead holds its first bytes.
	unread span
	ahead  []byte

	kind uint16
	body []byte
	err  error
}

// recordHead is the size of a record's kind and length.
const recordHead = 4

// has reports whether there are size more bytes, and puts them into ahead.
func (r *records) has(size int) bool {
	if len(r.ahead) < size && r.err == nil {
		// The buffer is new, since bodies and copies of r may still view the old one.
		r.ahead, r.err = r.unread.appendFirst(nil, int64(max(size, 32<<10)))
	}
	return len(r.ahead) >= size && r.err == nil
}

// next moves on to the next record.
func (r *records) next() bool {
	end := recordHead
	if r.has(end) {
		end += int(binary.LittleEndian.Uint16(r.ahead[2:]))
	}
	if !r.has(end) {
		r.err = cmp.Or(r.err, errDamaged)
		return false
	}
	r.kind, r.body, r.ahead = binary.LittleEndian.Uint16(r.ahead), r.ahead[recordHead:end], r.ahead[end:]
	r.unread.start += int64(end)
	return true
}

// whole returns the place of the record at which next has just arrived.
func (r *records) whole() span {
	return span{r.unread.source, r.unread.start - int64(recordHead+len(r.body)), r.unread.start}
}

// continues reports whether the record has more bytes.
func (r *records) continues() bool {
	return r.err == nil && (len(r.body) > 0 || r.has(2) && binary.LittleEndian.Uint16(r.ahead) == recordContinue)
}

func (r *records) refill() bool {
	for len(r.body) == 0 {
		if !r.continues() || !r.next() {
			r.err = cmp.Or(r.err, errDamaged)
			return false
		}
	}
	return true
}

// read returns an unsigned number of size bytes.
func (r *records) read(size int) (n uint64) {
	if size == 2 && len(r.body) >= 2 { // Most are so.
		n, r.body = uint64(binary.LittleEndian.Uint16(r.body)), r.body[2:]
		return n
	}
	for i := 0; i < size && r.refill(); i++ {
		n, r.body = n|uint64(r.body[0])<<(8*i), r.body[1:]
	}
	return n
}

func (r *records) int(size int) int { return int(r.read(size)) }

func (r *records) skip(size int) {
	for size > 0 && r.refill() {
		step := min(size, len(r.body))
		size, r.body = size-step, r.body[step:]
	}
}

// text reads a string whose length has been read. Where a Continue record cuts
// it, the width of its characters is stated anew.
func (r *records) text(length int) string {
	return decodeUnits(r.appendText(make([]uint16, 0, 64), length))
}

func (r *records) appendText(units []uint16, length int) []uint16 {
	const wide, hasPhonetics, hasRuns = 1, 4, 8
	if length == 0 && !r.continues() {
		return units
	}
	flags, trailer := r.int(1), 0
	if flags&hasRuns != 0 {
		trailer = 4 * r.int(2)
	}
	if flags&hasPhonetics != 0 {
		trailer += r.int(4)
	}
	for ; length > 0 && r.err == nil; length-- {
		if len(r.body) == 0 {
			flags = r.int(1)
		}
		units = append(units, uint16(r.read(1+flags&wide)))
	}
	r.skip(trailer)
	return units
}

// formatCode reads the code of a number format. Excel overlooks a wrong length there.
func (r *records) formatCode() string {
	rest := records{body: r.body}
	return validText(rest.text(min(rest.int(2), max(len(r.body)-3, 0))))
}

// rk reads a number in its short form.
func (r *records) rk() float64 {
	const hundredths, integer = 1, 2
	bits := r.read(4)
	value := math.Float64frombits(bits &^ 3 << 32)
	if bits&integer != 0 {
		value = float64(int32(bits) >> 2)
	}
	if bits&hundredths != 0 {
		value /= 100
	}
	return value
}
