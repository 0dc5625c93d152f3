package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/diag"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
	"github.com/dtsrun/dtsrun/internal/tsql/syntax"
)

// change binds an INSERT, UPDATE, DELETE or MERGE.
func (b *Binder) change(node syntax.Stmt) *Change {
	defer func(s *scope, ctes []*cte) { b.scope, b.ctes = s, ctes }(b.scope, b.ctes)
	b.scope = nil
	switch n := node.(type) {
	case *syntax.Insert:
		b.with(n.With, n.Hints)
		return b.insert(n)
	case *syntax.Update:
		return b.changeRows(&n.Change, n.From, n.Where, n.CurrentOf, n.Set)
	case *syntax.Delete:
		return b.changeRows(&n.Change, n.From, n.Where, n.CurrentOf, nil)
	}
	return b.merge(node.(*syntax.Merge))
}

// nestedChange binds a change in a FROM clause, which stands for its OUTPUT.
func (b *Binder) nestedChange(node syntax.Stmt) *Select {
	c := b.change(node)
	if c.Output == nil {
		diag.Reject(10716, "A nested INSERT, UPDATE, DELETE, or MERGE statement must have an OUTPUT clause.")
	}
	b.bound.Nested = append(b.bound.Nested, c)
	return c.Output
}

// BaseTable returns the table of which a source shows each row at most once, or nil.
func BaseTable(from Source) *Table {
	switch source := from.(type) {
	case *Table:
		return source
	case *Derived:
		if q := source.Query; q.Grouping == nil && !q.Percent && !q.WithTies {
			return BaseTable(q.From)
		}
	}
	return nil
}

// target is a relation that a statement changes, with the table behind it.
type target struct {
	*relation
	table *catalog.Object
}

func (b *Binder) changed(r *relation, actions ...Action) target {
	t := target{r, &catalog.Object{Name: r.name, Open: true}}
	if view := b.replacedView(r, actions); view != nil {
		t.table = view
	} else if table := BaseTable(r.source); table != nil {
		t.table = table.Object
	} else if r.invent == nil {
		diag.Refuse("a change through %s, which is not a plain view of one table", r.name)
	}
	if b.Firing != nil && t.table == b.Firing.Rows {
		diag.Reject(286, "The logical tables INSERTED and DELETED cannot be updated.")
	}
	rejectHistoryChange(t.table, actions)
	b.bound.Writes = append(b.bound.Writes, t.table)
	return t
}

// target resolves the table that a statement names as its target.
func (b *Binder) target(node syntax.Table, actions ...Action) target {
	defer func(s *scope) { b.scope = s }(b.scope)
	b.scope = nil
	return b.changed(b.relation(node), actions...)
}

// assignable returns the column behind a field, if a statement may set it.
func (t target) assignable(f field, mayBeIdentity bool) *catalog.Column {
	switch c := f.stored(); {
	case c == nil && t.table.Open:
		return columnOf(t.table, f.name)
	case c == nil || c.Computed:
		diag.Reject(271, "The column \"%s\" cannot be modified because it is a computed column.", f.name)
	case c.Identity != nil && !mayBeIdentity:
		diag.Reject(544, "Cannot set the identity column '%s' in table '%s' unless an INSERT does so while IDENTITY_INSERT is ON.", f.name, t.table)
	}
	return f.stored()
}

// changeRows binds an UPDATE, or a DELETE if there are no assignments.
func (b *Binder) changeRows(n *syntax.Change, from []syntax.Table, where syntax.Cond, cursor *syntax.CursorName, set []syntax.Assignment) *Change {
	if cursor != nil {
		diag.Refuse("WHERE CURRENT OF")
	}
	b.with(n.With, n.Hints)
	branch := &Branch{Action: Delete, Limit: b.topOfChange(n.Top)}
	if len(set) > 0 {
		branch.Action = Update
	}
	b.enter()
	branch.From = b.from(from)
	// The target may be an item of the FROM clause.
	var t target
	if r := b.targetAmong(b.scope.relations, n.Target); r != nil {
		t = b.changed(r, branch.Action)
	} else {
		t = b.target(n.Target, branch.Action)
		b.scope.relations, branch.From = append(b.scope.relations, t.relation), crossJoin(t.source, branch.From)
	}
	b.assigned = assignedBy(set)
	branch.Values = b.assignments(t, lists.Filter(set, func(n syntax.Assignment) bool { return n.Column != nil || n.Variable == nil }))
	variables := b.variableValues(t, branch, set)
	b.assigned = nil
	branch.Where = b.condition(where)
	c := &Change{Table: t.table, Target: t.source, Branches: []*Branch{branch}}
	if _, direct := branch.From.(*Table); !direct || branch.Limit != nil || len(n.Outputs)+len(variables) > 0 || b.hasConsequences(c) {
		others := lists.Filter(b.scope.relations, func(r *relation) bool { return r != t.relation })
		b.stage(c, t, others, nil, n.Outputs)
	}
	if len(variables) > 0 {
		c.Assign = b.assignFromStage(c, variables)
	}
	return c
}

