package exec

import (
	"cmp"
	"context"
	"strings"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/tsql/bind"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/diag"
	"github.com/dtsrun/dtsrun/internal/tsql/emit"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
	"github.com/dtsrun/dtsrun/internal/tsql/types"
	"github.com/dtsrun/dtsrun/model/dt"
)

// runAll returns the action that runs some commands.
func runAll(commands ...emit.Command) action {
	return func(f *frame) error {
		for _, c := range commands {
			if _, err := f.exec(c); err != nil {
				return err
			}
		}
		return nil
	}
}

// changing makes a whole statement of an action that changes rows or definitions.
// show, which may be nil, follows the change and can still read its stage.
func (p *planner) changing(apply, show action, defines bool) action {
	if show == nil {
		show = doNothing
	}
	e := effect{reads: p.bound.Reads, writes: p.bound.Writes, defines: defines, single: !p.compound && !defines}
	scratch, renewed := p.scratch, p.renewed
	statement := func(f *frame) error {
		earlier := f.session.written
		err := f.at.atomically(f.ctx, e, func() (err error) {
			// The engine must see an error that stops the action, in order to roll back.
			defer diag.Catch(&err)
			f.affected, f.session.written = 0, earlier
			f.noteTableVariables(e.writes)
			return apply(f)
		})
		if err != nil {
			f.session.written = earlier
		}
		switch {
		case err != nil && len(e.writes) > 0:
			return f.at.engine.explain(err, e.writes[0])
		case err != nil:
			return err
		}
		f.changed += f.affected
		if err = show(f); len(e.writes) > 0 {
			f.session.rowCount = f.affected
		}
		for _, table := range scratch {
			err = cmp.Or(err, f.at.control(context.WithoutCancel(f.ctx), "DROP TABLE IF EXISTS "+table))
		}
		for _, table := range renewed {
			err = cmp.Or(err, f.releaseScratch(table, f.affected))
		}
		return err
	}
	if len(p.firings) > 0 {
		return withTriggers(statement, p.firings)
	}
	return statement
}

func (p *planner) changeStatement(c *bind.Change) action {
	if len(p.bound.Nested) == 0 && c.SuitsOwnMerge() {
		return p.mergeStatement(c)
	}
	return p.stagedStatement(c)
}

// stagedStatement serves any change, with a stage if it needs one.
func (p *planner) stagedStatement(c *bind.Change) action {
	steps := lists.Map(p.bound.Nested, func(nested *bind.Change) action { return unnoticed(p.change(nested)) })
	apply, show := sequence(append(steps, p.change(c))...), doNothing
	if c.Output != nil {
		show = p.show(c.Output)
	}
	if c.Assign != nil {
		show = sequence(show, p.assign(c.Assign))
	}
	return p.changing(apply, show, false)
}

// change returns the action that makes a change, and fills the table of its OUTPUT INTO.
func (p *planner) change(c *bind.Change) action {
	taken := c.TakeValues()
	commands := p.emitter.Change(c)
	p.compound = p.compound || commands.Stage != nil || c.KeepsIdentity
	var apply action
	if c.HasConsequences() {
		p.renewed = append(p.renewed, commands.StageTable)
		apply = p.withConsequences(c, commands)
	} else if apply = p.engine().apply(p, c, commands); commands.Stage != nil {
		p.scratch = append(p.scratch, commands.StageTable)
	}
	if len(taken) > 0 {
		apply = sequence(with(func(f *frame, row []dt.Value) error {
			f.fetched = row
			return nil
		}, taken...), apply)
	}
	if c.Into != nil {
		return sequence(apply, unnoticed(p.change(c.Into)))
	}
	return apply
}

// unnoticed keeps a step out of @@ROWCOUNT and SCOPE_IDENTITY.
func unnoticed(step action) action {
	return func(f *frame) error {
		defer func(changed, affected int64, last lastIdentity) {
			f.changed, f.affected, *f.scopeIdentity = changed, affected, last
		}(f.changed, f.affected, *f.scopeIdentity)
		return step(f)
	}
}

// sideEffect is like [unnoticed], and keeps a step out of @@IDENTITY too.
func sideEffect(step action) action {
	return func(f *frame) error {
		defer func(last lastIdentity) { f.session.identity = last }(f.session.identity)
		return unnoticed(step)(f)
	}
}

// stage runs the commands of a change that come before its steps.
func (f *frame) stage(commands emit.Change) error {
	if commands.Stage == nil {
		return nil
	}
	if err := runAll(append(commands.Before, *commands.Stage)...)(f); err != nil || commands.Repeats == nil {
		return err
	}
	row, err := f.queryRow(*commands.Repeats)
	if row != nil {
		return diag.Error(8672, "The MERGE statement attempted to UPDATE or DELETE the same row more than once.")
	}
	return err
}

