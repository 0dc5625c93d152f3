package spill

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func TestASpoolGivesBackItsBytesWhereverTheyLie(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, memory := range []int64{0, 2*pageSize + 1, 1 << 30} {
		spool := &Spool{File: File{Folder: t.TempDir()}, Memory: memory}
		var want []byte
		for range 8 {
			piece := make([]byte, random.IntN(2*pageSize))
			for i := range piece {
				piece[i] = byte(random.Int())
			}
			if _, err := spool.Write(piece); err != nil {
				t.Fatal(err)
			}
			want = append(want, piece...)
			start := random.IntN(len(want))
			got := make([]byte, random.IntN(len(want)-start))
			if _, err := spool.ReadAt(got, int64(start)); err != nil || !bytes.HasPrefix(want[start:], got) {
				t.Fatalf("with %d bytes of memory, %d bytes at %d differ: %v", memory, len(got), start, err)
			}
		}
		if held := int64(len(spool.held)) * pageSize; held > memory {
			t.Errorf("it holds %d bytes in a memory of %d", held, memory)
		}
		if err := iotest.TestReader(spool, want); err != nil {
			t.Errorf("with %d bytes of memory: %.200v", memory, err)
		}
		spool.Close()
	}
}
