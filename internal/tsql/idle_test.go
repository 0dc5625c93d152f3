package tsql_test

import (
	"testing"

	"github.com/dtsrun/dtsrun/internal/db"
)

// A session may take over the native session and the plans of one that has ended.
func TestASessionHasNothingOfAnEarlierOne(t *testing.T) {
	onBoth(t, func(t *testing.T, d *target) {
		const look = "SELECT @@IDENTITY, @@DATEFIRST, @@TRANCOUNT, OBJECT_ID('tempdb..#t'), OBJECT_ID('tempdb..##t'), CURSOR_STATUS('global', 'c'), COUNT(*) FROM t WHERE n = 9"
		d.run(t, testCase{script: "CREATE TABLE t (id int IDENTITY, n int)"})
		for _, earlier := range []string{
			"INSERT t VALUES (1) SET DATEFIRST 3 DECLARE c CURSOR FOR SELECT 1", "SELECT 1 AS n INTO #t", "CREATE TABLE ##t (n int)", "BEGIN TRAN INSERT t VALUES (9)",
		} {
			d.run(t, testCase{script: earlier})
			if got, detail := d.run(t, testCase{script: look}); got != "NULL | 7 | 0 | NULL | NULL | -3 | 0" {
				t.Errorf("after %s: %s %s", earlier, got, detail)
			}
		}
		other := d.session(t)
		d.run(t, testCase{script: "SELECT * FROM t"})
		transcript(t.Context(), other, db.Statement{Text: "ALTER TABLE t DROP COLUMN id"}, false)
		if got, detail := d.run(t, testCase{script: "SELECT * FROM t"}); got != "1" {
			t.Errorf("after another session has altered the table: %s %s", got, detail)
		}
	})
}

// A session keeps its definitions and plans from batch to batch, until another program changes them.
func TestASessionSeesNativeDefinitionsChange(t *testing.T) {
	address := scratch(t, "DTSRUN_TEST_POSTGRES")
	native, conn := open(t, address, db.Options{}).session(t), open(t, address, asTSQL).session(t)
	const look = "DELETE t INSERT t (n) VALUES (1) SELECT * FROM t"
	for _, step := range [][2]string{
		{"CREATE TABLE t (n int, a int)", "1 | NULL"},
		{"ALTER TABLE t ALTER a SET DEFAULT 2", "1 | 2"},
		{"ALTER TABLE t ALTER a SET DEFAULT 3", "1 | 3"},
		{"ALTER TABLE t ALTER a TYPE numeric(3,1)", "1 | 3.0"},
		{"ALTER TABLE t DROP a", "1"},
		{`CREATE TABLE "T" ()`, "refused: the name t, which several tables have but for their case"},
		{`DROP TABLE "T"; CREATE SCHEMA other CREATE TABLE t (n int, b int DEFAULT 4)`, "1"},
		{"ALTER SCHEMA other RENAME TO dbo", "1 | 4"},
		{"DROP TABLE dbo.t", "1"},
	} {
		exec(t, native, step[0])
		for range 4 { // By the last round, all that the batch needs is kept.
			expect(t, conn, look, step[1])
		}
	}
}

func TestASessionHasNothingOfAPortedRoutineOrOfALostSession(t *testing.T) {
	address := scratch(t, "DTSRUN_TEST_POSTGRES")
	native, d := open(t, address, db.Options{}).session(t), open(t, address, asTSQL)
	exec(t, native, `CREATE FUNCTION remember() RETURNS text LANGUAGE sql AS
		$$ SELECT coalesce(current_setting('my.note', true), '') || set_config('my.note', 'x', false) $$`)
	for round := range 4 {
		if round == 2 {
			exec(t, native, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
		}
		if got, detail := d.run(t, testCase{script: "SELECT dbo.remember()"}); got != "'x'" {
			t.Errorf("round %d: %s %s", round, got, detail)
		}
	}
}

// It keeps them for any number of tables, while its batches go through them all.
func TestASessionSeesOneOfManyTablesChange(t *testing.T) {
	address := scratch(t, "DTSRUN_TEST_POSTGRES")
	native, conn := open(t, address, db.Options{}).session(t), open(t, address, asTSQL).session(t)
	for _, step := range [][2]string{
		{"DO $$ BEGIN FOR i IN 1..80 LOOP EXECUTE format('CREATE TABLE t%s (n int)', i); END LOOP; END $$", "80"},
		{"ALTER TABLE t9 ALTER n SET NOT NULL", "79"},
	} {
		exec(t, native, step[0])
		for range 4 {
			expect(t, conn, "SELECT COUNT(*) FROM sys.columns WHERE name = 'n' AND is_nullable = 1", step[1])
		}
	}
}
