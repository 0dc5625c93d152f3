package exec

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/internal/tsql/lists"
)

// PostgreSQL does not tell a session that another has changed a definition. So each batch first asks for a stamp of
// the catalog, which is far less work than to read the definitions and plan the statements again.

// stampQuery hashes the ids of the transactions that wrote the catalog's rows. Each change adds, removes or rewrites one.
// It covers all schemas, tables, comments and routines, and of the watched tables the columns and all that depends on them:
// defaults, sequences, indexes, triggers and constraints. It gives no row if a watched object is gone, since
// one that was made and dropped between two stamps would leave no other trace. OIDs below 16384 are PostgreSQL's own.
const stampQuery = `SELECT concat(current_schemas(false), sha256(array_send(ARRAY(SELECT xmin FROM pg_namespace
	UNION ALL SELECT xmin FROM pg_class WHERE oid >= 16384 AND (relpersistence <> 't' OR relnamespace = pg_my_temp_schema())
	UNION ALL SELECT xmin FROM pg_description WHERE objoid >= 16384
	UNION ALL SELECT xmin FROM pg_proc WHERE oid >= 16384
	UNION ALL SELECT xmin FROM pg_attribute WHERE attrelid = ANY ('{%[1]s}')
	UNION ALL SELECT xmin FROM pg_depend WHERE refclassid = CAST('pg_class' AS regclass) AND refobjid = ANY ('{%[1]s}')))))
	WHERE (SELECT count(*) FROM pg_class WHERE oid = ANY ('{%[1]s}')) + (SELECT count(*) FROM pg_proc WHERE oid = ANY ('{%[1]s}')) = %[2]d`

// mostWatched is the number of objects from which a stamp would cost more than it saves, unless
// batches go through about as many, as those do that read the system views.
const mostWatched = 64

// watch makes the next stamps cover a table or a routine that the session has read.
func (pg *postgres) watch(oid int64) {
	if pg.watched == nil {
		pg.watched = map[int64]bool{}
	}
	pg.watched[oid] = true
	pg.lastListed++
}

// beginBatch takes no stamp while the session holds no definitions, as before its first batch and after one that changed some.
func (pg *postgres) beginBatch(ctx context.Context) {
	before, limit := pg.stamp, max(mostWatched, 2*pg.lastListed)
	pg.lastListed = 0
	if pg.stamp = ""; len(pg.watched) <= limit && pg.stores[0].cache.schemas != nil {
		oids := strings.Join(lists.Map(slices.Sorted(maps.Keys(pg.watched)), func(oid int64) string { return fmt.Sprint(oid) }), ",")
		pg.stamp = lists.First(lists.First(pg.rows(ctx, fmt.Sprintf(stampQuery, oids, len(pg.watched))))).Text
	}
	if pg.stamp == "" {
		pg.watched = nil
	}
	if pg.stamp == "" || pg.stamp != before {
		pg.forget()
	}
}
