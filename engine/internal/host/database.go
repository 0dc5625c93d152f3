package host

import (
	"context"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/db/connect"
)

// Databases is the engine's say in what a database connection leads to. It brings
// in seeds and rehearsals, of which tasks and components know nothing.
type Databases interface {
	// StandIn takes the result of connect.Parse for a connection, and returns what the run uses in its place.
	StandIn(connection string, target *connect.Target, err error) (*connect.Target, error)
	// Create is called before a database is opened, and Connected with each new session.
	Create(ctx context.Context, route *Route, options connect.Options) error
	Connected(ctx context.Context, route *Route, conn db.Conn)
	// LinkedStandIn makes the database that stands for a linked server in a rehearsal.
	LinkedStandIn(ctx context.Context, server string) (*connect.Target, error)
	// ComposeMail is as in [db.Instance].
	ComposeMail(mail db.Mail) (send func(context.Context) error, err error)
	// Advise adds to a task's error what the user can do about it.
	Advise(err error) error

	// The rest serve a run that generates input. Explains and LacksRows answer [Task.LacksData].
	Explains(route *Route, statement db.Statement, err error) bool
	LacksRows(ctx context.Context, route *Route, conn db.Conn, statement db.Statement) bool
	// HoldsRealRows reports whether a stand-in's tables are as full as the real ones.
	HoldsRealRows(route *Route) bool
	// MakeTable makes the table of a use whose name only the run has worked out.
	MakeTable(ctx context.Context, route *Route, conn db.Conn, use Use) error
}

type databaseKey struct {
	target                string
	written               db.Dialect
	server, catalog, odbc string
	isLinked              bool
}

// open opens a database on first use.
func (r *Run) open(ctx context.Context, route *Route, name string) (db.Database, error) {
	key := databaseKey{route.Target.Key(), route.Written, route.Server, route.Catalog, route.ODBC, route.IsLinked}
	return Shared(r, key, func() (db.Database, error) {
		if err := route.Target.MissingLogin(name); err != nil {
			return nil, err
		}
		if err := r.Databases.Create(ctx, route, r.options(route)); err != nil {
			return nil, err
		}
		return route.Target.Open(r.options(route))
	})
}

// connect starts a session.
func (r *Run) connect(ctx context.Context, route *Route, name string) (db.Conn, error) {
	database, err := r.open(ctx, route, name)
	if err != nil {
		return nil, err
	}
	conn, err := database.Connect(ctx)
	if err == nil {
		r.Databases.Connected(ctx, route, conn)
	}
	return conn, err
}

func (r *Run) options(route *Route) connect.Options {
	options := connect.Options{
		Options: db.Options{Written: route.Written, Catalog: route.Catalog, ODBC: route.ODBC, Message: r.Notice, Gate: r.Gate, Switches: r.Switches},
		Files:   r.Files, Memory: r.Settings.MemoryBudget,
	}
	options.Instance, options.TableUsers = instance{r, route.Server}, r.TableUsers(route)
	if !r.Settings.Now.IsZero() {
		options.Now = r.Now
	}
	if r.Gate.Rehearsal {
		options.Wrote = func(table db.Name, rows int64) { r.Stored.inTable(route, table, rows) }
	}
	return options
}
