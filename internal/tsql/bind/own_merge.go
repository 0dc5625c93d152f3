package bind

import (
	"slices"

	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
)

// SuitsOwnMerge reports whether a change is a MERGE whose rows may be applied in any order.
// The target's own MERGE then does the same, unless it fails.
func (c *Change) SuitsOwnMerge(target *Target) bool {
	if _, isDirect := c.Target.(*Table); !isDirect || c.Matches == nil || c.Instead || !c.StagesInOnePass() || !isPlainTable(c.Table) {
		return false
	}
	return !slices.ContainsFunc(c.Branches, func(branch *Branch) bool { return needsStage(c.Table, branch, target) })
}

func needsStage(o *catalog.Object, branch *Branch, target *Target) bool {
	condition := branch.When
	if condition == nil {
		condition = branch.WhenSourceless
	}
	return branch.When == nil && !target.MergesBySource || condition.Traits&orderShows != 0 || branch.showsOrder() ||
		branch.Action == Update && mayChangeKey(o, branch)
}

// isPlainTable is false of a table without a note, which may have keys that we do not know.
func isPlainTable(o *catalog.Object) bool {
	return o.TakesMerge && o.Format > 0 && !o.IsManaged() && !slices.ContainsFunc(o.Columns, func(c *catalog.Column) bool { return c.Computed })
}

// mayChangeKey reports whether an update may move a row in a unique index, where a new row of the same statement could meet it.
func mayChangeKey(o *catalog.Object, update *Branch) bool {
	return slices.ContainsFunc(o.Constraints, func(index *catalog.Constraint) bool {
		return index.Unique && (index.Condition != "" ||
			slices.ContainsFunc(update.Values, func(a Assignment) bool { return catalog.IsAmong(a.Column.Name, index.Columns...) }))
	})
}
