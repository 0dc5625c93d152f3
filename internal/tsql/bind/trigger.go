package bind

import (
	"cmp"
	"slices"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/diag"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
	"github.com/dtsrun/dtsrun/internal/tsql/syntax"
	"github.com/dtsrun/dtsrun/internal/tsql/types"
	"github.com/dtsrun/dtsrun/model/dt"
)

// Firing is one action of a change, with the triggers that it fires.
type Firing struct {
	Table    *catalog.Object
	Triggers []*catalog.Trigger
	// Updated says of each column of Table whether the statement assigns it.
	Updated []bool
	// Rows is a temporary table that is yet to get its native names. Its first column tells a row
	// of inserted from one of deleted, and the others are those of Table. Fill fills it from the stage.
	Rows *catalog.Object
	Fill *Change
}

// Running names the innermost trigger of each kind that a statement runs within. With SQL Server's
// defaults those two do not fire again, while any other trigger does.
type Running struct{ after, insteadOf triggerKey }

type triggerKey struct {
	table TableKey
	name  string
}

// With returns what holds within a trigger of a table.
func (r Running) With(o *catalog.Object, t *catalog.Trigger) Running {
	if key := (triggerKey{KeyOf(o), t.Name}); t.InsteadOf {
		r.insteadOf = key
	} else {
		r.after = key
	}
	return r
}

// firingOrder is that in which MERGE fires the triggers of its actions.
var firingOrder = []Action{Insert, Update, Delete}

// triggers lists those that an action fires: its INSTEAD OF trigger if there is one, and else its AFTER triggers.
func (b *Binder) triggers(o *catalog.Object, action Action) []*catalog.Trigger {
	if len(o.Triggers) == 0 || b.skipsTriggers {
		return nil
	}
	all := lists.Filter(o.TriggersFor(string(action)), func(t *catalog.Trigger) bool { return b.Running.With(o, t) != b.Running })
	if i := slices.IndexFunc(all, func(t *catalog.Trigger) bool { return t.InsteadOf }); i >= 0 {
		return all[i : i+1]
	}
	return all
}

// isReplaced reports whether INSTEAD OF triggers take the place of the actions of a statement.
func (b *Binder) isReplaced(o *catalog.Object, actions []Action) bool {
	replaced := lists.Filter(actions, func(action Action) bool {
		first := lists.First(b.triggers(o, action))
		return first != nil && first.InsteadOf
	})
	if len(replaced) > 0 && len(replaced) < len(actions) {
		diag.Reject(5316, "The target '%s' of the MERGE statement has an INSTEAD OF trigger on some, but not all, of the actions specified in the MERGE statement.", o)
	}
	return len(replaced) > 0
}

// replacedView returns nil unless a target is a view whose INSTEAD OF triggers take some actions.
// It then describes the view as a table, which the columns of the view are made to stand for.
func (b *Binder) replacedView(r *relation, actions []Action) *catalog.Object {
	for source, ok := r.source.(*Derived); ok; source, ok = source.Query.From.(*Derived) {
		q := source.Query
		switch {
		case q.view == nil || !b.isReplaced(q.view, actions):
			continue
		case source != r.source:
			diag.Refuse("a change through %s to the view %s, which has an INSTEAD OF trigger", r.name, q.view)
		}
		view := q.view.Clone()
		for _, c := range q.Columns {
			c.Stored = &catalog.Column{Name: c.Name, Type: c.Type}
			view.Columns = append(view.Columns, c.Stored)
		}
		return view
	}
	return nil
}

// InsertTriggerOwner returns the table or view behind a query of all its columns if that has triggers for INSERT, and else nil.
func InsertTriggerOwner(q *Select) *catalog.Object {
	owner := q.view
	if table, ok := q.From.(*Table); ok && (owner == nil || len(owner.TriggersFor(string(Insert))) == 0) {
		owner = table.Object
	}
	if owner != nil && len(owner.TriggersFor(string(Insert))) > 0 {
		return owner
	}
	if inner, ok := q.From.(*Derived); ok {
		return InsertTriggerOwner(inner.Query)
	}
	return nil
}

// hasTriggers reports whether any action of a change has an enabled trigger, even one that is running.
func (c *Change) hasTriggers() bool {
	return slices.ContainsFunc(c.Branches, func(branch *Branch) bool { return len(c.Table.TriggersFor(string(branch.Action))) > 0 })
}

// checkOutput stops an OUTPUT clause that SQL Server does not allow together with triggers.
func checkOutput(c *Change) {
	switch {
	case c.Output != nil && c.hasTriggers():
		diag.Reject(334, "The target table '%s' of the DML statement cannot have any enabled triggers if the statement contains an OUTPUT clause without INTO clause.", c.Table)
	case c.Into != nil && c.Into.hasTriggers():
		diag.Reject(331, "The target table '%s' of the OUTPUT INTO clause cannot have any enabled triggers.", c.Into.Table)
	}
}

// withoutNumbers keeps a change that INSTEAD OF replaces from using up an identity or a row version.
func withoutNumbers(c *Change) {
	for _, branch := range c.Branches {
		for i, a := range branch.Values {
			if a.Column.Generated == catalog.RowVersion {
				branch.Values[i].Value = nil
			} else if a.Column.Identity != nil && !c.KeepsIdentity {
				zero, _ := a.Column.Type.OfDigits(dt.Int128{})
				branch.Values[i].Value = ConstantOf(a.Column.Type, zero)
			}
		}
		branch.Values = lists.Filter(branch.Values, func(a Assignment) bool { return a.Value != nil })
	}
}

