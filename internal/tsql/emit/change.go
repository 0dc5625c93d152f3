package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dtsrun/dtsrun/internal/tsql/bind"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
)

// Change holds the commands that make a change, in the order of its fields.
type Change struct {
	// Before locks the rows of a change that has consequences, or of an UPDATE or DELETE that gives rows. For the former it also creates or empties StageTable.
	Before []Command
	// Stage fills the temporary table StageTable, if the change needs one. Unless Before has, it also creates it.
	Stage      *Command
	StageTable string
	// Repeats finds a row that MERGE would change more than once.
	Repeats *Command
	// Steps delete first and insert last, so that a key which one row gives up is free for another.
	Steps []Step
}

// Step is one INSERT, UPDATE or DELETE.
type Step struct {
	Command
	Action bind.Action
}

// Change writes a change. It must come before any query that reads the change's stage.
func (e *Emitter) Change(c *bind.Change) Change {
	defer func() { e.anchor = nil }()
	mark := ""
	if c.Table.IsManaged() {
		mark = e.ownWrite
	}
	if c.Stage == nil {
		branch := c.Branches[0]
		return Change{Steps: []Step{{e.command(mark + e.direct(c.Table, branch)), branch.Action}}}
	}
	var result Change
	keyTypes := e.backend.rowKeyTypes(c.Table)
	if c.Instead && c.Table.Kind == catalog.View {
		keyTypes = nil
	}
	keys := e.track(c.Target, len(keyTypes))
	e.tables[c.Stage] = "(" + e.selections(c, keys) + ")"
	result.Before = e.locks(c, keys)
	clear(e.keys)
	switch rows := " SELECT * FROM " + e.tables[c.Stage] + " changes"; {
	case c.HasConsequences():
		table, renew := e.renewed(stageColumns(c.Stage, keyTypes))
		result.Before, result.Stage, result.StageTable = append(result.Before, renew), new(e.command("INSERT INTO "+table+rows)), table
	case c.StoresStage():
		result.StageTable = e.ScratchName()
		result.Stage = new(e.command("CREATE TEMP TABLE " + result.StageTable + " AS" + rows))
	}
	if e.tables[c.Stage] = cmp.Or(result.StageTable, e.tables[c.Stage]); c.Instead {
		return result
	}
	if c.Merges && slices.ContainsFunc(c.Branches, func(branch *bind.Branch) bool { return branch.Action == bind.Update && branch.When != nil }) {
		result.Repeats = new(e.command(e.repeats(c, len(keys))))
	}
	for _, action := range []bind.Action{bind.Delete, bind.Update, bind.Insert} {
		for i, branch := range c.Branches {
			if branch.Action == action {
				result.Steps = append(result.Steps, Step{e.command(mark + e.fromStage(c, i+1, branch)), action})
			}
		}
	}
	return result
}

// direct writes a change that needs no stage.
func (e *Emitter) direct(o *catalog.Object, branch *bind.Branch) string {
	e.branch = branch
	if branch.Action == bind.Insert {
		from := e.fromWhere(branch.From, nil) + e.limit(branch.Limit, nil)
		return e.insert(o, branch, func(a bind.Assignment) string { return e.expr(a.Value) }, from)
	}
	table, using := e.rowSource(branch.From), ""
	if branch.Using != nil {
		using = map[bind.Action]string{bind.Update: " FROM ", bind.Delete: " USING "}[branch.Action] + e.source(branch.Using)
	}
	if branch.Action == bind.Delete {
		return "DELETE FROM " + table + using + e.where(branch.Where)
	}
	return "UPDATE " + table + e.set(branch, func(a bind.Assignment) string { return e.expr(a.Value) }) + using + e.where(branch.Where)
}

func (e *Emitter) insert(o *catalog.Object, branch *bind.Branch, value func(bind.Assignment) string, from string) string {
	names, values := e.newRow(branch, value)
	sql := "INSERT INTO " + e.table(o) + " (" + names + ")" + e.overriding
	if from == "" {
		return sql + " VALUES (" + values + ")"
	}
	return sql + " SELECT " + values + from
}

// newRow writes the lists of the columns that an INSERT fills, and of their values.
func (e *Emitter) newRow(branch *bind.Branch, value func(bind.Assignment) string) (names, values string) {
	return commas(lists.Map(branch.Values, func(a bind.Assignment) string { return e.columnName(a.Column) })),
		commas(lists.Map(branch.Values, func(a bind.Assignment) string { return written(a.Column, value(a)) }))
}

func (e *Emitter) set(branch *bind.Branch, value func(bind.Assignment) string) string {
	return " SET " + commas(lists.Map(branch.Values, func(a bind.Assignment) string { return e.columnName(a.Column) + " = " + written(a.Column, value(a)) }))
}

