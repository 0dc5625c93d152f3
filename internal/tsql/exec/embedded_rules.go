package exec

import (
	"cmp"
	"slices"
	"sync"

	"github.com/dtsrun/dtsrun/internal/tsql/bind"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/diag"
	"github.com/dtsrun/dtsrun/internal/tsql/emit"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
	"github.com/dtsrun/dtsrun/model/dt"
)

// rule is a CHECK of the embedded database, or some FOREIGN KEYs that are counted together. DuckDB can neither
// add, drop nor pause its own, so a statement must leave no more violations than it found. If it found any, see [exemption].
type rule struct {
	// violations has a column for each constraint, and failures its error.
	violations emit.Command
	failures   []error
	// exemptions has one for each constraint, which is written when it is first needed. It is nil if the counts tell all.
	exemptions []func() exemption
	// repair carries out ON DELETE.
	repair action
	// inRange counts only among the rows that a statement changes, for a rule of that table. children counts the rows
	// that refer to those, for a foreign key that points at it. Both are nil unless the range of the rows is known.
	inRange  *rule
	children *emit.Command
}

// countedRule is a rule with the numbers of rows that broke it before, and the frame that counts them.
type countedRule struct {
	*rule
	before []dt.Value
	frame  *frame
	// hasExempted says that those rows have been listed.
	hasExempted bool
}

func (r *rule) counted(f *frame) (*countedRule, error) {
	row, err := f.queryRow(r.violations)
	return &countedRule{rule: r, before: row, frame: f}, err
}

// unbroken is for rows of which none has broken the rule.
func (r *rule) unbroken(f *frame) *countedRule {
	return &countedRule{rule: r, before: make([]dt.Value, len(r.failures)), frame: f}
}

func (r *countedRule) wasBroken() bool {
	return slices.ContainsFunc(r.before, func(count dt.Value) bool { return count.Int > 0 })
}

// check counts again. f is the frame of the statement, in which a cascade runs.
func (r *countedRule) check(f *frame) error {
	row, err := r.frame.queryRow(r.violations)
	for i, count := range row {
		switch {
		case count.Int <= r.before[i].Int:
			err = cmp.Or(err, r.checkExempted(i, count.Int))
		case r.repair == nil:
			return r.failures[i]
		case r.before[i].Int > 0:
			return refuseCascade()
		default:
			return r.repair(f)
		}
	}
	return err
}

func refuseCascade() error {
	return &diag.Refusal{Subject: "a cascading delete into a table that already has rows without a parent"}
}

// countedInRange is for a change to only the rows in the range that f has in hand. It returns nil if that cannot break the rule.
func (r *rule) countedInRange(f *frame, areNew bool) (*countedRule, error) {
	if r.children != nil {
		if row, err := f.queryRow(*r.children); err != nil || row[0].Int == 0 {
			return nil, err
		}
		return r.counted(f)
	}
	if areNew {
		return r.inRange.unbroken(f), nil
	}
	return r.inRange.counted(f)
}

// ruledRows are the rows of a table that a [bind.Table] with these flags keeps.
type ruledRows struct {
	table                *catalog.Object
	uncommitted, inRange bool
}

// violators selects those that break a constraint. It also returns the source that stands for their table.
func (rows ruledRows) violators(b *bind.Binder, c *catalog.Constraint) (violators *bind.Branch, table *bind.Table) {
	if c.Kind == catalog.Check {
		violators = b.Violators(rows.table, c)
		table = violators.From.(*bind.Table)
	} else {
		violators = b.JoinParent("ANTI", rows.table, c)
		table = violators.From.(*bind.Join).Left.(*bind.Table)
	}
	table.Uncommitted, table.InRange = rows.uncommitted, rows.inRange
	return violators, table
}

