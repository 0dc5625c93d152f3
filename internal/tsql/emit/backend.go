// Package emit writes the SQL for a typed tree. Most of it is SQL that DuckDB and
// PostgreSQL read alike, and the rest comes from a [Backend].
//
// Every decision rests on the tree, and none on SQL that has been written. The SQL
// grows linearly with the tree, since a value that a rule needs more than once is
// given a name. Only a table's definition has no way to do that, and so has a limit.
package emit

import (
	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/tsql/bind"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/types"
)

// Backend is all that differs between the SQL of the two databases.
type Backend interface {
	// Target says what the binder must refuse.
	Target() *bind.Target
	// NativeName is the name that a new object gets.
	NativeName(name string) string
	// ColumnName is the name that a new column gets. It must not hide one by which we find rows.
	ColumnName(name string) string
	// Schema writes the name of a schema, or that of the temporary tables for an empty one.
	Schema(native string) string

	// phrases returns the templates for the small things.
	phrases() *phrases
	// let evaluates each of some values once, under a name, for body.
	let(names, values []string, body string) string
	// steps is like let, but each value is a field of row, where the later ones can read it.
	steps(row string, names, values []string, body string) string
	// quotient is a template that divides exact numbers, and cuts the result off at a scale.
	quotient(a, b types.Type, scale int) string
	// product is a template that multiplies exact numbers, to at least a scale.
	product(a, b types.Type, scale int) string
	// percentile writes PERCENTILE_CONT of ascending values over a partition.
	percentile(value, fraction, partition string) string
	// rowKey names the columns that identify a row of a table.
	rowKey(o *catalog.Object) []string
	// rowKeyTypes gives their native types.
	rowKeyTypes(o *catalog.Object) []string
	// repeats writes the query that finds a row of a stage for which updates holds, and whose keys another has too. rows has its FROM and WHERE clauses.
	repeats(o *catalog.Object, rows string, keys []string, updates string) string
	// tally writes [Emitter.Tally] for a table, from which the change may also delete.
	tally(table string, deletes bool) string
	// nextIdentity writes the identity of each new row.
	nextIdentity(e *Emitter, x *bind.Expr) string

	// generated writes what follows the type of a computed or identity column, or "" for an ordinary one.
	generated(e *Emitter, d *bind.Definition, c *catalog.Column) string
	// enforce lists the statements that put a constraint in force.
	enforce(e *Emitter, d *bind.Definition, c *catalog.Constraint, validates bool) []string
	// alter lists the statements that make the steps of an ALTER TABLE.
	alter(e *Emitter, a *bind.AlterTable) []string
}

// phrases are templates for [Emitter.fill], in which @0 and @1 stand for arguments.
type phrases struct {
	alphabet     string // the collation that sorts as a dictionary does
	unicode      string // text, marked so that lower and upper know every letter
	lower        string // text in lower case, with one letter for each
	unpadded     string // a column without the spaces at its end
	beyond16Bits string // the range, in a pattern, of the characters that are two units of UTF-16
	byBytes      string // text that sorts fast, in no order that users know
	asciiKey     string // the key of a column that ignores case: @1, but faster for text in ASCII without spaces at its end
	divideWhole  string
	finite       string // a condition that a float is not infinite, or empty if the database sees to that
	interval     string // of so many microseconds
	iso          string // a timestamp as 2001-02-03 04:05:06.000007
	hex, unhex   string
	ofBase64     string
	ofUTF8       string
	toBase64     string
	characters   string // the list of those of a text
	xor          string
	floatBytes   string // the eight bytes of a float, with its sign first
	ofHex        string // the bigint of up to eight hexadecimal digits
	hashes       map[string]string
	overriding   string // lets an INSERT give identities
	ownWrite     string // starts a statement that writes to a guarded table, or is empty if there are no guards
	renew        string // creates or empties the temporary table @0, which has the columns @1
	anchored     string // is @0, but reads the column @1; it is empty where no subquery gives values their names
	truncate     string
	fence        string // keeps the planner from writing the columns of a subquery out wherever they are used
	json         jsonSQL
	rowVersions  rowVersionSQL

	// raise fails with the text of a message, in the place of a value of a native type.
	raise func(message, native string) string
	// raiseStably, if not nil, takes the place of raise where nothing may be volatile.
	raiseStably func(message, native string) string
	// scientific writes a float with some digits, as 1.500e+03.
	scientific func(digits int) string
	// joinEach joins what an expression over c gives for the members of a list. It is NULL for a list without any.
	joinEach func(list, expression string) string
	// xorEach is the exclusive or of what an expression gives for the members of a list, each as c at the place n.
	xorEach func(list, expression string) string
}

// For returns the back end for db.DuckDB or db.PostgreSQL.
func For(dialect db.Dialect) Backend {
	if dialect == db.PostgreSQL {
		return PostgreSQL{}
	}
	return DuckDB{}
}

// TableName writes the full name of an object.
func TableName(backend Backend, o *catalog.Object) string {
	return backend.Schema(o.NativeSchema) + "." + QuoteName(o.NativeName)
}
