package emit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/internal/tsql/bind"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/lists"
	"github.com/dtsrun/dtsrun/internal/tsql/types"
)

// PostgreSQL is the back end for that database.
type PostgreSQL struct{}

var postgresTarget = bind.Target{
	Name: "PostgreSQL", OwnConstraints: true, SequenceDefaults: true, SequenceIdentities: true, AddsComputedColumns: true,
	Hashes: []string{"MD5", "SHA2_256", "SHA2_512"},
}

var postgresPhrases = phrases{
	alphabet: `"und-x-icu"`,
	unicode:  `(@0 COLLATE "und-x-icu")`,
	// ICU would make two characters of İ, and a final sigma of Σ.
	lower:    `lower((translate(@0, 'İΣ', 'iσ') COLLATE "und-x-icu"))`,
	unpadded: "rtrim(@0, ' ')",
	// It is in escapes, since the encoding of a database may lack those characters.
	beyond16Bits: `\U00010000-\U0010FFFF`,
	byBytes:      `((@0) COLLATE "C")`,
	// The length of a bpchar leaves out the spaces at its end.
	asciiKey:    `CASE WHEN octet_length(@0) = length(CAST(@0 AS bpchar)) THEN lower(@0 COLLATE "C") COLLATE "und-x-icu" ELSE @1 END`,
	divideWhole: "(@0 / @1)",
	interval:    "((@0) * INTERVAL '1 microsecond')",
	iso:         "to_char(@0, 'YYYY-MM-DD HH24:MI:SS.US')",
	hex:         "upper(encode(@0, 'hex'))",
	unhex:       "decode(@0, 'hex')",
	ofBase64:    "decode(@0, 'base64')",
	ofUTF8:      "convert_from(@0, 'UTF8')",
	toBase64:    "replace(encode(@0, 'base64'), chr(10), '')",
	characters:  "string_to_array(@0, NULL)",
	xor:         "(@0 # @1)",
	floatBytes:  "float8send(@0)",
	ofHex:       "CAST(CAST('x' || lpad(@0, 16, '0') AS bit(64)) AS bigint)",
	hashes:      map[string]string{"MD5": "decode(md5(@0), 'hex')", "SHA2_256": "sha256(@0)", "SHA2_512": "sha512(@0)"},
	overriding:  " OVERRIDING SYSTEM VALUE",
	ownWrite:    ownWrite,
	json:        postgresJSON{},
	renew:       postgresRenew,
	rowVersions: postgresRowVersions,
	truncate:    "TRUNCATE @0 RESTART IDENTITY",
	anchored:    "CASE WHEN (@1 IS NULL) IS NOT NULL THEN @0 END",
	fence:       " OFFSET 0",
	raise: func(message, native string) string {
		failing := "CAST(" + message + " AS integer)"
		// A computed column may not cast text to a date, since that depends on the session.
		if native == "timestamp" || native == "date" || native == "time" {
			return "CAST(" + dayZero + " + " + failing + " * INTERVAL '1 day' AS " + native + ")"
		}
		return "CAST(CAST(" + failing + " AS text) AS " + native + ")"
	},
	scientific: func(digits int) string { return "ltrim(to_char(@0, '9." + strings.Repeat("9", digits-1) + "EEEE'))" },
	joinEach: func(list, expression string) string {
		return "(SELECT string_agg(" + expression + ", '' ORDER BY n) FROM unnest(" + list + ") WITH ORDINALITY u(c, n))"
	},
	xorEach: func(list, expression string) string {
		return "(SELECT bit_xor(" + expression + ") FROM unnest(" + list + ") WITH ORDINALITY u(c, n))"
	},
}

// longestName is where PostgreSQL cuts a name off, in bytes.
const longestName = 63

// Target is part of [Backend].
func (PostgreSQL) Target() *bind.Target { return &postgresTarget }

// NativeName is the name in lower case. One that is too long ends in a hash of the
// whole, so that two names which start alike stay two.
func (PostgreSQL) NativeName(name string) string {
	if name = strings.ToLower(name); len(name) <= longestName {
		return name
	}
	hash := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("_%x", hash[:4])
	return strings.ToValidUTF8(name[:longestName-len(suffix)], "") + suffix
}

// CutName is what PostgreSQL itself makes of a name without quotes.
func (PostgreSQL) CutName(name string) string {
	name = strings.ToLower(name)
	return strings.ToValidUTF8(name[:min(len(name), longestName)], "")
}

var postgresRowAddress = []string{"tableoid", "ctid"}

// ColumnName is part of [Backend].
func (pg PostgreSQL) ColumnName(name string) string {
	if slices.Contains([]string{"tableoid", "ctid", "xmin", "xmax", "cmin", "cmax"}, strings.ToLower(name)) {
		name += "_"
	}
	return pg.NativeName(name)
}

