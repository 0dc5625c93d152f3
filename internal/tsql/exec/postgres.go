package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/tsql/bind"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/diag"
	"github.com/dtsrun/dtsrun/internal/tsql/emit"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
	"github.com/dtsrun/dtsrun/internal/tsql/types"
	"github.com/dtsrun/dtsrun/model/dt"
)

// postgres is the engine for PostgreSQL, which has savepoints, sequences and constraints of its own.
type postgres struct {
	*store
	conn db.Session
	sql  emit.PostgreSQL
	// holdsLocks says that the session has advisory locks, on global temporary tables or on its @@SPID.
	holdsLocks bool
	// stamp is that of the catalog before the session read what it holds. It is empty if the next batch must read
	// again in any case. watched holds the OIDs that the session has read, and lastListed counts the readings of the last batch.
	stamp      string
	watched    map[int64]bool
	lastListed int
}

func (*postgres) version(*catalog.Object) uint64 { return 0 }

// close leaves the rollback to the server, which may be out of reach.
func (pg *postgres) close() error {
	if pg.holdsLocks {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		_ = pg.dropGlobals(ctx) // A session that is lost has given up its tables.
	}
	return pg.conn.Close()
}

const userSchemas = `n.nspname !~ '^pg_' AND n.nspname NOT IN ('information_schema', '` + emit.PostgreSQLOwnSchema + `')`

var postgresQueries = catalogQueries{
	objects: `SELECT CAST(n.nspname AS text), CAST(c.relname AS text), CASE WHEN c.relkind IN ('v', 'm') THEN 'V' ELSE 'U' END,
		obj_description(c.oid, 'pg_class'), c.relpersistence = 't', CAST(c.oid AS bigint)
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND (n.oid = pg_my_temp_schema() OR ` + userSchemas + `)`,
	lastValue: "SELECT pg_sequence_last_value(CAST(format('%I.%I', CAST($1 AS text), CAST($2 AS text)) AS regclass))",
	columns: `SELECT CAST(a.attname AS text),
		CASE WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod) ELSE format_type(a.atttypid, a.atttypmod) END,
		a.attnotnull, pg_get_expr(d.adbin, d.adrelid), pg_get_serial_sequence(CAST($1 AS text), a.attname), a.attgenerated <> '',
		coalesce(array_position(k.conkey, a.attnum), 0),
		EXISTS (SELECT 1 FROM pg_constraint f WHERE f.confrelid = to_regclass(CAST($1 AS text)) AND f.confdeltype IN ('c', 'n', 'd')),
		c.relkind = 'r' AND NOT c.relhassubclass AND getdatabaseencoding() = 'UTF8' AND NOT EXISTS (SELECT 1 FROM pg_depend
			WHERE (refclassid, refobjid, refobjsubid, classid) = (c.tableoid, c.oid, a.attnum, c.tableoid)),
		c.relkind = 'r' AND NOT c.relhasrules AND NOT c.relrowsecurity AND CAST(current_setting('server_version_num') AS integer) >= 150000
		FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_type t ON t.oid = a.atttypid
		LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
		LEFT JOIN pg_constraint k ON k.conrelid = a.attrelid AND k.contype = 'p'
		WHERE a.attrelid = to_regclass(CAST($1 AS text)) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`,
	schemas: `SELECT CAST(nspname AS text), obj_description(n.oid, 'pg_namespace') FROM pg_namespace n WHERE ` + userSchemas + ` ORDER BY nspname <> current_schema(), 1`,
}

func (*postgres) queries() *catalogQueries { return &postgresQueries }

func (pg *postgres) named(ctx context.Context, names []string) [][]dt.Value {
	return pg.objectRows(ctx, `lower(name COLLATE "und-x-icu") IN (CAST($1 AS text), CAST($2 AS text))`, names[0], lists.Last(names))
}

