package component

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/dtsrun/dtsrun/engine/internal/flow"
	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/model/dt"
)

// mostCachedKeys bounds a partial cache, which starts afresh beyond it.
const mostCachedKeys = 1 << 20

// liveLookup is a lookup with a partial cache or none, where the database compares the keys.
type liveLookup struct {
	*lookup
	text     string
	prepared db.Prepared
	plan     *keyPlan

	keepsHits, keepsMisses bool
	// known has the reference row, or noRow, of the keys that are cached.
	known map[string]int32
	// vectors receive a result. They are nil until the reference has seen its columns.
	vectors []*dt.Vector
}

func newLiveLookup(l *lookup) (*liveLookup, error) {
	p := l.node.Properties
	live := &liveLookup{lookup: l, text: lookupKeyedCommand.Of(p), plan: &keyPlan{}}
	live.keepsHits = lookupCacheType.Of(p) != noCache
	live.keepsMisses = live.keepsHits && lookupMissCacheShare.Of(p) > 0
	if strings.TrimSpace(live.text) != "" {
		// The statement may be the user's own, with markers for columns that are not joined.
		l.keys = nil
		for _, reference := range regexp.MustCompile(`#(\{.*?\}|\d+)(;|\s*$)`).FindAllStringSubmatch(lookupParameters.Of(p), -1) {
			column, err := l.node.Inputs[0].Find(reference[1])
			if err != nil {
				return nil, fmt.Errorf("in its ParameterMap, %w", err)
			}
			l.keys = append(l.keys, column)
		}
	}
	for _, key := range l.keys {
		if err := live.plan.add(key.Name, key.Type, key.Type); err != nil {
			return nil, err
		}
	}
	return live, nil
}

func (l *liveLookup) open(ctx context.Context) error {
	if err := l.connect(ctx); err != nil {
		return err
	}
	if strings.TrimSpace(l.text) == "" {
		l.text = selectByKey(l.command.property.Of(l.node.Properties), l.keyNames, l.session.Dialect)
	}
	if err := db.SettleBacklogFor(ctx, db.Statement{Text: l.text}, l.session.Dialect); err != nil {
		return err
	}
	prepared, err := l.session.Prepare(ctx, l.text, flow.TypesOf(l.keys))
	if err == nil {
		l.prepared = prepared
	}
	return err
}

// selectByKey narrows a query to the rows whose named columns equal its markers.
func selectByKey(query string, names []string, dialect db.Dialect) string {
	conditions := make([]string, len(names))
	for i, name := range names {
		conditions[i] = "reference." + db.Quote(name, dialect) + " = ?"
	}
	return fmt.Sprintf("SELECT * FROM (%s\n) reference WHERE %s", query, strings.Join(conditions, " AND "))
}

func valuesOf(vectors []*dt.Vector, row int32) []dt.Value {
	values := make([]dt.Value, len(vectors))
	for i, vector := range vectors {
		values[i] = vector.Value(row)
	}
	return values
}

func (l *liveLookup) start(ctx context.Context) (flow.Step, error) {
	w := l.newWorker(l.plan)
	return flow.Step{Parallel: w.begin, Ordered: func(b *flow.Batch, rows dt.Selection) (err error) {
		if l.reference == nil || !l.keepsHits || len(l.known) > mostCachedKeys {
			// Batches in flight still point into the old reference, so it is not reused.
			l.reference, l.known, l.vectors = newReference(l.plan, l.copies), map[string]int32{}, nil
		}
		for _, row := range rows {
			key := w.keyer.key(row)
			found, isKnown := l.known[key]
			if !isKnown {
				if found, err = l.fetch(ctx, valuesOf(w.vectors, row)); err != nil && !l.goesWithout(ctx, err) {
					return b.At(row, err)
				}
				if l.keepsMisses || l.keepsHits && found != noRow {
					l.known[strings.Clone(key)] = found
				}
			}
			w.note(row, found)
		}
		return w.emit(b, rows, l.reference)
	}}, nil
}

// fetch adds the first row that the database has for a key to the reference.
func (l *liveLookup) fetch(ctx context.Context, key []dt.Value) (found int32, err error) {
	if l.lacksReference {
		return noRow, nil
	}
	rows, err := l.prepared.Query(ctx, key)
	if err != nil {
		return noRow, err
	}
	defer func() {
		if closeErr := rows.Close(); err == nil {
			err = closeErr
		}
	}()
	if l.vectors == nil {
		if err := l.reference.match(rows.Columns()); err != nil {
			return noRow, err
		}
		l.vectors = db.NewVectors(rows.Columns())
	}
	if count, err := rows.Next(l.vectors, 1); count == 0 || err != nil {
		return noRow, err
	}
	l.reference.append(l.vectors, 1)
	return l.reference.size - 1, nil
}

func (l *liveLookup) close(context.Context, bool) (err error) {
	if l.prepared != nil {
		err = l.prepared.Close()
	}
	return errors.Join(err, l.release())
}
