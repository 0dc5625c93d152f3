package emit

import "github.com/dtsrun/dtsrun/internal/tsql/bind"

// OwnMerge writes a change for which [bind.Change.SuitsOwnMerge] holds as the database's own MERGE.
func (e *Emitter) OwnMerge(c *bind.Change) Command {
	defer func() { e.anchor = nil }()
	sql := "MERGE INTO " + e.source(c.Target) + " USING " + e.source(c.Matches.Left) + " ON " + e.expr(c.Matches.On)
	value := func(a bind.Assignment) string { return exact(e.expr(a.Value), a.Column.Type) }
	for _, branch := range c.Branches {
		switch {
		case branch.When == nil:
			sql += " WHEN NOT MATCHED BY SOURCE AND " + e.expr(branch.WhenSourceless)
		case branch.Action == bind.Insert:
			sql += " WHEN NOT MATCHED AND " + e.expr(branch.When)
		default:
			sql += " WHEN MATCHED AND " + e.expr(branch.When)
		}
		switch branch.Action {
		case bind.Insert:
			names, values := e.newRow(branch, value)
			sql += " THEN INSERT (" + names + ") VALUES (" + values + ")"
		case bind.Update:
			sql += " THEN UPDATE" + e.set(branch, value)
		default:
			sql += " THEN DELETE"
		}
	}
	return e.command(sql)
}

// Tally writes the query of a number that grows if a change adds a row, and only then. It gives NULL if there is none.
func (e *Emitter) Tally(c *bind.Change) Command {
	return Command{SQL: e.backend.tally(e.table(c.Table), c.Does(bind.Delete))}
}