func (pg *postgres) mentioning(ctx context.Context, text string) [][]dt.Value {
	const mentions = `strpos(lower(concat('` + nativeKeyPrefix + `', name, note) COLLATE "C"), CAST($1 AS text)) > 0`
	return pg.objectRows(ctx, permanent+` AND (coalesce(note, '') NOT LIKE '{"dtsrun":%' OR `+mentions+")", text)
}

func (*postgres) ran(emit.Command) {}

func (pg *postgres) listedRows(rows [][]dt.Value) {
	for _, row := range rows {
		pg.watch(row[5].Int)
	}
}

func (*postgres) isStale() bool { return false }

// nativeNames gives the name as PostgreSQL cuts it, which a note of format 1 may also stand under.
func (pg *postgres) nativeNames(name string) []string { return []string{pg.sql.CutName(name)} }

func (*postgres) markComputed(context.Context, *catalog.Object) {}

const routineQuery = `SELECT CAST(p.oid AS bigint), CAST(p.proname AS text), p.prokind = 'p', p.proretset, format_type(p.prorettype, NULL),
	coalesce(p.proargnames[a.place], ''), format_type(a.type, NULL), coalesce(CAST(p.proargmodes[a.place] AS text), 'i')
	FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
	LEFT JOIN LATERAL unnest(coalesce(p.proallargtypes, CAST(p.proargtypes AS oid[]))) WITH ORDINALITY a(type, place) ON true
	WHERE lower(p.proname) = CAST($1 AS text) AND CAST(n.nspname AS text) = CAST($2 AS text) ORDER BY 1, a.place`

// parameterOf describes a parameter, which has no size and is always cast to its native type.
func parameterOf(name, native string) *catalog.Column {
	c := catalog.NativeColumn(name, native)
	if c.ForeignType = strings.Replace(native, "character varying", "varchar", 1); native == "character" {
		c.Type, c.ForeignType = types.LongText, "bpchar"
	}
	return c
}

func (pg *postgres) ported(ctx context.Context, nativeSchema, name string) *catalog.Routine {
	rows := pg.rows(ctx, routineQuery, pg.sql.CutName(name), nativeSchema)
	if len(rows) == 0 {
		return nil
	}
	first := rows[0]
	pg.watch(first[0].Int)
	if first[0].Int != lists.Last(rows)[0].Int {
		diag.Refuse("a call of %s, which has several forms in PostgreSQL", name)
	}
	r := &catalog.Routine{NativeSchema: nativeSchema, NativeName: first[1].Text, IsProcedure: first[2].Int != 0, ReturnsSet: first[3].Int != 0}
	if returns := first[4].Text; returns != "void" && returns != "record" {
		r.Result = parameterOf(r.NativeName, returns)
	}
	for _, row := range rows {
		c, mode := parameterOf(row[5].Text, row[6].Text), row[7].Text
		if !row[6].Null && (mode == "i" || mode == "b" || r.IsProcedure) {
			r.Inputs = append(r.Inputs, c)
		}
		if mode != "i" {
			r.Outputs = append(r.Outputs, c)
		}
	}
	return r
}

func (pg *postgres) portedObjects(ctx context.Context) []*catalog.Object {
	const query = `SELECT CAST(n.nspname AS text), CAST(p.proname AS text), CASE p.prokind WHEN 'p' THEN 'P' ELSE 'FN' END
		FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace WHERE ` + userSchemas + ` AND p.proname !~ '^(` + emit.FormulaPrefix + `|` + emit.GuardPrefix + `)'
		UNION ALL SELECT CAST(n.nspname AS text), CAST(t.tgname AS text), 'TR' FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid
		JOIN pg_namespace n ON n.oid = c.relnamespace WHERE NOT t.tgisinternal AND t.tgname !~ '^dtsrun_'
		UNION ALL SELECT CAST(n.nspname AS text), CAST(c.conname AS text), upper(CAST(c.contype AS text))
		FROM pg_constraint c JOIN pg_namespace n ON n.oid = c.connamespace
		WHERE c.contype IN ('f', 'c') AND c.conrelid <> 0 AND coalesce(obj_description(c.conrelid, 'pg_class'), '') NOT LIKE '{"dtsrun":%'`
	pg.stamp = "" // It does not cover the triggers and constraints of all tables.
	return lists.Map(pg.rows(ctx, query), func(row []dt.Value) *catalog.Object {
		return &catalog.Object{NativeSchema: row[0].Text, Name: row[1].Text, Kind: catalog.Kind(row[2].Text)}
	})
}