// firing returns nil if an action of a change fires no trigger. old and next are its rows before and after.
func (b *Binder) firing(c *Change, action Action, old, next []*Expr) *Firing {
	o := c.Table
	f := &Firing{Table: o, Triggers: b.triggers(o, action), Rows: &catalog.Object{Kind: catalog.Table, Server: o.Server, Database: o.Database, Name: "inserted"}}
	if !c.Does(action) || len(f.Triggers) == 0 {
		return nil
	}
	f.Rows.Columns = []*catalog.Column{{Type: bitType}}
	for _, column := range o.Columns {
		f.Rows.Columns = append(f.Rows.Columns, &catalog.Column{Name: column.Name, Type: column.Type})
		f.Updated = append(f.Updated, action == Insert || action == Update &&
			slices.ContainsFunc(c.Branches, func(branch *Branch) bool { return branch.Action == Update && branch.Value(column) != nil }))
	}
	var parts []*Select
	if action != Delete {
		parts = append(parts, b.staged(c, append([]*Expr{truth(true)}, next...), action))
	}
	if action != Insert {
		parts = append(parts, b.staged(c, append([]*Expr{truth(false)}, old...), action))
	}
	union := b.union(parts)
	rows := selectAll(union, union.Columns)
	rows.Order = b.writingOrder(c, action, rows)
	b.bound.Writes = append(b.bound.Writes, f.Rows)
	f.Fill = b.insertAll(f.Rows, rows)
	return f
}

// writingOrder sorts the rows of a firing. SQL Server writes present rows in the order of the clustered
// key, and an AFTER trigger reads all rows in the reverse order, which shows in the identities of a log.
func (b *Binder) writingOrder(c *Change, action Action, rows *Select) []SortKey {
	var keys []*Expr
	if key := lists.Find(c.Table.Constraints, func(k *catalog.Constraint) bool { return k.Clustered }); key != nil && action != Insert {
		keys = lists.Map(key.Columns, func(name string) *Expr { return rows.Columns[columnID(c.Table, name)].Value() })
	}
	if len(keys) == 0 {
		keys = []*Expr{addOnce(&rows.Windows, b.finish(&Expr{Op: Aggregate, Name: "ROW_NUMBER", Type: bigIntType, Over: &Window{}}))}
	}
	return lists.Map(keys, func(v *Expr) SortKey { return SortKey{Value: v, Descending: !c.Instead} })
}

// newValues returns the columns of a change's table as they are afterwards, given those before.
func (b *Binder) newValues(c *Change, old *relation) []*Expr {
	next := b.inserted(c, old)
	return lists.MapIndexed(c.Table.Columns, func(i int, column *catalog.Column) *Expr {
		if column.Formula == "" {
			return next.fields[i].value
		}
		return isolated(b, c.Table, func() *Expr {
			b.enter(next)
			return b.expr(storedSyntax(syntax.ParseExpr, column.Formula))
		})
	})
}

// triggerRows returns inserted or deleted if a name in the body of a trigger means one of them, and else nil.
func (b *Binder) triggerRows(name db.Name) *relation {
	if b.Firing == nil || b.nesting > 0 || name != (db.Name{Object: name.Object}) || !catalog.IsAmong(name.Object, "inserted", "deleted") {
		return nil
	}
	b.bound.Reads = append(b.bound.Reads, b.Firing.Rows)
	table := tableOf(b.Firing.Rows)
	q := selectAll(table, table.Columns[1:])
	q.Where = b.compare(Ref(table.Columns[0]), "=", truth(catalog.IsAmong(name.Object, "inserted")))
	r := b.derived(q, name.Object, nil)
	r.hidden = hiddenColumns(b.Firing.Table)
	return r
}

// isUpdated binds UPDATE(column).
func (b *Binder) isUpdated(n *syntax.Predicate) *Expr {
	name := n.Args[0].(*syntax.Column).Name
	switch {
	case b.checking():
		return b.compare(b.session(n.Name, intType), "=", integer(1))
	case b.Firing == nil:
		diag.Reject(140, "Can only use IF UPDATE within a CREATE TRIGGER statement.")
	}
	o := b.Firing.Table
	return b.compare(b.session(n.Name, intType, integer(slices.Index(o.Columns, columnOf(o, name)))), "=", integer(1))
}

func triggerFunctions() map[string]builtin {
	return map[string]builtin{
		"COLUMNS_UPDATED": {0, 0, func(b *Binder, _ []*Expr) *Expr {
			return b.session("COLUMNS_UPDATED", types.Type{Base: types.VarBinary, Length: 4000})
		}},
		"TRIGGER_NESTLEVEL": {0, 3, func(b *Binder, a []*Expr) *Expr {
			if slices.ContainsFunc(a, func(v *Expr) bool { return v.Traits&(ReadsRow|readsLocal) != 0 }) {
				diag.Refuse("TRIGGER_NESTLEVEL of a value that comes from a column")
			}
			a = append(a, nil, nil)
			return b.session("TRIGGER_NESTLEVEL", intType, b.int(cmp.Or(a[0], integer(0))), b.text(cmp.Or(a[1], sysName(""))))
		}},
	}
}
