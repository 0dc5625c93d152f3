package bind

import (
	"fmt"
	"slices"

	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/diag"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
)

// This file binds what a change brings about besides itself. All of that reads the change's stage.

// Does reports whether any branch has one of some actions.
func (c *Change) Does(actions ...Action) bool {
	return slices.ContainsFunc(c.Branches, func(branch *Branch) bool { return slices.Contains(actions, branch.Action) })
}

func (c *Change) keepsHistory() bool { return c.Table.History != "" && c.Does(Update, Delete) }

func (c *Change) actions() []Action {
	return lists.Map(c.Branches, func(branch *Branch) Action { return branch.Action })
}

func (b *Binder) fires(c *Change) bool {
	return slices.ContainsFunc(c.Branches, func(branch *Branch) bool { return len(b.triggers(c.Table, branch.Action)) > 0 })
}

// hasConsequences reports whether a change needs a stage even if it could be applied directly.
func (b *Binder) hasConsequences(c *Change) bool {
	return c.keepsHistory() || b.fires(c) || c.Does(Delete) && len(b.managedCascades(c.Table, b.cascading)) > 0
}

// HasConsequences reports whether more reads the stage of a change than its own steps and its OUTPUT.
func (c *Change) HasConsequences() bool {
	return c.History != nil || len(c.Firings) > 0 || len(c.Cascades) > 0
}

// stagedIfNeeded completes an INSERT that has no OUTPUT.
func (b *Binder) stagedIfNeeded(c *Change, t target) *Change {
	if b.hasConsequences(c) {
		b.stage(c, t, nil, nil, nil)
	}
	return c
}

// rejectHistoryChange stops a statement that would change a history table.
func rejectHistoryChange(o *catalog.Object, actions []Action) {
	if o.IsHistory {
		numbers := map[Action]int{Insert: 13559, Delete: 13560, Update: 13561}
		diag.Reject(numbers[actions[0]], "Cannot %s rows in the temporal history table '%s'.", actions[0], o)
	}
}

// addConsequences completes a change that has its stage.
func (b *Binder) addConsequences(c *Change) {
	if !b.hasConsequences(c) {
		return
	}
	var columns []*Column
	if view, ok := c.Target.(*Derived); ok && c.Instead && c.Table.Source != "" {
		columns = view.Query.Columns
	} else {
		columns = tableColumns(c.Target)
	}
	old := c.keep(&relation{fields: fieldsOf(columns)}, func(branch *Branch) bool { return branch.Action == Insert })
	if b.fires(c) {
		next := b.newValues(c, old)
		for _, action := range firingOrder {
			if f := b.firing(c, action, old.values(), next); f != nil {
				c.Firings = append(c.Firings, f)
			}
		}
	}
	if c.keepsHistory() {
		c.History = b.history(c, old)
	}
	if c.Does(Delete) && !c.Instead {
		c.Cascades = lists.Map(b.managedCascades(c.Table, b.cascading), func(child Reference) *Change { return b.cascadeFrom(c, old, child) })
	}
}

func (r *relation) values() []*Expr {
	return lists.Map(r.fields, func(f field) *Expr { return f.value })
}

// managedCascades lists the foreign keys by which a DELETE from a table may go on to a managed one. above
// are the tables that the cascade has come through. Any other cascade is left to package exec or the database.
func (b *Binder) managedCascades(o *catalog.Object, above []*catalog.Object) []Reference {
	if !o.MayCascade {
		return nil
	}
	above = append(slices.Clip(above), o)
	return lists.Filter(b.References(o), func(child Reference) bool {
		return !child.Disabled && child.OnDelete != "" && !slices.ContainsFunc(above, child.Table.Is) &&
			(child.Table.IsManaged() || child.OnDelete == "CASCADE" && len(b.managedCascades(child.Table, above)) > 0)
	})
}

// cascadeFrom returns the change that ON DELETE makes to the children of the rows which a change is about to delete.
func (b *Binder) cascadeFrom(parent *Change, old *relation, child Reference) *Change {
	defer func(above []*catalog.Object) { b.cascading = above }(b.cascading)
	b.cascading = append(slices.Clip(b.cascading), parent.Table)
	c := b.Cascade(child.Table, child.Constraint)
	if b.isReplaced(c.Table, c.actions()) {
		diag.Reject(2113, "The table '%s' cannot have an INSTEAD OF trigger and a FOREIGN KEY with a cascading action.", c.Table)
	}
	branch, deleted := c.Branches[0], b.staged(parent, lists.Map(child.ParentColumns, func(name string) *Expr { return old.field(name).value }), Delete)
	branch.Where = b.hasRows(&Derived{deleted}, b.and(lists.MapIndexed(child.Columns, func(i int, name string) *Expr {
		return b.compare(c.Target.(*Table).ref(name), "=", Ref(deleted.Columns[i]))
	})...))
	if branch.Action == Update {
		branch.Values = append(branch.Values, b.regenerated(c.Table)...)
	}
	return b.stagedIfNeeded(c, target{table: c.Table})
}

// tableColumns returns all the columns of the table behind a target, and makes the views in between pass them on.
func tableColumns(target Source) []*Column {
	if table, ok := target.(*Table); ok {
		return table.Columns
	}
	q := target.(*Derived).Query
	passed := selectAll(q.From, tableColumns(q.From)).Columns
	q.Columns = append(q.Columns, passed...)
	return passed
}

// staged returns a query of some values for the rows of a stage that undergo one of some actions.
func (b *Binder) staged(c *Change, values []*Expr, actions ...Action) *Select {
	chosen := []*Expr{Ref(c.Stage.Branch), integer(0)}
	for i, branch := range c.Branches {
		if slices.Contains(actions, branch.Action) {
			chosen = append(chosen, integer(i+1))
		}
	}
	return &Select{From: c.Stage, Where: b.inList(chosen), Columns: lists.Map(values, func(v *Expr) *Column { return newColumn("", v) })}
}

// insertAll returns the change that adds the rows of a query to a table with the same columns.
func (b *Binder) insertAll(o *catalog.Object, q *Select) *Change {
	row := lists.MapIndexed(o.Columns, func(i int, c *catalog.Column) Assignment { return Assignment{c, b.storable(Ref(q.Columns[i]), o, c)} })
	return &Change{Table: o, Target: tableOf(o), Branches: []*Branch{{Action: Insert, From: &Derived{q}, Values: row}}}
}

// history returns the change that keeps the rows which another replaces, each ending when the transaction began.
func (b *Binder) history(c *Change, old *relation) *Change {
	startColumn, endColumn := c.Table.Period()
	start, now := old.field(startColumn.Name).value, b.generated(startColumn)
	message := fmt.Sprintf("Data modification failed on system-versioned table '%s' because transaction time was earlier than period start time for affected records.", c.Table)
	tooEarly := b.fail(now.Type, 13535, message, start)
	values := old.values()
	values[slices.Index(c.Table.Columns, endColumn)] = b.choose([]*Expr{b.compare(start, ">", now)}, []*Expr{tooEarly, now})
	history := b.historyOf(c.Table)
	if len(history.Columns) != len(values) {
		diag.Refuse("a change to %s, whose history %s has been given other columns", c.Table, history)
	}
	b.bound.Writes = append(b.bound.Writes, history)
	return b.insertAll(history, b.staged(c, values, Update, Delete))
}