var isolationClauses = map[string]string{
	"REPEATABLE READ": " ISOLATION LEVEL REPEATABLE READ", "SNAPSHOT": " ISOLATION LEVEL REPEATABLE READ", "SERIALIZABLE": " ISOLATION LEVEL SERIALIZABLE",
}

func (pg *postgres) begin(ctx context.Context, isolation string) error {
	return pg.startWork(ctx, "BEGIN"+isolationClauses[isolation])
}

func (pg *postgres) commit(ctx context.Context) error {
	if err := pg.keepWork(ctx); err != nil {
		return errors.Join(err, pg.dropWork(ctx))
	}
	return nil
}

// rollback may take back what a ported routine has defined, which brings back an earlier stamp.
func (pg *postgres) rollback(ctx context.Context) error {
	pg.stamp = ""
	return pg.dropWork(ctx)
}

func (pg *postgres) savepointName(name string) string {
	return emit.QuoteName(pg.sql.NativeName(fmt.Sprintf("user %x", name)))
}

func (pg *postgres) save(ctx context.Context, name string) (savepoint, error) {
	return savepoint{name: name, undos: len(pg.work.undo)}, pg.control(ctx, "SAVEPOINT "+pg.savepointName(name))
}

func (pg *postgres) rollbackTo(ctx context.Context, point savepoint) error {
	pg.forget()
	pg.undoTo(point.undos)
	return pg.control(ctx, fmt.Sprintf("ROLLBACK TO %s; RELEASE %[1]s", pg.savepointName(point.name)))
}

func (pg *postgres) atomically(ctx context.Context, e effect, body func() error) error {
	switch {
	case e.single:
		return body()
	case pg.work.open:
		return pg.underSavepoint(ctx, body)
	}
	if err := pg.begin(ctx, ""); err != nil {
		return err
	}
	if err := body(); err != nil {
		_ = pg.dropWork(ctx) // err says more than a failed rollback would.
		return err
	}
	return pg.commit(ctx)
}

func (pg *postgres) underSavepoint(ctx context.Context, body func() error) error {
	if err := pg.control(ctx, "SAVEPOINT dtsrun_statement"); err != nil {
		return err
	}
	err := body()
	end := "RELEASE dtsrun_statement"
	if err != nil {
		end = "ROLLBACK TO dtsrun_statement; " + end
	}
	return cmp.Or(err, pg.control(context.WithoutCancel(ctx), end))
}

// rejections are the states in which PostgreSQL rejects the form of a statement: its syntax, its
// groups, its collations, or a feature that it lacks. The binder has accepted the user's own form.
var rejections = []string{"42601", "42803", "42P21", "42P22", "42P20", "42P19", "0A000"}

func (*postgres) failed(_ context.Context, err error) error {
	if native, ok := errors.AsType[*db.Error](err); ok && slices.Contains(rejections, native.State) {
		return &diag.Refusal{Subject: "a statement whose translation PostgreSQL rejects (" + native.Message + ")"}
	}
	return err
}

func (*postgres) checkCurrent(context.Context, []*catalog.Object) error { return nil }

// nextIdentity is never asked for, since the back end calls nextval.
func (*postgres) nextIdentity(context.Context, *catalog.Object) (int64, error) {
	return 0, errors.ErrUnsupported
}

