package bind

import (
	"cmp"
	"slices"

	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
)

// SuitsOwnMerge reports whether a change is a MERGE whose rows may be applied in any order.
// The target's own MERGE then does the same, unless it fails.
func (c *Change) SuitsOwnMerge() bool {
	if _, isDirect := c.Target.(*Table); !isDirect || c.Matches == nil || c.Instead || !c.StagesInOnePass() || !isPlainTable(c.Table) {
		return false
	}
	return slices.ContainsFunc(c.Branches, (*Branch).HasSource) && !slices.ContainsFunc(c.Branches, func(branch *Branch) bool {
		return cmp.Or(branch.When, branch.WhenSourceless).Traits&orderShows != 0 || branch.showsOrder() || branch.Action == Update && mayChangeKey(c.Table, branch)
	})
}

// HasSource reports whether a branch is a clause of MERGE for rows of its source.
func (branch *Branch) HasSource() bool { return branch.When != nil }

// SplitForOwnMerge parts the clauses that the target's own MERGE takes from the others, which may be nil. No row belongs to both.
func (c *Change) SplitForOwnMerge(target *Target) (own, others *Change) {
	sourceless := slices.DeleteFunc(slices.Clone(c.Branches), (*Branch).HasSource)
	if target.MergesBySource || len(sourceless) == 0 {
		return c, nil
	}
	own, others = new(*c), new(*c)
	own.Branches, others.Branches = lists.Filter(c.Branches, (*Branch).HasSource), sourceless
	return own, others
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
