package excel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/files"
	"github.com/dtsrun/dtsrun/internal/guard"
	"github.com/dtsrun/dtsrun/model/dt"
)

// mostOpenEnds is the number of tables for which rows may wait at once.
const mostOpenEnds = 8

// longestWait bounds what a killed run loses, and how far a reader of the file is behind a loop that polls or sleeps.
const longestWait = 10 * time.Second

// postponed gathers the rows that a loop appends, since each change writes a whole new file. [editing] guards it.
type postponed struct {
	ends      []*openEnd
	isSettled bool
	// timer is not nil while it is due to store all rows.
	timer *time.Timer
	// lost is the error of rows that were taken, and could not be stored.
	lost error
}

// tableEnd is what an append has found out about the next.
type tableEnd struct {
	sheet string
	// room is how many rows will surely follow directly, and leave the table's columns as they are.
	room int
}

// openEnd is a table that has just been appended to, with the rows that wait to follow.
type openEnd struct {
	Workbook
	tableEnd
	table, file string
	rows        *newRows
	// described is nil until the table's columns are asked for.
	described []db.Column
}

// postponedIn returns one that puts off nothing, outside a loop.
func postponedIn(ctx context.Context) *postponed {
	if p, isOurs := db.PostponedIn(ctx, func() db.Postponed { return &postponed{} }).(*postponed); isOurs {
		return p
	}
	return &postponed{isSettled: true}
}

// file is the same for all paths that lead to a workbook.
func (w *Workbook) file() string {
	local, _ := w.Files.Local(w.Path) // whoever goes on to use the path meets the error
	return files.RealPath(local)
}

// endOf returns nil if the table has none open.
func (p *postponed) endOf(w *Workbook, table string) *openEnd {
	if i := slices.IndexFunc(p.ends, func(end *openEnd) bool { return end.Workbook == *w && end.table == table }); i >= 0 {
		return p.ends[i]
	}
	return nil
}

// append adds rows to a table: later, if that cannot fail for what they hold, and gives the same cells.
func (p *postponed) append(ctx context.Context, w *Workbook, table string, rows *newRows) error {
	if p.lost != nil { // these rows would follow a gap
		return p.lost
	}
	end := p.endOf(w, table)
	if end != nil && rows.mayWait() && rows.count <= end.room && slices.Equal(rows.columns, end.rows.columns) {
		if end.room -= rows.count; p.timer == nil {
			p.timer = time.AfterFunc(longestWait, func() { p.storeOverdue(ctx) })
		}
		if err := rows.each(func(batch []*dt.Vector, count int) error { return end.rows.add(batch, dt.AllRows(count)) }); err != nil {
			return p.lose(end, err)
		}
		return nil
	}
	if err := p.store(ctx, w); err != nil {
		return err
	}
	next, err := w.appendNow(ctx, table, rows)
	if err != nil || p.isSettled {
		return err
	}
	file := w.file()
	p.ends = slices.DeleteFunc(p.ends, func(end *openEnd) bool { return end.file == file && end.sheet == next.sheet })
	if next.room == 0 || !rows.mayWait() {
		return nil
	}
	p.ends = append(p.ends, &openEnd{Workbook: *w, tableEnd: next, table: table, file: file, rows: w.newRows(rows.columns)})
	if oldest := p.ends[0]; len(p.ends) > mostOpenEnds {
		p.ends = p.ends[1:]
		return p.storeEnd(ctx, oldest)
	}
	return nil
}

// store brings a workbook up to date, for someone to read it.
func (p *postponed) store(ctx context.Context, w *Workbook) (err error) {
	if len(p.ends) == 0 {
		return nil
	}
	file := w.file()
	for _, end := range slices.Clone(p.ends) {
		if end.file == file {
			err = errors.Join(err, p.storeEnd(ctx, end))
		}
	}
	return err
}

// forget is [postponed.store] for someone to change the workbook in any way.
func (p *postponed) forget(ctx context.Context, w *Workbook) error {
	if len(p.ends) == 0 {
		return nil
	}
	err, file := p.store(ctx, w), w.file()
	p.ends = slices.DeleteFunc(p.ends, func(end *openEnd) bool { return end.file == file })
	return err
}

func (p *postponed) storeEnd(ctx context.Context, end *openEnd) error {
	if end.rows.count == 0 {
		return nil
	}
	err := guard.Run(func() error { // the timer's goroutine has no other guard
		_, err := end.appendNow(context.WithoutCancel(ctx), end.table, end.rows)
		return err
	})
	if err != nil {
		return p.lose(end, err)
	}
	end.rows.discard()
	return nil
}

func (p *postponed) lose(end *openEnd, cause error) error {
	// The cause is not wrapped, since no row of the present task is to blame for it.
	err := fmt.Errorf("%s of %s lacks the last %d rows that the loop gave it: %s", end.table, end.Path, end.rows.count, cause.Error())
	end.rows.discard()
	p.ends, p.lost = slices.DeleteFunc(p.ends, func(other *openEnd) bool { return other == end }), errors.Join(p.lost, err)
	return err
}

// storeAll leaves any error in p.lost.
func (p *postponed) storeAll(ctx context.Context) {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	for _, end := range slices.Clone(p.ends) {
		_ = p.storeEnd(ctx, end)
	}
}

func (p *postponed) storeOverdue(ctx context.Context) {
	editing.Lock()
	defer editing.Unlock()
	p.storeAll(ctx)
}

// Settle implements [db.Postponed].
func (p *postponed) Settle(ctx context.Context) error {
	editing.Lock()
	defer editing.Unlock()
	p.storeAll(ctx)
	p.ends, p.isSettled = nil, true
	return p.lost
}