// Returning writes the clause by which an INSERT gives back the stored columns of its rows, each as its carrier.
func (e *Emitter) Returning(o *catalog.Object) string {
	return " RETURNING " + commas(lists.Map(o.StoredColumns(), func(c *catalog.Column) string { return exact(e.read(c, e.columnName(c)), c.Type) }))
}

// track makes each source from a change's target down to its table pass on the keys of its rows.
func (e *Emitter) track(source bind.Source, width int) []*bind.Column {
	if derived, ok := source.(*bind.Derived); ok {
		e.track(derived.Query.From, width)
	}
	e.keys[source] = lists.Map(make([]struct{}, width), func(struct{}) *bind.Column { return &bind.Column{} })
	return e.keys[source]
}

// The columns of a stage are k1… for the key of the row, n1… for its new values, c1… for what OUTPUT can read, and branch.

func numbered(prefix string, items []string) []string {
	return lists.MapIndexed(items, func(i int, sql string) string { return sql + " AS " + prefix + strconv.Itoa(i+1) })
}

// selections writes the query for the rows that all the branches change.
func (e *Emitter) selections(c *bind.Change, keys []*bind.Column) string {
	with, parts := "", make([]string, len(c.Branches))
	if c.Matches != nil && len(lists.Filter(c.Branches, (*bind.Branch).HasSource)) > 1 && len(keys) > 0 {
		with = e.matches(c, keys, parts)
	}
	for i, branch := range c.Branches {
		if branch.When == nil || with == "" {
			parts[i] = e.selection(c, i+1, e.fromWhere(branch.From, branch.Where), keys)
		}
	}
	return with + "(" + strings.Join(lists.Filter(parts, func(part string) bool { return part != "" }), ") UNION ALL (") + ")"
}

// matches writes the join of a MERGE as a WITH clause, and the selections of the branches that read it into parts.
func (e *Emitter) matches(c *bind.Change, keys []*bind.Column, parts []string) string {
	since := len(e.defined)
	from, whens := " FROM "+e.rowSource(c.Matches), map[bool]string{}
	for i, branch := range c.Branches {
		if branch.When != nil {
			whens[branch.Action == bind.Insert] += fmt.Sprintf(" WHEN %s THEN %d", e.expr(branch.When), i+1)
		}
	}
	choice := "CASE" + whens[false] + " END"
	if whens[true] != "" {
		choice = "CASE WHEN " + e.column(keys[0]) + " IS NULL THEN CASE" + whens[true] + " END ELSE " + choice + " END"
	}
	l := &layer{alias: e.newName("t")}
	number := l.add(choice)
	e.passOn(l, since)
	how := "MATERIALIZED"
	if first := slices.IndexFunc(c.Branches, (*bind.Branch).HasSource); c.StagesInOnePass() {
		how, parts[first] = "NOT MATERIALIZED", e.allMatches(c, number, keys)+" FROM "+l.alias
	} else {
		for i, branch := range c.Branches {
			if branch.When != nil {
				parts[i] = e.selection(c, i+1, fmt.Sprintf(" FROM %s WHERE %s = %d", l.alias, number, i+1), keys)
			}
		}
	}
	// The fence keeps the choice from being made again for each column.
	return fmt.Sprintf("WITH %s AS %s (SELECT *%s WHERE %s IS NOT NULL%s) ", l.alias, how, l.over(func() string { return from })(), number, e.fence)
}

// allMatches writes the select list that serves all those branches at once, given the number of each row's branch.
func (e *Emitter) allMatches(c *bind.Change, number string, keys []*bind.Column) string {
	news := lists.Map(c.Stage.Written, func(column *bind.Column) string {
		cases := ""
		for i, branch := range c.Branches {
			if v := branch.Value(column.Stored); v != nil && branch.When != nil {
				cases += fmt.Sprintf(" WHEN %s = %d THEN %s", number, i+1, exact(e.expr(v), column.Type))
			}
		}
		if cases == "" {
			return exact("NULL", column.Type)
		}
		return "CASE" + cases + " END"
	})
	return "SELECT " + commas(slices.Concat(numbered("k", lists.Map(keys, e.column)), numbered("n", news), []string{number + " AS branch"}))
}