// Schema is part of [Backend].
func (PostgreSQL) Schema(native string) string {
	if native == "" {
		return "pg_temp"
	}
	return QuoteName(native)
}

func (PostgreSQL) phrases() *phrases { return &postgresPhrases }

// let has an OFFSET that keeps the planner from writing the values out again.
func (PostgreSQL) let(names, values []string, body string) string {
	return "(SELECT " + body + " FROM (SELECT " + commas(values) + " OFFSET 0) v(" + commas(names) + "))"
}

func (PostgreSQL) steps(row string, names, values []string, body string) string {
	sql := "SELECT " + values[0] + " AS " + names[0]
	for i := 1; i < len(names); i++ {
		sql = "SELECT *, " + values[i] + " AS " + names[i] + " FROM (" + sql + " OFFSET 0) " + row
	}
	return "(SELECT " + body + " FROM (" + sql + " OFFSET 0) " + row + ")"
}

func (PostgreSQL) quotient(_, _ types.Type, scale int) string {
	return fmt.Sprintf("(div(CAST(@0 AS numeric) * %s, @1) * %s)", powerOfTen(scale), powerOfTen(-scale))
}

func (PostgreSQL) product(_, _ types.Type, _ int) string { return "@0 * @1" }

// percentile sorts each partition into an array, since PostgreSQL's own cannot run over a window.
func (PostgreSQL) percentile(value, fraction, partition string) string {
	over := " OVER (" + partition + " ORDER BY " + value + " NULLS LAST ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"
	const below, above = "(@0)[CAST(floor(@1) AS integer) + 1]", "(@0)[CAST(ceil(@1) AS integer) + 1]"
	return substitute("("+below+" + (@1 - floor(@1)) * ("+above+" - "+below+"))",
		"array_agg("+value+") FILTER (WHERE "+value+" IS NOT NULL)"+over, "("+fraction+" * (count("+value+")"+over+" - 1))")
}

// rowKey prefers a primary key, which still finds a row that another session changes meanwhile.
func (PostgreSQL) rowKey(o *catalog.Object) []string {
	if key := o.PrimaryKey(); key != nil {
		return lists.Map(key.Columns, func(name string) string { return QuoteName(o.Column(name).NativeName) })
	}
	return postgresRowAddress
}

// repeats first counts the distinct keys where those sort fast, which takes a fifth of the time of grouping them.
func (pg PostgreSQL) repeats(o *catalog.Object, rows string, keys []string, updates string) string {
	last := len(keys) - 1
	if native := pg.rowKeyTypes(o)[last]; native == "tid" || last == 0 && (native == "integer" || native == "bigint") {
		rows += " AND (SELECT count(*) > count(DISTINCT " + keys[last] + ")" + rows + ")"
	}
	return "SELECT 1" + rows + " GROUP BY " + commas(keys) + " HAVING count(*) > 1 AND bool_or(" + updates + ") LIMIT 1"
}

// tally reads what the server counts of this session, since to count the rows would scan them.
func (PostgreSQL) tally(table string, _ bool) string {
	return "SELECT CASE WHEN CAST(current_setting('track_counts') AS boolean) THEN pg_stat_get_xact_tuples_inserted(CAST(" + QuoteText(table) + " AS regclass)) END"
}

// Sequence writes the sequence that numbers a table, even one that is yet to be created.
func (pg PostgreSQL) Sequence(o *catalog.Object) string {
	c := o.IdentityColumn()
	if c.Sequence != "" {
		return "CAST(" + QuoteText(c.Sequence) + " AS regclass)"
	}
	column := cmp.Or(c.NativeName, pg.ColumnName(c.Name))
	return "(SELECT CAST(pg_get_serial_sequence(" + QuoteText(TableName(pg, o)) + ", " + QuoteText(column) + ") AS regclass))"
}

func (pg PostgreSQL) nextIdentity(_ *Emitter, x *bind.Expr) string {
	return "CAST(nextval(" + pg.Sequence(x.Table) + ") AS " + x.Type.Native() + ")"
}

func (PostgreSQL) generated(e *Emitter, d *bind.Definition, c *catalog.Column) string {
	switch least, greatest := c.Type.Range(); {
	case c.Computed:
		return " GENERATED ALWAYS AS (" + e.computed(d.Table, c, d.Values[c]) + ") STORED"
	case c.Identity != nil && c.Type.IsInteger():
		return fmt.Sprintf(" GENERATED BY DEFAULT AS IDENTITY (START %d INCREMENT %d MINVALUE %s MAXVALUE %s)", c.Identity.Seed, c.Identity.Step, least, greatest)
	}
	return ""
}

