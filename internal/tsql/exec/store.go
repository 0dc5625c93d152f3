package exec

import (
	"cmp"
	"context"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/tsql/bind"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/diag"
	"github.com/dtsrun/dtsrun/internal/tsql/emit"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
	"github.com/dtsrun/dtsrun/model/dt"
)

// store is a session's use of one database.
type store struct {
	*database
	*link
	// names lists the names that it goes by, with that of DB_NAME first.
	names []string
	// inner is the name of a database that the link's target keeps in schemas apart from its own. For
	// the target's own schemas it is empty, and standsFor is the name under which a package came to them.
	inner, standsFor string
	cache            cache
}

// engine is all that a store does differently on the embedded database and on PostgreSQL.
type engine interface {
	catalogReader
	transactor
	numberer
	versioner
	writer
	neighbours
	// showing returns an action that gives the same rows as plain, which runs q as it stands.
	showing(p *planner, q *bind.Select, plain action) action
	// version changes whenever the rows of a table may have, as this session sees them. It is 0 if that cannot be known.
	version(o *catalog.Object) uint64
	takeSessionID(ctx context.Context) (int64, error)
	// canReset reports whether the native session of an ended session can serve another, and reset readies it for that.
	canReset() bool
	reset(ctx context.Context) error
	// close ends the native session, and rolls back what it has not committed.
	close() error
}

// neighbours finds the other databases that a target has. Its methods may stop as package diag describes.
type neighbours interface {
	// innerDatabases lists those that are kept in schemas of this one.
	innerDatabases(ctx context.Context) []string
	// siblings lists those that lie beside it, and openSiblings those of them that this process has open.
	siblings() []string
	openSiblings() []string
	// sibling opens one of them, or returns nil if there is none of the name.
	sibling(name string) (db.Database, error)
	createDatabase(ctx context.Context, name string) error
}

// catalogReader says how to read the catalog. Its methods stop as package diag describes.
type catalogReader interface {
	queries() *catalogQueries
	// named gives the rows of the query for objects that have one of some names, in lower case.
	named(ctx context.Context, names []string) [][]dt.Value
	// mentioning gives those of [bind.Catalog.Mentioning], for text in lower case.
	mentioning(ctx context.Context, text string) [][]dt.Value
	// ran follows each command that has succeeded.
	ran(c emit.Command)
	// listedRows follows each run of the query for objects.
	listedRows(rows [][]dt.Value)
	// beginBatch forgets what the link has read, if another session may have changed that.
	beginBatch(ctx context.Context)
	// isStale reports such a change within a batch, if it can be known without a query.
	isStale() bool
	// nativeNames lists the names under which an object or a column may be stored, besides the back end's own choice.
	nativeNames(name string) []string
	// isLive reports whether the session that created a global temporary table is still open.
	isLive(ctx context.Context, o *catalog.Object) bool
	// markComputed finds the computed columns that the query for columns cannot tell.
	markComputed(ctx context.Context, o *catalog.Object)
	ported(ctx context.Context, nativeSchema, name string) *catalog.Routine
	portedObjects(ctx context.Context) []*catalog.Object
}

// transactor carries out the transaction that package exec keeps count of.
type transactor interface {
	begin(ctx context.Context, isolation string) error
	commit(ctx context.Context) error
	rollback(ctx context.Context) error
	save(ctx context.Context, name string) (savepoint, error)
	rollbackTo(ctx context.Context, point savepoint) error
	// atomically runs the native statements of one T-SQL statement, all or none.
	atomically(ctx context.Context, e effect, body func() error) error
	// beginTrial returns nil if what follows could not be taken back.
	beginTrial(ctx context.Context) tentative
	// failed follows a native statement that failed, and returns the error to report.
	failed(ctx context.Context, err error) error
	// checkCurrent keeps a statement from reading rows that SQL Server would not show it.
	checkCurrent(ctx context.Context, reads []*catalog.Object) error
}

