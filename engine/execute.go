package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dtsrun/dtsrun/engine/internal/host"
	"github.com/dtsrun/dtsrun/internal/guard"
	"github.com/dtsrun/dtsrun/model"
	"github.com/dtsrun/dtsrun/model/dt"
)

// maximumErrorCountReached is DTS_W_MAXIMUMERRORCOUNTREACHED, 0x80019002.
const maximumErrorCountReached = -2147381246

// execute takes a node through one execution. A disabled one counts as a success.
func (n *node) execute(ctx context.Context) model.Result {
	if n.skipped {
		return model.Success
	}
	err := guard.Run(n.evaluate)
	if n.options().disabled {
		return model.Success
	}
	job, start := n.instance.job, time.Now()
	n.errorCount.Store(0)
	n.failed.Store(false)
	_ = n.startTime.Supply(dt.OfTime(dt.Date, job.wholeSeconds())) // it has the variable's type
	job.recorder.started(n)

	result := model.Failure
	if failure := guard.Run(func() error { result = n.perform(ctx, err); return nil }); failure != nil {
		job.recorder.say(Error, n.instance.pkg, n.model, 0, job.Abort(failure).Error())
	}
	job.recorder.finished(n, outcomeOf(result), time.Since(start), n.meter.Swap(nil))
	return result
}

// perform is the life of an enabled node. err is the failure of its property expressions.
func (n *node) perform(ctx context.Context, err error) model.Result {
	n.joinTransaction()
	defer n.setTransaction(nil)
	if err == nil && n.isTask() && !n.validateTask(ctx) {
		err = host.ErrReported
	}
	if err == nil && n.announce(ctx, onPreExecute) {
		err = n.evaluate() // a handler may have set its variables
	}
	started := n.startTransaction()
	if err == nil {
		err = guard.Run(func() error { return n.work(ctx) })
	}
	n.deliverChanges(ctx)
	result := n.endTransaction(ctx, started, n.judge(ctx, err))
	if result == model.Cancelled {
		return result
	}
	result = n.force(result)
	if result == model.Failure {
		n.fail(ctx)
	}
	errorsBefore := n.errorCount.Load()
	n.announce(ctx, onPostExecute)
	if n.errorCount.Load() > errorsBefore && n.exhausted() && n.options().forced < 0 {
		return model.Failure
	}
	return result
}

func (n *node) work(ctx context.Context) error {
	if err := n.settleBacklog(ctx); err != nil {
		return err
	}
	switch kind := n.model.Kind; {
	case kind == model.ForLoop && n.only == nil:
		return withBacklog(ctx, n.runForLoop)
	case kind == model.ForeachLoop && n.only == nil:
		return withBacklog(ctx, n.runForeachLoop)
	case !n.isTask():
		n.runChildren(ctx)
		return nil
	}
	kind := n.taskKind()
	if kind == nil {
		return fmt.Errorf("dtsrun cannot run a %s", n.model.Kind)
	}
	return kind.Run(ctx, &n.task)
}

// judge raises the error that work returned, and says how the node ended.
func (n *node) judge(ctx context.Context, err error) model.Result {
	switch {
	case ctx.Err() != nil && (err != nil || !n.isTask()):
		return model.Cancelled
	case err != nil:
		if !errors.Is(err, host.ErrReported) || n.errorCount.Load() == 0 {
			n.task.Error(ctx, err)
		}
		return model.Failure
	case n.exhausted():
		n.bubble(ctx, &signal{event: host.OnWarning, code: maximumErrorCountReached, message: fmt.Sprintf(
			"the number of errors raised (%d) reached the maximum allowed (%d)", n.errorCount.Load(), n.options().maxErrors)})
		return model.Failure
	default:
		return resultOf(!n.failed.Load() && (n.isTask() || n.inHandler || n.instance.job.Aborted() == nil))
	}
}

// exhausted reports whether the node has had its MaximumErrorCount. 0 allows any number.
func (n *node) exhausted() bool {
	limit := n.options().maxErrors
	return limit > 0 && n.errorCount.Load() >= limit
}

// force applies ForceExecutionResult. A forced failure counts as an error of every ancestor.
func (n *node) force(result model.Result) model.Result {
	forced := model.Result(n.options().forced)
	if forced < 0 {
		return result
	}
	if forced == model.Failure && n.errorCount.Load() == 0 {
		n.instance.job.recorder.say(Error, n.instance.pkg, n.model, 0, "ForceExecutionResult is Failure")
		for ancestor := n.parent; ancestor != nil; ancestor = ancestor.parent {
			ancestor.errorCount.Add(1)
		}
	}
	return forced
}

// fail tells the node's surroundings that it has failed.
func (n *node) fail(ctx context.Context) {
	if n.isTask() {
		n.announce(ctx, onTaskFailed)
	}
	if joined := n.transaction.Load(); joined != nil {
		joined.doomedBy.CompareAndSwap(nil, n)
	}
	if n.options().failParent && n.parent != nil {
		n.parent.failed.Store(true)
	}
	if n.options().failPackage && !n.isRoot() {
		n.instance.root.failed.Store(true)
	}
}

// halted reports whether a container must start nothing more. A handler runs to
// its end although its package has failed.
func (n *node) halted(ctx context.Context) bool {
	if ctx.Err() != nil || !n.inHandler && n.instance.job.Aborted() != nil {
		return true
	}
	for at := n; !at.failed.Load(); at = at.parent {
		if at.isRoot() || at.isHandler() {
			return false
		}
	}
	return true
}
