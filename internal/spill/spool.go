package spill

import "io"

const pageSize = 64 << 10

// Spool keeps bytes that are written in order: the first in memory, and the rest in a nameless file.
type Spool struct {
	File
	// Memory is how many bytes stay in memory, besides the page that is being filled.
	Memory int64

	// Its full pages are those of held, and then those of the file. tail follows them.
	held       [][]byte
	tail       []byte
	size, read int64
}

func (s *Spool) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		count := min(len(rest), pageSize-len(s.tail))
		s.tail, s.size, rest = append(s.tail, rest[:count]...), s.size+int64(count), rest[count:]
		switch {
		case len(s.tail) < pageSize:
		case s.size <= s.Memory:
			s.held, s.tail = append(s.held, s.tail), make([]byte, 0, pageSize)
		default:
			if _, err := s.Spill(s.tail); err != nil {
				return 0, err
			}
			s.tail = s.tail[:0]
		}
	}
	return len(data), nil
}

// Size is the number of bytes written.
func (s *Spool) Size() int64 { return s.size }

// ReadAt implements [io.ReaderAt].
func (s *Spool) ReadAt(into []byte, offset int64) (count int, _ error) {
	fileStart, tailStart := int64(len(s.held))*pageSize, s.size-int64(len(s.tail))
	for count < len(into) {
		switch at := offset + int64(count); {
		case at >= s.size:
			return count, io.EOF
		case at >= tailStart:
			count += copy(into[count:], s.tail[at-tailStart:])
		case at < fileStart:
			count += copy(into[count:], s.held[at/pageSize][at%pageSize:])
		default:
			fetched, err := s.Fetch(Extent{at - fileStart, min(len(into)-count, int(tailStart-at))}, into[count:])
			if err != nil {
				return count, err
			}
			count += len(fetched)
		}
	}
	return count, nil
}

// Read reads it once, from its start.
func (s *Spool) Read(into []byte) (int, error) {
	count, err := s.ReadAt(into, s.read)
	s.read += int64(count)
	return count, err
}

// Close frees the memory and the file.
func (s *Spool) Close() error {
	s.Release()
	s.held, s.tail, s.size, s.read = nil, nil, 0, 0
	return nil
}
