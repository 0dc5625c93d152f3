package copydb

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/ddl"
	"github.com/dtsrun/dtsrun/internal/lazy"
)

// catalog is what a database holds, as the system views of T-SQL show it on every kind of database.
type catalog struct {
	tables []*table
	// objects are all that is neither a table nor a part of one, and triggers.
	objects []ddl.Definition
	// triggers are by the name of their table or view, each followed by what disables or orders it.
	triggers map[db.Name][]ddl.Definition
}

type table struct {
	ddl.Table
	// lacks holds what the table has and its copy will not.
	lacks []ddl.Definition
	// isIdentityUsed says that it has had a row since it was made or truncated.
	isIdentityUsed bool
}

type catalogReader struct {
	views
	catalog
	schemas map[int]string
	names   map[int]db.Name
	types   map[int]row
	// byID holds tables and table types, and columns their columns by the ids of both.
	byID    map[int]*table
	columns map[[2]int]*ddl.Column
	// orders holds, by the id of a trigger, the events for which it is the first or the last.
	orders map[int][]row
}

// defaultCollation matches those that compare as a database does when none is named.
var defaultCollation = lazy.Regexp(`(?i)^(SQL_Latin1_General_CP1|Latin1_General(_100)?|bbf_unicode_cp1)_CI_AS$`)

func anyTable(*table) bool { return true }

// readCatalog gives tables only their names unless one of them matters, since the rest takes milliseconds for each.
func readCatalog(ctx context.Context, conn db.Conn, matters func(*table) bool) (*catalog, error) {
	r := &catalogReader{views: views{ctx: ctx, conn: conn}, catalog: catalog{triggers: map[db.Name][]ddl.Definition{}}, orders: map[int][]row{},
		schemas: map[int]string{}, names: map[int]db.Name{}, types: map[int]row{}, byID: map[int]*table{}, columns: map[[2]int]*ddl.Column{}}
	for _, schema := range r.read("schema_id name", "sys.schemas") {
		r.schemas[schema.number("schema_id")] = schema.text("name")
	}
	objects := map[string][]row{}
	for _, o := range r.read("object_id schema_id name type parent_object_id", "sys.objects WHERE is_ms_shipped = 0 ORDER BY name, schema_id") {
		id, kind := o.number("object_id"), strings.TrimSpace(o.text("type"))
		r.names[id], objects[kind] = r.nameOf(o), append(objects[kind], o)
		if kind == "U" {
			r.byID[id] = &table{Table: ddl.Table{Name: r.names[id]}}
			r.tables = append(r.tables, r.byID[id])
		}
	}
	tableTypes := r.readTypes()
	if len(tableTypes) > 0 || slices.ContainsFunc(r.tables, matters) {
		r.readColumns()
		r.readIndexes()
		r.readRules()
	}
	for _, tableType := range tableTypes {
		r.objects = append(r.objects, tableType.TypeDefinition())
	}
	r.readObjects(objects)
	r.addSchemas()
	return &r.catalog, r.err
}

func (r *catalogReader) nameOf(o row) db.Name {
	return db.Name{Schema: r.schemas[o.number("schema_id")], Object: o.text("name")}
}

// readTypes adds the alias types, and returns the table types, which have no columns yet.
func (r *catalogReader) readTypes() (tableTypes []*table) {
	types := r.read("user_type_id system_type_id schema_id name is_user_defined is_table_type max_length precision scale is_nullable", "sys.types ORDER BY name")
	for _, t := range types {
		r.types[t.number("user_type_id")] = t
	}
	for _, t := range types {
		if t.is("is_user_defined") && !t.is("is_table_type") {
			r.objects = append(r.objects, ddl.Alias(r.nameOf(t), r.typeOf(t.number("system_type_id"), t), !t.is("is_nullable")))
		}
	}
	if slices.ContainsFunc(types, func(t row) bool { return t.is("is_table_type") }) {
		for _, t := range r.read("schema_id name type_table_object_id", "sys.table_types ORDER BY name") {
			tableTypes = append(tableTypes, &table{Table: ddl.Table{Name: r.nameOf(t)}})
			r.byID[t.number("type_table_object_id")] = tableTypes[len(tableTypes)-1]
		}
	}
	return tableTypes
}

// typeOf writes a type with the sizes of a row that has max_length, precision and scale.
func (r *catalogReader) typeOf(id int, sizes row) string {
	t, length := r.types[id], sizes.number("max_length")
	if t.is("is_user_defined") {
		return r.nameOf(t).Quoted(db.TSQL)
	}
	if name := t.text("name"); length > 0 && (name == "nchar" || name == "nvarchar") {
		length /= 2
	}
	return ddl.Type(t.text("name"), length, sizes.number("precision"), sizes.number("scale"))
}

