package db

import (
	"context"
	"slices"
	"sync"
)

// Backlog lets a target put off storing what a loop commits, while the loop changes nothing else outside
// the run. A run that is killed then leaves what it would have left some rounds earlier.
// Whoever is about to change anything else must first call [SettleBacklog].
type Backlog struct {
	mutex     sync.Mutex
	isSettled bool
	postponed Postponed
}

// Postponed is what a target has put off.
type Postponed interface {
	// Settle stores it, and has nothing more put off. Each call returns the error of any rows that were lost.
	Settle(ctx context.Context) error
}

type backlogKey struct{}

// WithBacklog returns a context that carries a backlog or, for nil, none.
func WithBacklog(ctx context.Context, backlog *Backlog) context.Context {
	return context.WithValue(ctx, backlogKey{}, backlog)
}

func backlogOf(ctx context.Context) *Backlog {
	backlog, _ := ctx.Value(backlogKey{}).(*Backlog)
	return backlog
}

// HasOpenBacklog reports whether commits may still be put off.
func HasOpenBacklog(ctx context.Context) bool {
	b := backlogOf(ctx)
	if b == nil {
		return false
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return !b.isSettled
}

// PostponedIn returns what a context's backlog holds, which start makes if it is still open. It may return nil.
func PostponedIn(ctx context.Context, start func() Postponed) Postponed {
	b := backlogOf(ctx)
	if b == nil {
		return nil
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.postponed == nil && !b.isSettled {
		b.postponed = start()
	}
	return b.postponed
}

// SettleBacklog stores what has been put off, even if the context is cancelled, and closes the backlog.
func SettleBacklog(ctx context.Context) error {
	b := backlogOf(ctx)
	if b == nil {
		return nil
	}
	b.mutex.Lock()
	postponed := b.postponed
	b.isSettled = true
	b.mutex.Unlock()
	if postponed == nil {
		return nil
	}
	return postponed.Settle(ctx)
}

// SettleBacklogFor is [SettleBacklog] ahead of a statement, unless that only reads.
func SettleBacklogFor(ctx context.Context, s Statement, dialect Dialect) error {
	if HasOpenBacklog(ctx) && (s.IsTable || isOneQuery(Code(s.Text, dialect))) {
		return nil
	}
	return SettleBacklog(ctx)
}

// changingWords can make a query change something, or start a statement that follows it with no semicolon.
var changingWords = []string{
	"INTO", "INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE", "EXEC", "EXECUTE", "CREATE", "ALTER", "DROP", "COMMIT", "WAITFOR", "BACKUP", "RESTORE", "DBCC",
}

func isOneQuery(code []Token) bool {
	return len(code) > 0 && (code[0].Is("SELECT") || code[0].Is("WITH")) && !slices.ContainsFunc(code, func(t Token) bool {
		return slices.ContainsFunc(changingWords, t.Is) || t.Is(";") && t != code[len(code)-1]
	})
}