// numberer keeps the identities of tables. Its methods take only tables that have one.
type numberer interface {
	// nextIdentity is the value of a bind.NextIdentity that the back end has made a parameter.
	nextIdentity(ctx context.Context, o *catalog.Object) (int64, error)
	// numbered follows an INSERT of so many rows that took identities.
	numbered(ctx context.Context, o *catalog.Object, count int64) (lastIdentity, error)
	// passIdentities moves the next identity beyond those that the table holds.
	passIdentities(ctx context.Context, o *catalog.Object) error
	currentIdentity(ctx context.Context, o *catalog.Object) (int64, error)
	// usedIdentity is currentIdentity, or nil if the table has never had a row.
	usedIdentity(ctx context.Context, o *catalog.Object) (*int64, error)
	// reseed is DBCC CHECKIDENT with a value. A table that never had a row gets the value itself next, and any other the one after.
	reseed(ctx context.Context, o *catalog.Object, to int64) error
}

// writer supplies what its database lacks when rows or definitions change.
type writer interface {
	// apply returns the action that runs the commands of a change.
	apply(p *planner, c *bind.Change, commands emit.Change) action
	// mayTryMerge returns the test of whether its own MERGE may make a change now, and can be taken back if it fails.
	mayTryMerge(p *planner, c *bind.Change) func() bool
	// redefined returns what follows a statement that turned one table into another. Either may
	// be nil, and they are the same after TRUNCATE. verified are rules that its rows must keep to.
	redefined(p *planner, before, after *catalog.Object, verified []*catalog.Constraint) action
	// explain words an error about a row of a table as SQL Server does.
	explain(err error, o *catalog.Object) error
	// loadColumns returns the columns of a table as the native loader must be given them.
	loadColumns(ctx context.Context, table string, columns []db.Column) ([]db.Column, error)
	newLoad(l *loader, p *planner) loadSupport
	// leavesNoTrace reports whether an attempt at a change can be taken back, identities and all.
	leavesNoTrace(c *bind.Change) bool
	// serialized runs body, which is the whole transaction of a statement and its triggers.
	serialized(ctx context.Context, body func() error) error
	// attempt runs body, and takes back the identities that it used if it fails.
	attempt(body func() error) error
	// together runs some rows of a prepared statement under one commit, if that is worth it. It
	// commits all of them or none, and then says how many are worth another try.
	together(ctx context.Context, count int, run func(index int) error) (good int, tried bool, err error)
}

func (s *store) name() string { return lists.First(s.names) }

func (s *store) table(o *catalog.Object) string { return emit.TableName(s.backend, o) }

// failed handles the error of a native statement, which may be nil.
func (s *store) failed(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	return s.engine.failed(ctx, emit.Raised(err))
}

// control runs a native statement without parameters.
func (s *store) control(ctx context.Context, sql string) error {
	_, err := s.native.Exec(ctx, db.Statement{Text: sql})
	return err
}

// queryAll returns every row of a native query.
func (s *store) queryAll(ctx context.Context, statement db.Statement) (*dt.Table, error) {
	result, err := s.native.Query(ctx, statement)
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	table, err := db.ReadAll(result)
	return table, s.failed(ctx, cmp.Or(err, result.Close()))
}

func rowOf(table *dt.Table, row int) []dt.Value {
	return lists.Map(table.Vectors, func(v *dt.Vector) dt.Value { return v.Value(int32(row)) })
}

// rows runs a native query whose parameters are text. It stops as package diag describes.
func (s *store) rows(ctx context.Context, sql string, arguments ...string) [][]dt.Value {
	table := diag.Must(s.queryAll(ctx, db.Statement{Text: sql, Parameters: db.Inputs(lists.Map(arguments, dt.OfString)...)}))
	rows := make([][]dt.Value, table.Len())
	for i := range rows {
		rows[i] = rowOf(table, i)
	}
	return rows
}

// value runs a native query that gives one value.
func (s *store) value(ctx context.Context, sql string) (dt.Value, error) {
	table, err := s.queryAll(ctx, db.Statement{Text: sql})
	if err != nil {
		return dt.Value{}, err
	}
	return table.Vectors[0].Value(0), nil
}

// loadAll adds rows to a table by the native loader.
func loadAll(ctx context.Context, conn Native, load db.Load, vectors []*dt.Vector, rows dt.Selection) error {
	l, err := conn.Load(ctx, load)
	if err != nil {
		return err
	}
	if err = l.Write(ctx, vectors, rows); err == nil {
		err = l.Commit(ctx)
	}
	return cmp.Or(err, l.Close())
}