func (r *catalogReader) readColumns() {
	const ofTables = " WHERE object_id IN (SELECT object_id FROM sys.objects WHERE type IN ('U', 'TT'))"
	for _, c := range r.read("object_id column_id name user_type_id max_length precision scale collation_name is_nullable", "sys.columns"+ofTables+" ORDER BY column_id") {
		if t := r.byID[c.number("object_id")]; t != nil {
			column := &ddl.Column{Name: c.text("name"), Type: r.typeOf(c.number("user_type_id"), c), NotNull: !c.is("is_nullable")}
			if !defaultCollation().MatchString(c.text("collation_name")) && !r.types[c.number("user_type_id")].is("is_user_defined") {
				column.Collation = c.text("collation_name")
			}
			t.Columns, r.columns[[2]int{c.number("object_id"), c.number("column_id")}] = append(t.Columns, column), column
		}
	}
	// each calls add for the rows that describe a column of a table.
	each := func(rows []row, prefix string, add func(*table, *ddl.Column, row)) {
		for _, c := range rows {
			if column := r.columns[[2]int{c.number(prefix + "object_id"), c.number(prefix + "column_id")}]; column != nil {
				add(r.byID[c.number(prefix+"object_id")], column, c)
			}
		}
	}
	each(r.read("object_id column_id seed_value~ increment_value~ last_value~", "sys.identity_columns"), "", func(t *table, c *ddl.Column, o row) {
		c.Seed, c.Increment = o.text("seed_value"), o.text("increment_value")
		t.isIdentityUsed = o.text("last_value") != ""
	})
	each(r.read("object_id column_id definition is_persisted", "sys.computed_columns"), "", func(t *table, c *ddl.Column, o row) {
		if c.Computed, c.Persisted = o.text("definition"), o.is("is_persisted"); c.Computed == "" {
			t.lack("FORMULA", c.Name, errNoText)
		}
	})
	each(r.read("parent_object_id parent_column_id name definition", "sys.default_constraints"), "parent_", func(t *table, c *ddl.Column, o row) {
		if c.Default, c.DefaultName = o.text("definition"), o.text("name"); c.Default == "" {
			t.lack("DEFAULT", c.Name, errNoText)
		}
	})
	each(r.readIfKnown("object_id column_id generated_always_type is_hidden", "sys.columns"+ofTables), "", func(_ *table, c *ddl.Column, o row) {
		c.InPeriod, c.Hidden = o.number("generated_always_type"), o.is("is_hidden")
	})
	each(r.readIfKnown("object_id column_id masking_function", "sys.masked_columns"), "", func(_ *table, c *ddl.Column, o row) {
		c.Mask = o.text("masking_function")
	})
	for _, o := range r.readIfKnown("object_id history_table_id", "sys.tables WHERE temporal_type = 2") {
		if t := r.byID[o.number("object_id")]; t != nil {
			t.History = r.names[o.number("history_table_id")]
		}
	}
}

var errNoText = errors.New("the source shows no T-SQL for it: it is native or encrypted, or the login lacks VIEW DEFINITION")

func (t *table) lack(kind, part string, err error) {
	t.lacks = append(t.lacks, ddl.Definition{Kind: kind, Name: t.Name, Part: part, Err: err})
}

func (r *catalogReader) columnName(object, column int) string {
	return cmp.Or(r.columns[[2]int{object, column}], &ddl.Column{}).Name
}

func (r *catalogReader) readIndexes() {
	const clustered, nonclustered, hash = 1, 2, 7
	keys := map[[2]int][]ddl.Key{}
	for _, k := range r.read("object_id index_id column_id is_descending_key", "sys.index_columns WHERE key_ordinal > 0 AND is_included_column = 0 ORDER BY key_ordinal") {
		index := [2]int{k.number("object_id"), k.number("index_id")}
		keys[index] = append(keys[index], ddl.Key{Column: r.columnName(index[0], k.number("column_id")), Descending: k.is("is_descending_key")})
	}
	for _, x := range r.read("object_id index_id name type is_unique is_primary_key is_unique_constraint filter_definition ignore_dup_key", "sys.indexes WHERE is_disabled = 0 ORDER BY index_id") {
		t := r.byID[x.number("object_id")]
		if t == nil || !slices.Contains([]int{clustered, nonclustered, hash}, x.number("type")) {
			continue // the other kinds say only how rows are stored
		}
		index := ddl.Index{Name: x.text("name"), Unique: x.is("is_unique"), Clustered: x.number("type") == clustered,
			IgnoresDuplicates: x.is("ignore_dup_key"), Filter: x.text("filter_definition"), Keys: keys[[2]int{x.number("object_id"), x.number("index_id")}]}
		if x.is("is_primary_key") {
			index.Constraint = "PRIMARY KEY"
		} else if x.is("is_unique_constraint") {
			index.Constraint = "UNIQUE"
		}
		t.Indexes = append(t.Indexes, index)
	}
}

func (r *catalogReader) readRules() {
	for _, c := range r.read("parent_object_id name definition is_disabled", "sys.check_constraints ORDER BY name") {
		if t := r.byID[c.number("parent_object_id")]; t != nil && c.text("definition") == "" {
			t.lack("CHECK", c.text("name"), errNoText)
		} else if t != nil {
			t.Checks = append(t.Checks, ddl.Check{Name: c.text("name"), Condition: c.text("definition"), Disabled: c.is("is_disabled")})
		}
	}
	pairs := map[int][]row{}
	for _, pair := range r.read("constraint_object_id parent_column_id referenced_column_id", "sys.foreign_key_columns ORDER BY constraint_column_id") {
		pairs[pair.number("constraint_object_id")] = append(pairs[pair.number("constraint_object_id")], pair)
	}
	for _, k := range r.read("object_id name parent_object_id referenced_object_id is_disabled delete_referential_action_desc update_referential_action_desc", "sys.foreign_keys ORDER BY name") {
		child, parent := k.number("parent_object_id"), k.number("referenced_object_id")
		key := ddl.ForeignKey{Name: k.text("name"), Parent: r.names[parent], Disabled: k.is("is_disabled"),
			OnDelete: strings.ReplaceAll(k.text("delete_referential_action_desc"), "_", " "),
			OnUpdate: strings.ReplaceAll(k.text("update_referential_action_desc"), "_", " ")}
		for _, pair := range pairs[k.number("object_id")] {
			key.Columns = append(key.Columns, r.columnName(child, pair.number("parent_column_id")))
			key.ParentColumns = append(key.ParentColumns, r.columnName(parent, pair.number("referenced_column_id")))
		}
		if t := r.byID[child]; t != nil {
			t.ForeignKeys = append(t.ForeignKeys, key)
		}
	}
}