// decimalIdentity gives a new table's identity column a sequence of its own if it is a decimal, which PostgreSQL's own identities cannot be.
func (pg PostgreSQL) decimalIdentity(e *Emitter, o *catalog.Object) []string {
	c := o.IdentityColumn()
	if c == nil || c.Type.IsInteger() {
		return nil
	}
	greatest := strings.Repeat("9", min(c.Type.Precision, 18))
	block := fmt.Sprintf(`DECLARE t regclass := %s; c text := %s; s text := (SELECT format('%%s.identity_%%s', CAST(relnamespace AS regnamespace), oid) FROM pg_class WHERE oid = t);
BEGIN EXECUTE format('CREATE SEQUENCE %%s START %d INCREMENT %d MINVALUE -%s MAXVALUE %[5]s OWNED BY %%s.%%s', s, t, c);
EXECUTE format('ALTER TABLE %%s ALTER %%s SET DEFAULT nextval(%%L)', t, c, s); END`, QuoteText(e.table(o)), QuoteText(e.columnName(c)), c.Identity.Seed, c.Identity.Step, greatest)
	return []string{"DO " + QuoteText(block)}
}

// constraintName need not be unique beyond its table, where PostgreSQL rejects two that are cut alike.
func (pg PostgreSQL) constraintName(name string) string { return QuoteName(pg.CutName(name)) }

func (pg PostgreSQL) enforce(e *Emitter, d *bind.Definition, c *catalog.Constraint, validates bool) []string {
	names := func(table *catalog.Object, columns []string) string {
		return "(" + commas(lists.Map(columns, func(name string) string { return e.columnName(table.Column(name)) })) + ")"
	}
	add, unchecked := "ALTER TABLE "+e.table(d.Table)+" ADD CONSTRAINT "+pg.constraintName(c.Name), ""
	if !validates {
		unchecked = " NOT VALID"
	}
	switch c.Kind {
	case catalog.Check:
		return []string{add + " CHECK (" + e.expr(d.Conditions[c]) + ")" + unchecked}
	case catalog.ForeignKey:
		parent := d.Parents[c]
		return []string{add + " FOREIGN KEY " + names(d.Table, c.Columns) + " REFERENCES " + e.table(parent) + " " + names(parent, c.ParentColumns) +
			" ON DELETE " + cmp.Or(c.OnDelete, "NO ACTION") + " ON UPDATE " + cmp.Or(c.OnUpdate, "NO ACTION") + unchecked}
	case catalog.Index:
		return e.createIndex(d, c)
	}
	// A key needs an index of ours too, unless PostgreSQL compares its columns as SQL Server does.
	statements := []string{add + map[catalog.Kind]string{catalog.PrimaryKey: " PRIMARY KEY ", catalog.UniqueKey: " UNIQUE "}[c.Kind] + names(d.Table, c.Columns)}
	if slices.ContainsFunc(lists.Map(c.Columns, d.Table.Column), func(c *catalog.Column) bool { return hasKey(c.Type) || !c.NotNull || c.ForeignType != "" }) {
		return append(statements, e.createIndex(d, c)...)
	}
	return statements
}

func (pg PostgreSQL) alter(e *Emitter, a *bind.AlterTable) (statements []string) {
	do := func(clause string) { statements = append(statements, "ALTER TABLE "+e.table(a.Table)+" "+clause) }
	for _, step := range a.Steps {
		ifExists := map[bool]string{true: "IF EXISTS "}[step.IfExists]
		switch c := step.Constraint; step.Kind {
		case bind.AddConstraint, bind.EnableConstraint:
			statements = append(statements, pg.enforce(e, a.Definition, c, step.Validates)...)
		case bind.ValidateConstraint:
			do("VALIDATE CONSTRAINT " + pg.constraintName(c.Name))
		case bind.DropConstraint, bind.DisableConstraint:
			// PostgreSQL cannot pause a constraint, so the note keeps it meanwhile.
			if statements = append(statements, e.dropIndex(a.Table, c)...); c.Kind != catalog.Index {
				do("DROP CONSTRAINT IF EXISTS " + pg.constraintName(c.Name))
			}
		case bind.DropPortedKey:
			do("DROP CONSTRAINT " + ifExists + pg.constraintName(step.Name))
		case bind.DropPortedIndex:
			statements = append(statements, "DROP INDEX "+ifExists+pg.Schema(a.Table.NativeSchema)+"."+QuoteName(pg.CutName(step.Name)))
		case bind.EnablePortedTrigger, bind.DisablePortedTrigger:
			trigger := "USER"
			if step.Name != "" {
				trigger = pg.constraintName(step.Name)
			}
			do(map[bool]string{true: "ENABLE", false: "DISABLE"}[step.Kind == bind.EnablePortedTrigger] + " TRIGGER " + trigger)
		case bind.DropColumn:
			statements = slices.Concat(statements, e.alterColumns(a, step), e.dropFormulas(a.Table, step.Column))
		default:
			statements = append(statements, e.alterColumns(a, step)...)
		}
	}
	return statements
}
