package exec

import (
	"errors"
	"sync/atomic"

	"github.com/dtsrun/dtsrun/internal/tsql/bind"
	"github.com/dtsrun/dtsrun/internal/tsql/emit"
)

// mergeStatement tries the database's own MERGE, and stages the change if that fails. The former may fail where
// SQL Server does not: on a row that is deleted twice, on a key that it has yet to free, or on a value of another branch.
func (p *planner) mergeStatement(c *bind.Change) action {
	p.compound = true
	own := p.changing(p.ownMerge(c), nil, false)
	staged := p.stagedStatement(c)
	mayTry := p.engine().mayTryMerge(p, c)
	var failedAlone atomic.Bool
	return func(f *frame) error {
		// Whoever is told of the rows that were written is not to count those that were deleted.
		if failedAlone.Load() || f.at.options.Wrote != nil && c.Does(bind.Delete) || !mayTry() {
			return staged(f)
		}
		if err := own(f); err == nil || f.ctx.Err() != nil {
			return err
		}
		err := staged(f)
		failedAlone.Store(err == nil)
		return err
	}
}

// ownMerge finds the rows of any clause that the database lacks beforehand, and changes them afterwards.
func (p *planner) ownMerge(whole *bind.Change) action {
	c, others := whole.SplitForOwnMerge(p.frame.at.backend.Target())
	merge := emit.Step{Command: p.emitter.OwnMerge(c), Action: bind.Update}
	apply := clearingIdentity(c, p.emitter.Tally(c), func(f *frame) error { return f.steps(c, merge) })
	if others == nil {
		return apply
	}
	commands := p.emitter.Change(others)
	p.scratch = append(p.scratch, commands.StageTable)
	return sequence(func(f *frame) error { return f.stage(commands) }, apply, func(f *frame) error { return f.steps(others, commands.Steps...) })
}

// clearingIdentity asks whether a MERGE has added a row only if there is a last identity, which that clears.
func clearingIdentity(c *bind.Change, tally emit.Command, apply action) action {
	return func(f *frame) error {
		if !c.Does(bind.Insert) || *f.scopeIdentity == nil && f.session.identity == nil {
			return apply(f)
		}
		before, err := f.queryRow(tally)
		if err == nil && before[0].Null {
			err = errors.ErrUnsupported
		}
		if err == nil {
			err = apply(f)
		}
		if err != nil {
			return err
		}
		after, err := f.queryRow(tally)
		if err == nil && after[0].Int > before[0].Int {
			*f.scopeIdentity, f.session.identity = nil, nil
		}
		return err
	}
}