// numbered asks for the identity only if it is wanted, since that takes a query.
func (pg *postgres) numbered(_ context.Context, o *catalog.Object, _ int64) (lastIdentity, error) {
	return onceOnly(func(ctx context.Context) (dt.Value, error) {
		return pg.value(ctx, "SELECT currval("+pg.sql.Sequence(o)+")")
	}), nil
}

func (pg *postgres) passIdentities(ctx context.Context, o *catalog.Object) error {
	c := o.IdentityColumn()
	last := fmt.Sprintf("CAST(%s(%s) AS bigint)", furthest(c), emit.QuoteName(cmp.Or(c.NativeName, pg.sql.ColumnName(c.Name))))
	return pg.control(ctx, fmt.Sprintf("SELECT setval(%s, %s) FROM %s HAVING sign(%[2]s - coalesce(pg_sequence_last_value(%[1]s), %[4]d)) <> -sign(%[5]d)",
		pg.sql.Sequence(o), last, pg.table(o), c.Identity.Seed, c.Identity.Step))
}

func (pg *postgres) currentIdentity(ctx context.Context, o *catalog.Object) (int64, error) {
	v, err := pg.value(ctx, "SELECT last_value FROM "+o.IdentityColumn().Sequence)
	return v.Int, err
}

func (pg *postgres) usedIdentity(ctx context.Context, o *catalog.Object) (*int64, error) {
	v, err := pg.value(ctx, fmt.Sprintf("SELECT CASE WHEN has_sequence_privilege(%s, 'SELECT, USAGE') THEN pg_sequence_last_value(%[1]s) END",
		"CAST("+emit.QuoteText(o.IdentityColumn().Sequence)+" AS regclass)"))
	if v.Null {
		return nil, err
	}
	return &v.Int, err
}

func (pg *postgres) reseed(ctx context.Context, o *catalog.Object, to int64) error {
	return pg.control(ctx, fmt.Sprintf("SELECT setval(%s, %d, is_called) FROM %s", pg.sql.Sequence(o), to, o.IdentityColumn().Sequence))
}

func (*postgres) showing(_ *planner, _ *bind.Select, plain action) action { return plain }

func (*postgres) apply(_ *planner, c *bind.Change, commands emit.Change) action {
	return func(f *frame) error {
		if err := f.stage(commands); err != nil {
			return err
		}
		return f.steps(c, commands.Steps...)
	}
}

func (*postgres) mayTryMerge(*planner, *bind.Change) func() bool { return func() bool { return true } }

func (pg *postgres) redefined(_ *planner, before, after *catalog.Object, _ []*catalog.Constraint) action {
	if before == nil && catalog.IsGlobal(after.Name) {
		return func(f *frame) error { return pg.holdGlobal(f.ctx, after) }
	}
	return doNothing
}

func (pg *postgres) loadColumns(ctx context.Context, table string, columns []db.Column) ([]db.Column, error) {
	described, err := pg.conn.Columns(ctx, table)
	return lists.Map(columns, func(c db.Column) db.Column {
		return cmp.Or(lists.Find(described, func(other db.Column) bool { return other.Name == c.Name }), c)
	}), err
}

// serverLoad leaves identities, defaults, rules and the transaction to the server's own loader.
type serverLoad struct{}

func (*postgres) newLoad(*loader, *planner) loadSupport { return serverLoad{} }

func (serverLoad) supplier(*feed) supplier   { return nil }
func (serverLoad) start() error              { return nil }
func (serverLoad) commit() error             { return nil }
func (serverLoad) abandon(error, bool) error { return nil }

// leavesNoTrace is false of an INSERT that takes identities, since a sequence does not go back.
func (*postgres) leavesNoTrace(c *bind.Change) bool {
	return c.Branches[0].Action != bind.Insert || c.Table.IdentityColumn() == nil
}

func (*postgres) attempt(body func() error) error { return body() }

func (*postgres) together(context.Context, int, func(int) error) (int, bool, error) {
	return 0, false, nil
}