// newRule returns a rule for a change, which is nil if no row will change.
func newRule(p *planner, rows ruledRows, change *bind.Change, constraints ...*catalog.Constraint) *rule {
	r := &rule{}
	var counted branches
	for _, c := range constraints {
		violators, _ := rows.violators(p.binder(), c)
		counted = append(counted, violators)
		kind := map[catalog.Kind]string{catalog.Check: "CHECK", catalog.ForeignKey: "FOREIGN KEY"}[c.Kind]
		r.failures = append(r.failures, diag.Error(547, "The statement conflicted with the %s constraint \"%s\" of table \"%s\".", kind, c.Name, rows.table))
		if change != nil {
			r.exemptions = append(r.exemptions, sync.OnceValue(func() exemption { return newExemption(p, rows, change, c) }))
		}
	}
	r.violations = p.frame.emitter().Counts(counted)
	return r
}

// mayRead reports whether the value of a condition over a table may change with one of its columns.
func mayRead(x *bind.Expr, c *catalog.Column) bool {
	if x.Op == bind.ColumnRef {
		return x.Column.Stored == nil || x.Column.Stored.Computed || x.Column.Stored.Name == c.Name
	}
	return x.Traits&bind.HasQuery != 0 || slices.ContainsFunc(x.Args, func(argument *bind.Expr) bool { return mayRead(argument, c) })
}

// branches are those of one change.
type branches []*bind.Branch

func (all branches) update(matters func(*catalog.Column) bool) bool {
	return slices.ContainsFunc(all, func(b *bind.Branch) bool {
		return b.Action == bind.Update && slices.ContainsFunc(b.Values, func(a bind.Assignment) bool { return matters(a.Column) })
	})
}

func (all branches) updateAny(names []string) bool {
	return all.update(func(c *catalog.Column) bool { return slices.Contains(names, c.Name) })
}

// updateRuled reports whether they set a column that a constraint of their table reads.
func (all branches) updateRuled(p *planner, o *catalog.Object, c *catalog.Constraint) bool {
	return all.updateAny(c.Columns) ||
		c.Kind == catalog.Check && all.update(func(column *catalog.Column) bool { return mayRead(p.binder().Violators(o, c).Where, column) })
}

// ownRules lists the rules of a table that a change to it could break. ranged says that the range of its rows will be known.
func ownRules(p *planner, whole *bind.Change, ranged bool) []*rule {
	o, change := whole.Table, branches(whole.Branches)
	// A check is counted alone, since it may fail on a value that an earlier one rejects.
	var together [][]*catalog.Constraint
	for _, c := range o.Constraints {
		switch last := len(together) - 1; {
		case !c.IsRule() || c.Disabled:
		case !whole.Does(bind.Insert) && !change.updateRuled(p, o, c):
		case last >= 0 && c.Kind == catalog.ForeignKey && together[last][0].Kind == c.Kind:
			together[last] = append(together[last], c)
		default:
			together = append(together, []*catalog.Constraint{c})
		}
	}
	return lists.Map(together, func(constraints []*catalog.Constraint) *rule {
		r := newRule(p, ruledRows{table: o, uncommitted: !whole.Does(bind.Update)}, whole, constraints...)
		if ranged {
			// DuckDB may update a row by adding a new one.
			r.inRange = newRule(p, ruledRows{table: o, uncommitted: whole.Does(bind.Update), inRange: true}, whole, constraints...)
		}
		return r
	})
}

// childRules is like [ownRules] for the foreign keys that point at a table.
func childRules(p *planner, whole *bind.Change, ranged bool) (rules []*rule) {
	o, change := whole.Table, branches(whole.Branches)
	if !whole.Does(bind.Delete, bind.Update) {
		return nil
	}
	for _, child := range p.binder().References(o) {
		if child.Disabled || !whole.Does(bind.Delete) && !change.updateAny(child.ParentColumns) {
			continue
		}
		r := newRule(p, ruledRows{table: child.Table}, whole, child.Constraint)
		if !child.Table.Is(o) && !whole.Does(bind.Insert) && !change.updateAny(child.ParentColumns) {
			r.exemptions = nil // No row can gain a parent.
		}
		switch {
		case change.updateAny(child.ParentColumns) && child.OnUpdate != "":
			r.failures[0] = &diag.Refusal{Subject: "ON UPDATE " + child.OnUpdate + " of " + child.Name}
		case whole.Does(bind.Delete) && child.OnDelete != "":
			r.repair = cascade(child)
		}
		if ranged {
			children := p.binder().JoinParent("SEMI", child.Table, child.Constraint)
			children.From.(*bind.Join).Right.(*bind.Table).InRange = true
			r.children = new(p.frame.emitter().Counts(branches{children}))
		}
		rules = append(rules, r)
	}
	return rules
}