func (f *frame) steps(c *bind.Change, steps ...emit.Step) error {
	for _, step := range steps {
		if err := f.step(c, step, f.exec); err != nil {
			return err
		}
	}
	return nil
}

// step has exec run one step of a change, and keeps count of its rows and identities.
func (f *frame) step(c *bind.Change, step emit.Step, exec func(emit.Command) (int64, error)) error {
	count, err := exec(step.Command)
	if err == nil && step.Action == bind.Delete {
		f.wrote(c.Table, 0)
	} else if err == nil {
		f.wrote(c.Table, count)
	}
	if f.affected += count; err != nil || count == 0 || step.Action != bind.Insert {
		return err
	}
	var last lastIdentity
	switch {
	case c.KeepsIdentity:
		last, err = f.givenIdentity(c.GivenIdentity()), f.at.engine.passIdentities(f.ctx, c.Table)
	case c.Table.IdentityColumn() != nil:
		last, err = f.at.engine.numbered(f.ctx, c.Table, count)
	}
	*f.scopeIdentity, f.session.identity = last, last
	return err
}

// written is a change to a table, with the rows that it added or updated.
type written struct {
	tell  func(db.Name, int64)
	table db.Name
	rows  int64
}

// wrote notes a change for [session.tellWritten].
func (f *frame) wrote(o *catalog.Object, rows int64) {
	f.outdateCursors(o)
	if tell := f.at.options.Wrote; tell != nil && !o.IsPrivate() && !strings.HasPrefix(o.Name, "#") {
		f.session.written = append(f.session.written, written{tell, db.Name{Catalog: o.Database, Schema: o.Schema, Object: o.Name}, rows})
	}
}

// tellWritten follows a statement. The changes of a group wait for its commit.
func (s *session) tellWritten() {
	if s.home.group != nil {
		return
	}
	for _, w := range s.written {
		w.tell(w.table, w.rows)
	}
	s.written = nil
}

// givenIdentity follows an INSERT under IDENTITY_INSERT. value is nil if the identity of its last row is not known.
func (f *frame) givenIdentity(value *bind.Expr) lastIdentity {
	var row []dt.Value
	var err error = &diag.Refusal{Subject: "the last identity after an INSERT under IDENTITY_INSERT that is not one row of plain values"}
	if value != nil {
		row, err = f.evaluate(value)
	}
	return func(context.Context) (dt.Value, error) { return lists.First(row), err }
}

func (p *planner) createTable(n *bind.CreateTable) action {
	o := n.Table
	steps := []action{runAll(p.emitter.CreateTable(n.Definition)...), p.engine().redefined(p, nil, o, nil), p.completion(n.Definition)}
	if n.Fill != nil {
		steps = append(steps, p.change(n.Fill))
	}
	return sequence(p.changing(sequence(steps...), nil, true), func(f *frame) error {
		// A batch's temporary tables last as long as its session.
		if o.IsPrivate() && (f.depth > 0 || catalog.IsVariable(o.Name)) && !f.owns(o.Name) {
			f.temporary = append(f.temporary, o)
		}
		return nil
	})
}

// completion plans the statements that complete a definition, as parts of the same statement.
func (p *planner) completion(d *bind.Definition) action {
	if len(d.Then) == 0 {
		return doNothing
	}
	return sequence(append([]action{func(f *frame) error {
		f.at.forget()
		return nil
	}}, lists.Map(d.Then, p.statement)...)...)
}

func verify(v *bind.Verify) action {
	return func(f *frame) error {
		row, err := f.evaluate(f.binder().Violation(v))
		if err == nil && row[0].Int != 0 {
			return v.Failure
		}
		return err
	}
}

func (p *planner) switchRows(n *bind.SwitchRows) action {
	isEmpty := with(func(_ *frame, row []dt.Value) error {
		if row[0].Int != 0 {
			return diag.Error(4905, "ALTER TABLE SWITCH statement failed. The target table '%s' must be empty.", n.Fill.Table)
		}
		return nil
	}, n.Occupied)
	p.compound = true
	return p.changing(sequence(isEmpty, unnoticed(p.change(n.Fill)), unnoticed(p.change(n.Empty))), nil, false)
}

// lent is rows that the session has in hand, in the types that SSIS sees.
type lent struct {
	vectors []*dt.Vector
	rows    dt.Selection
}

// lend returns the action that puts the rows which source then holds into a temporary table, for the statement to read.
func (p *planner) lend(rows *bind.Rows, source *lent) action {
	table, create := p.emitter.Lend(rows)
	p.scratch, p.compound = append(p.scratch, table), true
	columns := lists.Map(rows.Columns, func(c *bind.Column) types.Type { return c.Type })
	return sequence(runAll(create), func(f *frame) error {
		if len(source.rows) == 0 {
			return nil
		}
		load := f.at.scratchLoad(f.ctx, table, columns)
		return loadAll(f.ctx, f.at.native, load, shaped(load, columns, source.vectors, source.rows), source.rows)
	})
}
