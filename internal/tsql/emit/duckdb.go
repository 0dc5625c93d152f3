package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/internal/tsql/bind"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/types"
)

// DuckDB is the back end for the embedded database. It writes no identity, check or
// foreign key, since DuckDB could not alter them; package exec sees to those.
type DuckDB struct{}

// DuckDBCatalog is the name under which DuckDB must have the file. Its own choice,
// the file's name, could be mistaken for a schema's.
const DuckDBCatalog = `"dtsrun database"`

var duckTarget = bind.Target{
	Name: "the embedded database", HoldsNul: true, MergesBySource: true,
	Hashes: []string{"MD5", "SHA", "SHA1", "SHA2_256"},
}

var duckPhrases = phrases{
	alphabet:     "en_us",
	unicode:      "@0",
	lower:        "lower(@0)",
	unpadded:     "CASE WHEN ends_with(@0, ' ') THEN rtrim(@0, ' ') ELSE @0 END", // This is three times as fast as rtrim alone.
	beyond16Bits: `\x{10000}-\x{10FFFF}`,
	divideWhole:  "(@0 // @1)",
	finite:       "isfinite(@0)",
	interval:     "to_microseconds(CAST(@0 AS bigint))",
	iso:          "strftime(@0, '%Y-%m-%d %H:%M:%S.%f')",
	hex:          "hex(@0)",
	unhex:        "unhex(@0)",
	ofBase64:     "from_base64(@0)",
	ofUTF8:       "decode(@0)",
	toBase64:     "to_base64(@0)",
	characters:   "list_filter(string_split(@0, ''), lambda c: c <> '')",
	xor:          "xor(@0, @1)",
	floatBytes:   "CAST(CAST(@0 AS bit) AS blob)",
	ofHex:        "CAST('0x' || @0 AS bigint)",
	hashes:       map[string]string{"MD5": "unhex(md5(@0))", "SHA": "unhex(sha1(@0))", "SHA1": "unhex(sha1(@0))", "SHA2_256": "unhex(sha256(@0))"},
	json:         duckJSON{},
	renew:        duckRenew,
	rowVersions:  duckRowVersions,
	truncate:     "DELETE FROM @0",
	raise:        func(message, native string) string { return "CAST(error(" + message + ") AS " + native + ")" },
	scientific:   func(digits int) string { return fmt.Sprintf("printf('%%.%de', @0)", digits-1) },
	// error() counts as volatile, which the keys of a window may not be.
	raiseStably: func(message, native string) string {
		return "CAST(CAST(CAST(" + message + " AS integer) AS text) AS " + native + ")"
	},
	joinEach: func(list, expression string) string {
		return "list_aggregate(list_transform(" + list + ", lambda c: " + expression + "), 'string_agg', '')"
	},
	xorEach: func(list, expression string) string {
		return "list_aggregate(list_transform(" + list + ", lambda c, n: " + expression + "), 'bit_xor')"
	},
}

// Target is part of [Backend].
func (DuckDB) Target() *bind.Target { return &duckTarget }

// NativeName is part of [Backend].
func (DuckDB) NativeName(name string) string { return name }

// ColumnName is part of [Backend].
func (DuckDB) ColumnName(name string) string {
	if strings.EqualFold(name, "rowid") {
		return name + "_"
	}
	return name
}

// Schema is part of [Backend].
func (DuckDB) Schema(native string) string {
	if native == "" {
		return "temp.main"
	}
	return DuckDBCatalog + "." + QuoteName(native)
}

func (DuckDB) phrases() *phrases { return &duckPhrases }

func (DuckDB) let(names, values []string, body string) string {
	return "invoke(lambda " + commas(names) + ": " + body + ", " + commas(values) + ")"
}

func (duck DuckDB) steps(row string, names, values []string, body string) string {
	sql := "struct_pack(" + names[0] + " := " + values[0] + ")"
	for i := 1; i < len(names); i++ {
		sql = duck.let([]string{row}, []string{sql}, "struct_insert("+row+", "+names[i]+" := "+values[i]+")")
	}
	return duck.let([]string{row}, []string{sql}, body)
}

// digitsOf writes a decimal without its point, as a 128-bit integer.
func digitsOf(sql string) string {
	return "CAST(replace(CAST(" + sql + " AS text), '.', '') AS hugeint)"
}

func fromDigits(sql string, scale int) string {
	return "(CAST(" + sql + " AS numeric(38,0)) * " + powerOfTen(-scale) + ")"
}

func hugePower(exponent int) string { return "CAST(" + powerOfTen(exponent) + " AS hugeint)" }

// quotient divides digits, since DuckDB divides decimals as floats.
func (DuckDB) quotient(a, b types.Type, scale int) string {
	shift := scale - a.Scale + b.Scale
	return fromDigits(fmt.Sprintf("(%s * %s) // (%s * %s)", digitsOf("@0"), powerOfTen(max(shift, 0)), digitsOf("@1"), powerOfTen(max(-shift, 0))), scale)
}