// cascade is bound only when it runs, since it may go on through many tables.
func cascade(child bind.Reference) action {
	return unnoticed(func(f *frame) error {
		return f.perform(func(p *planner, b *bind.Binder) action {
			if child.Table.IsManaged() {
				diag.Refuse("a cascade that comes back to %s, which has triggers or generated columns", child.Table)
			}
			c := b.Cascade(child.Table, child.Constraint)
			p.bound = b.Result(c)
			return p.changing(p.change(c), nil, false)
		})
	})
}

// ruleSet holds the rules of a change.
type ruleSet struct {
	rules []*rule
	// rowRange, unless it is nil, finds the rows that will change, so that the others need not be read. areNew says that they will be added.
	rowRange *emit.Command
	areNew   bool
}

func newRuleSet(p *planner, c *bind.Change) (set ruleSet) {
	first := c.Branches[0]
	set.areNew = !c.Does(bind.Update, bind.Delete)
	// A condition that is costly, or that may differ the second time, is not evaluated twice. A check with a query may depend on other rows than its own.
	ranged := set.areNew || first.Where != nil && hasPlainCondition(c) && !p.binder().ChecksReadTables(c.Table)
	if !c.Unchecked {
		set.rules = append(ownRules(p, c, ranged), childRules(p, c, ranged)...)
	}
	switch {
	case len(set.rules) == 0:
	case set.areNew:
		set.rowRange = new(p.frame.emitter().NextRows(c.Table))
	case ranged:
		set.rowRange = new(p.frame.emitter().RowRange(first))
	}
	return set
}

// before returns the rules that must be checked after the change.
func (set ruleSet) before(f *frame, in *group) (pending []*countedRule, err error) {
	rules, count := set.rules, (*rule).counted
	if in != nil && in.trial == nil {
		if rules, err = in.postpone(f, rules); err != nil {
			return nil, err
		}
	}
	if set.rowRange != nil && len(rules) > 0 {
		ranged := new(*f)
		if ranged.fetched, err = f.queryRow(*set.rowRange); err != nil {
			return nil, err
		}
		count = func(r *rule, _ *frame) (*countedRule, error) { return r.countedInRange(ranged, set.areNew) }
	}
	for _, r := range rules {
		switch counted, err := count(r, f); {
		case err != nil:
			return nil, err
		case counted != nil:
			pending = append(pending, counted)
		}
	}
	return pending, nil
}

// postpone leaves rules to the end of a group, and returns those that cannot wait.
func (g *group) postpone(f *frame, rules []*rule) (urgent []*rule, err error) {
	for _, r := range rules {
		key := r.violations.SQL
		if r.repair == nil && g.rules[key] == nil {
			counted, err := r.counted(f)
			if err != nil {
				return nil, err
			}
			g.rules[key] = counted
		}
		if r.repair != nil || r.exemptions != nil && g.rules[key].wasBroken() {
			urgent = append(urgent, r)
		}
	}
	return urgent, nil
}

// guarded makes a change keep to its rules. The change calls staged when it has filled its stage and has yet to alter a row.
func (d *embedded) guarded(set ruleSet, change func(f *frame, staged action) error) action {
	return func(f *frame) error {
		pending, err := set.before(f, d.group)
		if err == nil {
			err = change(f, func(f *frame) error { return d.exempt(f, pending) })
		}
		for _, r := range pending {
			if err == nil {
				err = r.check(f)
			}
		}
		if err != nil {
			return err
		}
		return d.dropExemptions(f, pending)
	}
}