// assignedBy returns the variables that an UPDATE sets.
func assignedBy(set []syntax.Assignment) map[string]bool {
	variables := map[string]bool{}
	for _, n := range set {
		if n.Variable != nil {
			variables[strings.ToLower(n.Variable.Name)] = true
		}
	}
	return variables
}

// variableValues returns the values that an UPDATE gives to variables, under their names.
func (b *Binder) variableValues(t target, branch *Branch, set []syntax.Assignment) (values []field) {
	for _, n := range set {
		switch {
		case n.Variable != nil && n.Column != nil:
			values = append(values, field{n.Variable.Name, branch.Value(t.assignable(t.field(n.Column.Name), false))})
		case n.Variable != nil:
			values = append(values, field{n.Variable.Name, b.assignment(b.assignable(n.Variable.Name), n.Op, b.expr(n.Value))})
		}
	}
	all := append(lists.Map(values, func(f field) *Expr { return f.value }), lists.Map(branch.Values, func(a Assignment) *Expr { return a.Value })...)
	switch {
	case values == nil:
	case branch.Values == nil:
		diag.Refuse("an UPDATE that sets only variables")
	// SQL Server promises neither the order of the rows nor that of the assignments.
	case slices.ContainsFunc(all, func(v *Expr) bool { return v != nil && v.Traits&readsAssigned != 0 }):
		diag.Refuse("an UPDATE that reads a variable which it sets")
	}
	return values
}

// assignFromStage sets variables from the last row of an UPDATE, in the order of the clustered index if it has one.
func (b *Binder) assignFromStage(c *Change, variables []field) *Assign {
	staged := func(value *Expr) *Expr {
		// A value that a column gets too is computed only once.
		if written := lists.Find(c.Stage.Written, func(w *Column) bool { return w.From[0] == value }); written != nil {
			return Ref(written)
		}
		return c.keep(&relation{fields: []field{{"", value}}}, func(*Branch) bool { return false }).fields[0].value
	}
	assign := &Assign{Query: &Select{From: c.Stage, Order: ascending(lists.Map(clusteredKey(c.Target), staged))}, LastRowCounts: true}
	for i, f := range variables {
		value := staged(cmp.Or(f.value, nullOf(unknownType)))
		assign.Query.Columns, assign.Sets = append(assign.Query.Columns, newColumn("", value)), append(assign.Sets, b.Set(f.name, FetchedValue(i, value.Type)))
	}
	return assign
}

// GivesRows reports whether the rows of a change go to an OUTPUT clause or to variables.
func (c *Change) GivesRows() bool { return c.Into != nil || c.Output != nil || c.Assign != nil }

// StoresStage reports whether a change puts its stage into a table. Otherwise the statement that applies it holds its query.
func (c *Change) StoresStage() bool { return c.Merges || c.GivesRows() || c.HasConsequences() }

// StagesInOnePass reports whether the rows of Matches can get their new values as they come, whatever their branches.
// They cannot if their order shows, or if a value might be computed for a row of another branch.
func (c *Change) StagesInOnePass() bool {
	return !c.GivesRows() && !c.HasConsequences() && !slices.ContainsFunc(c.Branches, func(branch *Branch) bool {
		return branch.When != nil && (branch.Action == Insert && c.Table.IdentityColumn() != nil || branch.showsOrder())
	})
}

// orderShows are the traits of a value that may depend on when it is computed, and for which other rows.
const orderShows = HasQuery | Volatile | UsesSequence

func (branch *Branch) showsOrder() bool {
	return slices.ContainsFunc(branch.Values, func(a Assignment) bool { return a.Value.Traits&orderShows != 0 })
}

func (b *Binder) topOfChange(top *syntax.Top) *Expr {
	switch {
	case top == nil:
		return nil
	case top.Percent || top.WithTies:
		diag.Refuse("TOP PERCENT in a statement that changes rows")
	}
	return b.rowCount(top.Count)
}

