package main

import (
	"cmp"
	"fmt"
	"strings"
)

// keyedStatement joins two tables of a million rows, which have nine text keys of ten in common.
type keyedStatement struct {
	name string
	// sql is both T-SQL and the databases' own SQL, where it minds case and trailing spaces.
	sql string
	// forDuckDB and forPostgres replace it for a peer that needs other words.
	forDuckDB, forPostgres string
	// firstColumn, if any, is one more of the target.
	firstColumn string
}

const (
	mergeStart = "MERGE INTO bench.target t USING bench.source s ON s.code = t.code "
	upsert     = "WHEN MATCHED THEN UPDATE SET amount = s.amount WHEN NOT MATCHED THEN INSERT (code, amount) VALUES (s.code, s.amount)"
)

var textKeyed = []keyedStatement{
	{name: "Join on text keys", sql: "INSERT INTO bench.result SELECT t.code, t.amount + s.amount FROM bench.target t JOIN bench.source s ON s.code = t.code"},
	{name: "MERGE on text keys", sql: mergeStart + upsert + ";"},
	{name: "MERGE that also deletes", sql: mergeStart + "WHEN MATCHED AND s.amount = 0 THEN DELETE " + upsert + ";"},
	{
		name: "MERGE with BY SOURCE", sql: mergeStart + upsert + " WHEN NOT MATCHED BY SOURCE THEN DELETE;",
		// PostgreSQL has that clause only from version 17.
		forPostgres: "DELETE FROM bench.target t WHERE NOT EXISTS (SELECT 1 FROM bench.source s WHERE s.code = t.code); " + mergeStart + upsert,
	},
	{
		name: "MERGE that gives identities", sql: mergeStart + upsert + ";", firstColumn: "id int IDENTITY PRIMARY KEY, ",
		forDuckDB: "CREATE TEMP SEQUENCE ids START 100000000; " + mergeStart + strings.NewReplacer("(code", "(id, code", "(s.code", "(nextval('ids'), s.code").Replace(upsert),
	},
}

func (s keyedStatement) contest(b *bench, t sqlTarget) (*contest, error) {
	const columns = "code nvarchar(20) NOT NULL, amount int"
	rows := b.rows(1_000_000)
	setup := numbers(rows) + fmt.Sprintf(`CREATE TABLE bench.target (%s%s) CREATE TABLE bench.source (%[2]s) CREATE TABLE bench.result (%[2]s)
		INSERT bench.target (code, amount) SELECT CONCAT('Customer-', n), 1 FROM bench.numbers
		INSERT bench.source SELECT CONCAT('Customer-', n + %d), n %% 7 FROM bench.numbers`, s.firstColumn, columns, rows/10)
	c := t.contest([]string{b.dtsrun, "sql", t.address, s.sql}, setup,
		"SELECT COUNT(*) AS n, SUM(amount) AS total FROM (SELECT amount FROM bench.target UNION ALL SELECT amount FROM bench.result) u", "")
	if c.peer = b.duckDB(embedded, "USE bench.bench; "+strings.ReplaceAll(cmp.Or(s.forDuckDB, s.sql), "bench.", "")); t.server != "" {
		c.peer = t.server.psql(cmp.Or(s.forPostgres, s.sql))
	}
	return c, nil
}
