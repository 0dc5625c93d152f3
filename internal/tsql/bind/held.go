package bind

import (
	"slices"

	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/diag"
	"github.com/dtsrun/dtsrun/internal/tsql/syntax"
)

// Held is an INSERT of one row, or an UPDATE by a key, whose runs can wait and then be made as one join.
type Held struct {
	*Joined
	Bound *Bound
	// Inputs are the variables, clocks and constants whose values a run adds to Rows.
	Inputs []*Expr
	// GivenIdentity is that of the new row under IDENTITY_INSERT, over the Inputs, or nil.
	GivenIdentity *Expr
	given         *Select
	// columns are those that an INSERT names. If it has a constant for each, places gives their places among
	// the Inputs, and head is its text up to the first.
	columns []*catalog.Column
	places  []int
	head    string
}

// Hold returns nil for any other statement, and for one that cannot be bound.
func Hold(env Env, statement syntax.Stmt) (held *Held) {
	switch n := statement.(type) {
	case *syntax.Update:
	case *syntax.Insert:
		if len(n.Rows) > 1 || n.Top != nil || n.Exec != nil {
			return nil
		}
	default:
		return nil
	}
	defer diag.Catch(new(error))
	b, h := New(env), &Held{given: &Select{From: &Rows{}}}
	b.held = h
	c := b.change(statement)
	b.held = nil
	flatten(c.Branches[0])
	if b.bound.Irrevocable || len(b.bound.Calls) > 0 || c.Table.IsManaged() || !isRowWise(c) {
		return nil
	}
	h.GivenIdentity = c.identityOver(func(column *Column) *Expr { return h.Inputs[slices.Index(h.given.From.(*Rows).Columns, column)] })
	// So INSERTs that differ only in their constants have one shape.
	var inputColumns []*catalog.Column
	for i, a := range c.Branches[0].Values {
		if a.Value.Op == Constant && c.Does(Insert) {
			inputColumns, c.Branches[0].Values[i].Value = append(inputColumns, a.Column), h.addInput(a.Value)
		}
	}
	for _, column := range h.columns {
		if i := slices.Index(inputColumns, column); i >= 0 {
			h.places = append(h.places, len(h.Inputs)-len(inputColumns)+i)
		}
	}
	if len(h.places) == len(h.columns) {
		h.head = headOf(env, statement)
	}
	h.addColumn(integer(0)) // the place of the row
	if h.Joined = b.join(c, h.given); h.Joined == nil {
		return nil
	}
	h.Bound = b.Result(c)
	return h
}

// headOf returns the text of an INSERT of one row up to its first value, or "" for any other statement.
func headOf(env Env, statement syntax.Stmt) string {
	if n, ok := statement.(*syntax.Insert); ok && len(n.Rows) == 1 && len(n.Rows[0]) > 0 && len(n.Hints) == 0 {
		return env.Batch.Text[n.Start:n.Rows[0][0].Pos().Start]
	}
	return ""
}

// Next is a shorter way to [Hold] for the next INSERT of a script, which binds only its values. It returns
// nil unless the two differ in nothing but constants. The catalog and the settings must not have changed.
func (h *Held) Next(env Env, statement syntax.Stmt) (next *Held) {
	if h == nil || h.head == "" || h.head != headOf(env, statement) || len(statement.(*syntax.Insert).Rows[0]) != len(h.columns) {
		return nil
	}
	defer diag.Catch(new(error))
	b, like := New(env), *h
	like.Inputs = slices.Clone(h.Inputs)
	for i, v := range b.givenRow(h.Table, h.columns, statement.(*syntax.Insert).Rows[0]) {
		if v = b.storable(v, h.Table, h.columns[i]); v.Op != Constant {
			return nil
		}
		if like.Inputs[h.places[i]] = v; h.columns[i].Identity != nil {
			like.GivenIdentity = b.coerce(v, bigIntType)
		}
	}
	return &like
}

// isInput reports whether e has a value that the session supplies, and that needs no other to be found.
func isInput(e *Expr) bool {
	return e.Op == Variable || e.Op == Clock || e.Op == Session && len(e.Args) == 0 && e.Run == nil
}

// input returns the column that stands for a variable or its like.
func (h *Held) input(e *Expr) *Expr {
	if i := slices.IndexFunc(h.Inputs, func(other *Expr) bool { return other.Op == e.Op && other.Name == e.Name && other.Type == e.Type }); i >= 0 {
		return Ref(h.given.Columns[i])
	}
	return h.addInput(e)
}

func (h *Held) addInput(e *Expr) *Expr {
	h.Inputs = append(h.Inputs, e)
	return h.addColumn(e)
}

func (h *Held) addColumn(e *Expr) *Expr {
	rows, c := h.given.From.(*Rows), &Column{Type: e.Type}
	passed := newColumn("", Ref(c))
	rows.Columns, h.given.Columns = append(rows.Columns, c), append(h.given.Columns, passed)
	return Ref(passed)
}

// isRowWise reports whether each run of a change computes its values from its own inputs and row alone.
func isRowWise(c *Change) bool {
	branch := c.Branches[0]
	switch {
	case branch.Action == Insert && branch.From != nil:
		return false
	case branch.Action == Update && c.Table.Format == 0:
		return false // It may have unique keys that we do not know of.
	}
	isRandom := func(v *Expr) bool { return v != nil && v.Traits&Volatile != 0 && v.Name != "NEWID" }
	return !isRandom(branch.Where) && !slices.ContainsFunc(branch.Values, func(a Assignment) bool { return isRandom(a.Value) })
}

// HasShapeOf reports whether the runs of two statements can be made by the join of either.
func (h *Held) HasShapeOf(other *Held) bool {
	if h.Joined == other.Joined {
		return true
	}
	mine, theirs := h.Branches[0], other.Branches[0]
	if h.Table != other.Table || mine.Action != Insert || theirs.Action != Insert || len(h.Inputs) != len(other.Inputs) || h.KeepsIdentity != other.KeepsIdentity {
		return false
	}
	pairs := make(comparison, len(h.given.Columns))
	for i, c := range h.given.Columns {
		pairs[c] = other.given.Columns[i]
	}
	return slices.EqualFunc(mine.Values, theirs.Values, func(a, b Assignment) bool { return pairs.equal(a.Value, b.Value) })
}

// ChecksReadTables reports whether a check of a table calls a function that holds a query.
func (b *Binder) ChecksReadTables(o *catalog.Object) bool {
	return slices.ContainsFunc(o.Constraints, func(c *catalog.Constraint) bool {
		return c.Kind == catalog.Check && b.Violators(o, c).Where.Traits&HasQuery != 0
	})
}

// isIrrevocable reports whether e may do what a rollback does not take back, or asks what only a stored row settles.
func isIrrevocable(e *Expr) bool {
	return e.Op == PortedCall || e.Op == NextValue || e.Op == NativeDefault || e.Run != nil || e.Op == Session && e.Name == "IDENT_CURRENT"
}