func (b *Binder) targetAmong(relations []*relation, node syntax.Table) *relation {
	n, ok := node.(*syntax.TableName)
	if !ok {
		return nil
	}
	name := nameOf(n.Name)
	isTarget := func(r *relation) bool {
		base := b.baseName(name)
		if r.object == nil || !catalog.SameName(r.object.Name, base.Object) {
			return false
		}
		o := b.Find(base)
		return o != nil && (o.Open || o.Is(r.object))
	}
	for _, r := range relations {
		if catalog.SameName(r.name, name.Object) && (name == db.Name{Object: name.Object} || isTarget(r)) {
			return r
		}
	}
	same := lists.Filter(relations, isTarget)
	if len(same) > 1 && !b.checking() {
		diag.Reject(8154, "The table '%s' is ambiguous.", name.Object)
	}
	return lists.First(same)
}

func (b *Binder) assignments(t target, set []syntax.Assignment) (row []Assignment) {
	for _, n := range set {
		if n.Column == nil || n.Variable != nil && b.assigned == nil {
			b.visit(n)
			diag.Refuse("an UPDATE that calls a method, or a MERGE that sets a variable")
		}
		f := t.field(n.Column.Name)
		c := t.assignable(f, false)
		if rejectGenerated(t.table, c, Update); valueFor(row, c) != nil {
			diag.Reject(264, "The column name '%s' is specified more than once in the SET clause.", c.Name)
		}
		if isDefault(n.Value) {
			row = append(row, Assignment{c, b.Default(t.table, c)})
		} else {
			row = append(row, Assignment{c, b.storable(b.assignment(f.value, n.Op, b.expr(n.Value)), t.table, c)})
		}
	}
	if len(set) == 0 {
		return nil
	}
	return append(row, b.regenerated(t.table)...)
}

// valueFor returns what a row gives to a column, or nil.
func valueFor(row []Assignment, c *catalog.Column) *Expr {
	return lists.Find(row, func(a Assignment) bool { return a.Column == c }).Value
}

// Value returns the new value that the branch gives to a column, or nil.
func (branch *Branch) Value(c *catalog.Column) *Expr { return valueFor(branch.Values, c) }

func (b *Binder) merge(n *syntax.Merge) *Change {
	if n.Top != nil {
		diag.Refuse("MERGE with TOP")
	}
	b.with(n.With, n.Hints)
	t := b.target(n.Target, lists.Map(n.Whens, func(when syntax.MergeWhen) Action { return Action(when.Action) })...)
	b.enter()
	source := b.table(n.Source, false)
	s, others := b.scope, b.scope.relations
	both := append(slices.Clone(others), t.relation)
	s.relations = both
	on := b.condition(n.On)
	c := &Change{Table: t.table, Target: t.source, Merges: true}
	// passed holds, for each kind of row, the conditions that the clauses before did not take it.
	passed := map[string][]*Expr{}
	var sourceless []*Branch
	for _, when := range n.Whens {
		branch := &Branch{Action: Action(when.Action)}
		switch when.Match {
		case "MATCHED":
			s.relations, branch.From, branch.Where = both, crossJoin(t.source, source), on
		case "NOT MATCHED":
			s.relations, branch.From, branch.Where = others, source, b.not(b.hasRows(t.source, on))
		default:
			s.relations, branch.From, branch.Where = []*relation{t.relation}, t.source, b.not(b.hasRows(source, on))
			sourceless = append(sourceless, branch)
		}
		condition := b.and(truth(true), b.condition(when.And))
		if slices.Contains(sourceless, branch) {
			branch.WhenSourceless = condition
		} else {
			branch.When = condition
		}
		branch.Where = b.and(slices.Concat([]*Expr{branch.Where, condition}, passed[when.Match])...)
		passed[when.Match] = append(passed[when.Match], b.not(b.isTrue(condition)))
		if branch.Values = b.assignments(t, when.Set); branch.Action == Insert {
			b.mergeInsert(c, branch, t, when, others)
		}
		c.Branches = append(c.Branches, branch)
	}
	// DuckDB takes no subquery in the condition of an outer join.
	if on.Traits&HasQuery == 0 {
		c.Matches = &Join{Kind: map[bool]string{true: "LEFT", false: "INNER"}[c.Does(Insert)], Left: source, Right: t.source, On: on}
	}
	b.stage(c, t, others, sourceless, n.Outputs)
	return c
}

func (b *Binder) mergeInsert(c *Change, branch *Branch, t target, when syntax.MergeWhen, source []*relation) {
	var columns []*catalog.Column
	if when.Values != nil {
		columns = b.insertColumns(t, when.Columns)
	}
	columns, rows := withoutGenerated(columns, when.Values)
	branch.Values, c.KeepsIdentity = b.newRow(t.table, columns, b.givenRow(t.table, columns, rows[0])), b.keepsIdentity(t.table)
	if t.table.IdentityColumn() == nil {
		return
	}
	// An anti-join returns rows in no set order, but their identities should not vary.
	order := clusteredKey(branch.From)
	if order == nil {
		for _, r := range source {
			order = append(order, r.values()...)
		}
	}
	branch.Order = ascending(order)
}