// product works round DuckDB's limits: a product has only 18 digits unless a factor
// has more, and never over 38, not even of those that rounding will drop.
func (DuckDB) product(a, b types.Type, scale int) string {
	dropped := a.Scale + b.Scale - scale
	switch {
	case a.Precision+b.Precision <= 18:
		return "@0 * @1"
	case dropped <= 0 || a.Precision+b.Precision <= types.MaxPrecision || dropped >= types.MaxPrecision:
		return castTo("@0", types.Numeric(types.MaxPrecision, a.Scale)) + " * @1"
	}
	// With the units p and q, whose product is what is dropped, x = x1·p + x0 and y = y1·q + y0. Then
	// x·y / (p·q) = x1·y1 + x1·y0 / q + x0·y1 / p + x0·y0 / (p·q), and no term needs more than 38 digits.
	terms := strings.NewReplacer("X", digitsOf("@0"), "Y", digitsOf("@1"), "P", hugePower(dropped/2), "Q", hugePower(dropped-dropped/2), "U", hugePower(dropped))
	const overQ, overP = "((X // P % Q) * (Y % Q))", "((X % P) * (Y // Q % P))"
	return fromDigits(terms.Replace("(X // P) * (Y // Q) + (X // U) * (Y % Q) + (X % P) * (Y // U) + "+overQ+" // Q + "+overP+" // P + "+
		"("+overQ+" % Q * P + "+overP+" % P * Q + (X % P) * (Y % Q) + sign(@0) * sign(@1) * (U // 2)) // U"), scale)
}

func (DuckDB) percentile(value, fraction, partition string) string {
	return "quantile_cont(" + value + ", " + fraction + ") OVER (" + partition + ")"
}

func (DuckDB) rowKey(*catalog.Object) []string { return []string{"rowid"} }

// repeats takes 32 row ids as the bits of one number, which is several times as fast as a group for each.
func (DuckDB) repeats(_ *catalog.Object, rows string, keys []string, updates string) string {
	bits := func(condition string) string {
		return "bit_or(CAST(" + condition + " AS bigint) << (" + keys[0] + " & 31))"
	}
	return fmt.Sprintf("SELECT 1%s GROUP BY %s >> 5 HAVING count_if(%s) > bit_count(%s) OR (%[4]s & %s) <> 0 LIMIT 1", rows, keys[0], updates, bits(updates), bits("NOT "+updates))
}

func (DuckDB) tally(table string, deletes bool) string {
	if deletes {
		return "SELECT CAST(NULL AS bigint)"
	}
	return "SELECT count(*) FROM " + table
}

// nextIdentity counts on from a parameter, which the session takes from its own counter.
func (DuckDB) nextIdentity(e *Emitter, x *bind.Expr) string {
	if e.branch.From == nil {
		return e.input(x)
	}
	return fmt.Sprintf("(%s + (row_number() OVER (%s) - 1) * (%d))", e.input(x), e.orderBy(e.branch.Order), x.Table.IdentityColumn().Identity.Step)
}

// enforce makes only the unique indexes, since DuckDB has little use for any other.
func (DuckDB) enforce(e *Emitter, d *bind.Definition, c *catalog.Constraint, _ bool) []string {
	if !c.Unique || c.Index == "" {
		return nil
	}
	return e.createIndex(d, c)
}

func (duck DuckDB) alter(e *Emitter, a *bind.AlterTable) (statements []string) {
	// DuckDB lets the columns or the name of a table change only while it has no indexes.
	rebuilds := slices.ContainsFunc(a.Steps, func(step bind.Alteration) bool {
		return slices.Contains([]bind.AlterationKind{bind.DropColumn, bind.RetypeColumn, bind.RenameColumn, bind.RenameTable}, step.Kind) ||
			step.Kind == bind.AddColumn && step.Column.NotNull && step.Column.Identity == nil
	})
	for _, c := range a.Before.Constraints {
		if rebuilds {
			statements = append(statements, e.dropIndex(a.Before, c)...)
		}
	}
	var numbering []string
	for _, step := range a.Steps {
		switch {
		case step.Kind == bind.AddColumn && step.Column.Identity != nil:
			statements = append(statements, "ALTER TABLE "+e.table(a.Table)+" ADD COLUMN "+e.bareColumn(step.Column))
			numbering = append(numbering, duck.numberRows(e, a.Table, step.Column))
		case step.Kind == bind.AddColumn && step.Column.NotNull && !step.Column.Computed && a.Values[step.Column] != nil:
			statements = append(statements, duck.addFilled(e, a, step.Column)...)
		case step.Kind == bind.AddConstraint && !rebuilds:
			statements = append(statements, duck.enforce(e, a.Definition, step.Constraint, true)...)
		case step.Kind == bind.DropConstraint:
			statements = append(statements, e.dropIndex(a.Table, step.Constraint)...)
		default:
			statements = append(statements, e.alterColumns(a, step)...)
		}
	}
	for _, c := range a.Table.Constraints {
		if rebuilds {
			statements = append(statements, duck.enforce(e, a.Definition, c, true)...)
		}
	}
	return append(statements, numbering...)
}

// addFilled adds a NOT NULL column with a default. Unless that is a plain constant, DuckDB itself
// would fill the column by an UPDATE, after which the transaction could add no constraint or index.
func (DuckDB) addFilled(e *Emitter, a *bind.AlterTable, c *catalog.Column) []string {
	return slices.Concat([]string{"ALTER TABLE " + e.table(a.Before) + " ADD COLUMN " + e.bareColumn(c)},
		e.alterColumns(a, bind.Alteration{Kind: bind.RetypeColumn, Column: c, Value: a.Values[c]}),
		e.alterColumns(a, bind.Alteration{Kind: bind.SetDefault, Column: c}))
}

// numberRows fills a new identity column. DuckDB takes no constraint or index after an UPDATE in
// a transaction, so this comes last, and only our numbering keeps NULL out of the column.
func (DuckDB) numberRows(e *Emitter, o *catalog.Object, c *catalog.Column) string {
	const number = "UPDATE %s t SET %s = %d + (n.place - 1) * (%d) FROM (SELECT rowid AS id, row_number() OVER (ORDER BY rowid) AS place FROM %[1]s) n WHERE t.rowid = n.id"
	return fmt.Sprintf(number, e.table(o), e.columnName(c), c.Identity.Seed, c.Identity.Step)
}
