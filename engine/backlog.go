package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/model"
)

// keepBacklog are the tasks and components that may run while a loop's commits wait in a [db.Backlog]. They
// change nothing outside the run or, if they send SQL, settle it themselves ahead of any that may.
var keepBacklog = []model.Kind{
	model.ExpressionTask, model.ExecuteSQLTask, model.DataFlowTask,
	model.FlatFileSource, model.XMLSource, model.RawFileSource,
	model.ExcelSource, model.OLEDBSource, model.ADONETSource, model.ODBCSource, model.OracleSource,
	model.DerivedColumn, model.DataConversion, model.CopyColumn, model.CharacterMap, model.Audit, model.RowCount, model.Lookup,
	model.ConditionalSplit, model.Multicast, model.UnionAll, model.Merge, model.MergeJoin, model.Sort, model.Aggregate,
	model.Pivot, model.Unpivot, model.RowSampling, model.PercentageSampling, model.RecordsetDestination,
	model.ExcelDestination, model.OLEDBDestination, model.ADONETDestination,
}

// withBacklog runs a loop. An inner loop shares the backlog of an outer one.
func withBacklog(ctx context.Context, loop func(context.Context) error) (err error) {
	if db.HasOpenBacklog(ctx) {
		return loop(ctx)
	}
	if err := db.SettleBacklog(ctx); err != nil { // a parallel task may still be at it
		return err
	}
	ctx = db.WithBacklog(ctx, &db.Backlog{})
	defer func() { err = errors.Join(err, db.SettleBacklog(ctx)) }()
	return loop(ctx)
}

// settleBacklog comes ahead of a node's own work.
func (n *node) settleBacklog(ctx context.Context) error {
	keeps := n.standIn() == nil && (!n.isTask() || slices.Contains(keepBacklog, n.model.Kind))
	if keeps && n.model.Flow != nil {
		keeps = !slices.ContainsFunc(n.model.Flow.Components, func(c *model.Component) bool {
			return n.task.StandIns[&c.Object] != nil || !slices.Contains(keepBacklog, c.Kind)
		})
	}
	if keeps {
		return nil
	}
	return db.SettleBacklog(ctx)
}

// withoutBacklog is for an event handler, which must run even if rows were lost. The loop reports those.
func withoutBacklog(ctx context.Context) context.Context {
	_ = db.SettleBacklog(ctx)
	return db.WithBacklog(ctx, nil)
}