// selection writes the query for the rows that a branch changes, given its clauses from FROM on.
func (e *Emitter) selection(c *bind.Change, number int, from string, keyColumns []*bind.Column) string {
	branch := c.Branches[number-1]
	e.branch = branch
	keys := lists.Map(e.backend.rowKeyTypes(c.Table)[:len(keyColumns)], func(native string) string { return "CAST(NULL AS " + native + ")" })
	if branch.Action != bind.Insert {
		keys = lists.Map(keyColumns, e.column)
	}
	news := lists.Map(c.Stage.Written, func(column *bind.Column) string {
		if v := branch.Value(column.Stored); v != nil {
			return exact(e.expr(v), column.Type)
		}
		return exact("NULL", column.Type)
	})
	list := commas(slices.Concat(numbered("k", keys), numbered("n", news), numbered("c", e.exprs(branch.Kept)), []string{fmt.Sprint(number, " AS branch")}))
	if c.Merges && branch.Action == bind.Update || branch.Action == bind.Insert || len(keys) == 0 {
		return "SELECT " + list + from + e.stageOrder(c, branch, len(keys)) + e.limit(branch.Limit, nil)
	}
	// An outer join may find no row of the target. Sorting by the new values too makes the choice among several matches repeatable.
	found := map[bool]string{true: " WHERE ", false: " AND "}[branch.Where == nil] + keys[0] + " IS NOT NULL"
	places := lists.MapIndexed(slices.Concat(keys, news), func(i int, _ string) string { return strconv.Itoa(i + 1) })
	return "SELECT DISTINCT ON (" + commas(keys) + ") " + list + from + found + " ORDER BY " + commas(places) + e.limit(branch.Limit, nil)
}

// stageOrder sorts the new rows of a MERGE by their identities, if a sort of their own has given them those. That is the same, and faster.
func (e *Emitter) stageOrder(c *bind.Change, branch *bind.Branch, keys int) string {
	at := slices.IndexFunc(c.Stage.Written, func(column *bind.Column) bool { return column.Stored.Identity != nil })
	if at < 0 || branch.Order == nil || !c.Merges || c.Instead || c.KeepsIdentity || e.backend.Target().SequenceIdentities {
		return e.orderBy(branch.Order)
	}
	return " ORDER BY " + strconv.Itoa(keys+at+1) + map[bool]string{true: " DESC"}[c.Stage.Written[at].Stored.Identity.Step < 0]
}

// locks writes the statements that lock the rows of a change before it is staged. On the embedded database, writers take turns anyway.
func (e *Emitter) locks(c *bind.Change, keys []*bind.Column) (locks []Command) {
	if e.ownWrite == "" || !c.HasConsequences() && (!c.GivesRows() || c.Merges || c.Table.IsPrivate()) || c.Table.Kind == catalog.View {
		return nil
	}
	for _, branch := range c.Branches {
		if branch.Action != bind.Insert {
			from := e.fromWhere(branch.From, branch.Where)
			locks = append(locks, e.command(fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM %s WHERE (%s) IN (SELECT %s%s) FOR NO KEY UPDATE) locked",
				e.table(c.Table), commas(e.backend.rowKey(c.Table)), commas(lists.Map(keys, e.column)), from)))
		}
	}
	return locks
}

// stagedRows writes a stage as an item of a FROM clause.
func (e *Emitter) stagedRows(s *bind.Stage) string {
	e.define(s.Branch, "s.branch")
	for i, c := range s.Written {
		e.define(c, fmt.Sprint("s.n", i+1))
	}
	return e.aliasedAs("s", e.tables[s], s.Kept)
}

func (e *Emitter) repeats(c *bind.Change, width int) string {
	among := func(actions ...bind.Action) string {
		numbers := []string{"0"}
		for i, branch := range c.Branches {
			if slices.Contains(actions, branch.Action) {
				numbers = append(numbers, strconv.Itoa(i+1))
			}
		}
		return "s.branch IN (" + commas(numbers) + ")"
	}
	keys := lists.MapIndexed(make([]struct{}, width), func(i int, _ struct{}) string { return "s." + keyAt(i) })
	return e.backend.repeats(c.Table, " FROM "+e.stagedRows(c.Stage)+" WHERE "+among(bind.Update, bind.Delete), keys, among(bind.Update))
}

// fromStage writes the statement that applies one branch of a stage.
func (e *Emitter) fromStage(c *bind.Change, number int, branch *bind.Branch) string {
	rows := " FROM " + e.stagedRows(c.Stage) + " WHERE s.branch = " + strconv.Itoa(number)
	value := func(a bind.Assignment) string {
		return e.column(lists.Find(c.Stage.Written, func(column *bind.Column) bool { return column.Stored == a.Column }))
	}
	if branch.Action == bind.Insert {
		return e.insert(c.Table, branch, value, rows)
	}
	table := e.table(c.Table) + " AS changed"
	for i, key := range e.backend.rowKey(c.Table) {
		rows += " AND changed." + key + " = s." + keyAt(i)
	}
	if branch.Action == bind.Delete {
		return "DELETE FROM " + table + " WHERE EXISTS (SELECT 1" + rows + ")"
	}
	return "UPDATE " + table + e.set(branch, value) + rows
}

// Truncate writes TRUNCATE TABLE.
func (e *Emitter) Truncate(o *catalog.Object) Command {
	return Command{SQL: substitute(e.truncate, e.table(o))}
}
