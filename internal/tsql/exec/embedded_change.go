package exec

import (
	"errors"
	"slices"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/tsql/bind"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/emit"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
)

func (d *embedded) apply(p *planner, c *bind.Change, commands emit.Change) action {
	o, set := c.Table, newRuleSet(p, c)
	numbered := o.IdentityColumn() != nil
	deletes := commands.Steps[0].Action == bind.Delete
	p.compound = p.compound || len(set.rules) > 0 || numbered && deletes
	unstable, returning := p.bound.Unstable, ""
	if unstable {
		returning = p.emitter.Returning(o)
	}
	// The steps that change present rows come before those that add new ones.
	inserts := lists.Filter(commands.Steps, func(step emit.Step) bool { return step.Action == bind.Insert })
	changes := commands.Steps[:len(commands.Steps)-len(inserts)]
	changeRows := func(f *frame, staged action) error {
		err := f.stage(commands)
		if err == nil {
			err = staged(f)
		}
		if err == nil {
			err = f.steps(c, changes...)
		}
		return err
	}
	return d.guarded(set, func(f *frame, staged action) (err error) {
		if err := d.noteVersions(f.ctx, o); err != nil {
			return err
		}
		if numbered && deletes {
			if err := d.keepCounter(f.ctx, o); err != nil {
				return err
			}
		}
		insert := f.exec
		if unstable && d.journal.keeps(0) {
			insert = func(c emit.Command) (int64, error) {
				return d.recordRows(f, o, emit.Command{SQL: c.SQL + returning, Inputs: c.Inputs})
			}
			if err = d.journal.unrecorded(func() error { return changeRows(f, staged) }); err == nil && len(changes) > 0 {
				err = d.recordTable(f, o)
			}
		} else {
			err = changeRows(f, staged)
		}
		for i := 0; err == nil && i < len(inserts); i++ {
			err = f.step(c, inserts[i], insert)
			if refused, ok := errors.AsType[*db.Error](err); ok && refused.Integrity && numbered && !c.KeepsIdentity {
				// A refused row has used up its identity, in SQL Server too.
				used := d.shared.counter(d.counterKey(o))
				d.shared.setCounter(d.counterKey(o), used.past(used.next, stepOf(o)))
			}
		}
		return err
	})
}

func (d *embedded) mayTryMerge(p *planner, c *bind.Change) func() bool {
	// Rules and the journal need the rows of a stage, and the counter must be kept ahead of a DELETE.
	needsStage := len(newRuleSet(p, c).rules) > 0 || p.bound.Unstable || c.Table.IdentityColumn() != nil && c.Does(bind.Delete)
	return func() bool { return !needsStage && !d.locked && (!d.work.open || d.canReplay()) }
}

func (d *embedded) redefined(p *planner, before, after *catalog.Object, verified []*catalog.Constraint) action {
	p.compound = true
	// Only ALTER TABLE can evaluate anything for the rows that are there.
	unstable := p.bound.Unstable && before != nil && after != nil
	return func(f *frame) error {
		if unstable && slices.ContainsFunc(after.Columns, func(c *catalog.Column) bool { return c.NativeName == "" }) {
			d.journal.giveUp()
		}
		if before == nil && catalog.IsGlobal(after.Name) {
			d.shared.setOwner(after.Name, d)
			d.globals = append(d.globals, after)
		}
		for _, c := range verified {
			if err := newRule(p, ruledRows{table: after}, nil, c).unbroken(f).check(f); err != nil {
				return err
			}
		}
		return d.moveCounter(f.ctx, before, after)
	}
}