// actionColumn is the column of OUTPUT that says what MERGE did to a row.
const actionColumn = "$ACTION"

// stage gives a change its stage, and binds its OUTPUT clauses. others are the
// relations beside the target, of which the sourceless branches see no row.
func (b *Binder) stage(c *Change, t target, others []*relation, sourceless []*Branch, outputs []syntax.Output) {
	c.Stage = &Stage{Branch: &Column{Type: intType}}
	if c.Instead = b.isReplaced(c.Table, c.actions()); c.Instead {
		withoutNumbers(c)
	}
	for _, stored := range t.table.Columns {
		given := lists.Filter(lists.Map(c.Branches, func(branch *Branch) *Expr { return branch.Value(stored) }), func(v *Expr) bool { return v != nil })
		if len(given) > 0 {
			c.Stage.Written = append(c.Stage.Written, &Column{Name: stored.Name, Type: stored.Type, Stored: stored, From: given})
		}
	}
	if b.addConsequences(c); len(outputs) == 0 {
		return
	}
	deleted := c.keep(t.relation, func(branch *Branch) bool { return branch.Action == Insert })
	deleted.name = "deleted"
	actions := lists.Map(c.Branches, func(branch *Branch) *Expr { return sysName(string(branch.Action)) })
	action := b.node(Switch, actions[0].Type.Varying(10), append([]*Expr{Ref(c.Stage.Branch)}, actions...)...)
	relations := []*relation{deleted, b.inserted(c, deleted), {fields: []field{{actionColumn, action}}}}
	for _, r := range others {
		relations = append(relations, c.keep(r, func(branch *Branch) bool { return slices.Contains(sourceless, branch) }))
	}
	b.scope = &scope{relations: relations}
	for _, output := range outputs {
		q := &Select{From: c.Stage}
		if b.selectList(q, output.Items); output.Into == nil {
			c.Output = q
			continue
		}
		into := b.insertTarget(output.Into)
		c.Into = b.insertRows(into, b.insertColumns(into, output.Columns), q)
	}
}

// keep adds the columns of a relation to the stage, with NULL for the branches that lack it.
// It returns the relation as OUTPUT sees it.
func (c *Change) keep(r *relation, lacks func(*Branch) bool) *relation {
	return &relation{name: r.name, hidden: r.hidden, invent: r.invent, fields: lists.Map(r.fields, func(f field) field {
		kept := newColumn(f.name, f.value)
		c.Stage.Kept = append(c.Stage.Kept, kept)
		for _, branch := range c.Branches {
			if lacks(branch) {
				branch.Kept = append(branch.Kept, nullOf(kept.Type))
			} else {
				branch.Kept = append(branch.Kept, f.value)
			}
		}
		return field{f.name, Ref(kept)}
	})}
}

// inserted returns the rows as they are after a change, given those before.
func (b *Binder) inserted(c *Change, deleted *relation) *relation {
	number := Ref(c.Stage.Branch)
	return &relation{name: "inserted", hidden: deleted.hidden, invent: deleted.invent, fields: lists.Map(deleted.fields, func(old field) field {
		stored, typ := old.stored(), old.value.Type
		results := lists.Map(c.Branches, func(branch *Branch) *Expr {
			switch {
			case branch.Action == Delete:
				return nullOf(typ)
			case stored == nil || stored.Computed:
				return b.fail(typ, 0, "OUTPUT of the computed column "+old.name, number)
			case branch.Value(stored) != nil && !c.Table.Open:
				return Ref(lists.Find(c.Stage.Written, func(written *Column) bool { return written.Stored == stored }))
			}
			return old.value
		})
		return field{old.name, b.node(Switch, typ, append([]*Expr{number}, results...)...)}
	})}
}

func (b *Binder) truncate(n *syntax.Truncate) Statement {
	if len(n.Options) > 0 {
		diag.Refuse("TRUNCATE of partitions")
	}
	o := b.Find(nameOf(n.Table))
	switch {
	case o == nil || o.Kind != catalog.Table:
		diag.Reject(4701, "Cannot find the object \"%s\" because it does not exist or you do not have permissions.", n.Table)
	case b.isReferenced(o):
		diag.Reject(4712, "Cannot truncate table '%s' because it is being referenced by a FOREIGN KEY constraint.", o)
	}
	rejectVersioned(o, 13545, "Truncate")
	b.rewrites(o)
	return &Truncate{o}
}

// rewrites notes that the statement reads and writes a table.
func (b *Binder) rewrites(o *catalog.Object) {
	b.bound.Reads, b.bound.Writes = append(b.bound.Reads, o), append(b.bound.Writes, o)
}
