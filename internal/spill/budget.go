package spill

import (
	"sync/atomic"
)

// DefaultBudget is the memory in which a flow holds rows before it spills them.
const DefaultBudget = 1 << 30

// Budget is the memory that a flow's components share, and the temporary file
// that takes what does not fit. It is safe for concurrent use.
type Budget struct {
	File
	limit   int64
	holders atomic.Int64
}

// NewBudget returns a budget of limit bytes that spills to a folder. Zero values choose the defaults.
func NewBudget(limit int64, folder string) *Budget {
	b := &Budget{File: File{Folder: folder}, limit: limit}
	if b.limit <= 0 {
		b.limit = DefaultBudget
	}
	return b
}

// Join counts a component, while it is built, among those that hold rows.
func (b *Budget) Join() { b.holders.Add(1) }

// Share is the number of bytes that each holder may keep in memory.
func (b *Budget) Share() int64 { return b.limit / max(b.holders.Load(), 1) }
