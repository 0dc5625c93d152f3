package copydb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/ddl"
)

// While a copy runs, this table of the target lists the objects that it is making. They were
// not there before, so a copy that was killed can go on with them and overwrites nothing.
var claimsTable = db.Name{Schema: "dbo", Object: "dtsrun_unfinished_copy"}

const claimsFormat = 1

func (c *catalog) isUnfinished() bool {
	return slices.ContainsFunc(c.tables, func(t *table) bool { return keyOf(t.Name) == keyOf(claimsTable) })
}

// claim notes in the target what this copy will make, and drops what it is told to overwrite.
// It returns what the target has already, by the words that name each definition.
func (c *copier) claim(ctx context.Context, source *catalog) (present map[string]bool, err error) {
	copied := map[string]bool{}
	for _, d := range source.first() {
		copied[claimOf(d)] = true
	}
	isInTheWay := func(t *table) bool { return copied[keyOf(t.Name)] }
	target, err := readCatalog(ctx, c.to, isInTheWay)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.target, err)
	}
	claimed, err := c.readClaims(ctx, target)
	if err != nil {
		return nil, err
	}
	existing := map[string]ddl.Definition{}
	for _, d := range target.first() {
		existing[claimOf(d)] = d
	}
	var claims []string
	var conflicts []ddl.Definition
	for _, d := range source.first() {
		old, exists := existing[claimOf(d)]
		if exists && d.Kind != "TABLE" && strings.EqualFold(d.String(), old.String()) && (d.SQL == old.SQL || d.Kind == "SCHEMA") || claimed[claimOf(d)] {
			continue
		}
		if claims = append(claims, claimOf(d)); exists {
			conflicts = append(conflicts, old)
		}
	}
	if len(conflicts) > 0 && !c.Overwrite {
		return nil, fmt.Errorf("%s has the %s already, and %d more of what would be copied; nothing was changed. Give --overwrite to replace them",
			c.target, conflicts[0], len(conflicts)-1)
	}
	if err := c.writeClaims(ctx, target, claims, conflicts); err != nil {
		return nil, err
	}
	if len(conflicts) > 0 {
		if target, err = readCatalog(ctx, c.to, isInTheWay); err != nil {
			return nil, err
		}
	}
	present = map[string]bool{}
	for _, d := range slices.Concat(target.first(), target.last()) {
		present[strings.ToLower(d.String())] = true
	}
	return present, nil
}

// claimOf is equal for two definitions that cannot both be in one database.
func claimOf(d ddl.Definition) string {
	if d.Kind == "TYPE" {
		return "type " + keyOf(d.Name)
	}
	return keyOf(d.Name)
}

// readClaims returns what an unfinished copy from the same source has claimed. Overwriting starts afresh.
func (c *copier) readClaims(ctx context.Context, target *catalog) (map[string]bool, error) {
	claimed := map[string]bool{}
	if !target.isUnfinished() || c.Overwrite {
		return claimed, nil
	}
	rows, err := db.QueryValues(ctx, c.to, "SELECT format, source, name FROM "+claimsTable.Quoted(db.TSQL))
	for _, claim := range rows {
		if claim[0].Int > claimsFormat || claim[1].Text != c.sourceName() {
			return nil, fmt.Errorf("%s holds an unfinished copy from %s; finish that, or give --overwrite", c.target, claim[1].Text)
		}
		claimed[claim[2].Text] = true
	}
	if len(claimed) > 0 {
		c.Notice("going on with a copy that did not finish")
	}
	return claimed, err
}

func (c *copier) writeClaims(ctx context.Context, target *catalog, claims []string, conflicts []ddl.Definition) error {
	if !target.isUnfinished() {
		if err := c.exec(ctx, "CREATE TABLE "+claimsTable.Quoted(db.TSQL)+" (format int, source nvarchar(4000), name nvarchar(300))"); err != nil {
			return fmt.Errorf("%s: %w", c.target, err)
		}
	}
	// Two addresses can lead to one database, which overwriting would then empty.
	found, err := db.QueryValues(ctx, c.from, "SELECT OBJECT_ID("+ddl.Literal(claimsTable.Quoted(db.TSQL))+")")
	if err == nil && !found[0][0].Null {
		err = errSameDatabase
	}
	if err == nil {
		err = c.to.Begin(ctx, sql.LevelDefault)
	}
	if err == nil {
		err = c.drop(ctx, target, conflicts)
		for some := range slices.Chunk(claims, 500) {
			values := make([]string, len(some))
			for i, claim := range some {
				values[i] = fmt.Sprintf("(%d, %s, %s)", claimsFormat, ddl.Literal(c.sourceName()), ddl.Literal(claim))
			}
			if err == nil {
				err = c.exec(ctx, "INSERT "+claimsTable.Quoted(db.TSQL)+" VALUES "+strings.Join(values, ", "))
			}
		}
		if err == nil {
			return c.to.Commit(ctx)
		}
		_ = c.to.Rollback(ctx) // the error may have ended the transaction
	}
	if !target.isUnfinished() {
		err = errors.Join(err, c.release(ctx))
	}
	return err
}

var errSameDatabase = errors.New("the source and the target are the same database")

func (c *copier) release(ctx context.Context) error {
	return c.exec(ctx, "DROP TABLE "+claimsTable.Quoted(db.TSQL))
}

// drop drops objects of the target, each before those that it needs.
func (c *copier) drop(ctx context.Context, target *catalog, objects []ddl.Definition) error {
	doomed := map[string]bool{}
	for _, d := range objects {
		doomed[claimOf(d)] = true
	}
	var statements []string
	for _, t := range target.tables {
		for _, k := range t.ForeignKeys {
			if doomed[keyOf(t.Name)] {
				statements = append(statements, t.Alter()+"DROP CONSTRAINT "+db.Quote(k.Name, db.TSQL))
			} else if doomed[keyOf(k.Parent)] {
				return fmt.Errorf("%s cannot be overwritten, since %s refers to it and is not copied; nothing was changed", ddl.Plain(k.Parent), ddl.Plain(t.Name))
			}
		}
		if t.History.Object != "" && doomed[keyOf(t.Name)] {
			statements = append(statements, t.Alter()+"SET (SYSTEM_VERSIONING = OFF)")
		}
	}
	order := []string{"SYNONYM", "PROCEDURE", "VIEW", "TABLE", "FUNCTION", "SEQUENCE", "TYPE"}
	slices.SortStableFunc(objects, func(a, b ddl.Definition) int {
		return cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind))
	})
	for _, d := range objects {
		statements = append(statements, "DROP "+d.Kind+" "+d.Name.Quoted(db.TSQL))
	}
	for _, statement := range statements {
		if err := c.exec(ctx, statement); err != nil {
			return fmt.Errorf("%s failed, and nothing was changed: %w", statement, err)
		}
	}
	return nil
}
