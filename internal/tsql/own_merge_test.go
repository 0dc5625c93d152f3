package tsql_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dtsrun/dtsrun/internal/db"
)

const mergeTables = `DROP TABLE IF EXISTS t, logged, sink
	CREATE TABLE logged (id int IDENTITY, note int) CREATE TABLE sink (one int)
	CREATE TABLE t (k int PRIMARY KEY, name varchar(14), amount decimal(38,10), label nvarchar(12), stamp datetime2(3), fixed int NOT NULL DEFAULT 7)
	CREATE INDEX by_label ON t (label)
	INSERT t (k, name, amount) SELECT id + id / 4 % 2 * 1000, s, d FROM sample WHERE id % 3 > 0
	`

// mergeClauses returns some of the clauses that a MERGE can have.
func mergeClauses(g *generator) (clauses string) {
	draw := func(kind string) string { return strings.ReplaceAll(g.draw(kind, g.IntN(2)), "$", "x.") }
	for clauses == "" {
		for _, clause := range []string{
			fmt.Sprintf("MATCHED AND %s THEN DELETE", draw("condition")),
			fmt.Sprintf("MATCHED AND (%s OR t.amount > x.wide) THEN UPDATE SET amount = %s, label = %s", draw("condition"), draw("int"), draw("text")),
			fmt.Sprintf("NOT MATCHED AND NOT (%s) THEN INSERT (k, name, label, stamp) VALUES (x.id + %s, x.s, %s, %s)",
				draw("condition"), g.pick([]string{"0", "0", "1000"}), draw("text"), draw("date")),
			"NOT MATCHED BY SOURCE" + g.pick([]string{" THEN DELETE", " AND t.amount > 0 THEN DELETE", " AND t.k % 2 = 0 THEN UPDATE SET fixed = 100 / (t.k % 2 - 1)"}),
		} {
			if g.IntN(5) < 3 {
				clauses += " WHEN " + clause
			}
		}
	}
	return clauses
}

// A MERGE with OUTPUT is staged, and without it these are tried as the database's own.
func TestOwnMergesGiveWhatStagedOnesDo(t *testing.T) {
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	c, rounds, successes := newComparison(t, g), *trials/10, 0
	for range rounds {
		merge := fmt.Sprintf("%s MERGE t USING %s x ON %s %s",
			g.pick([]string{"", "INSERT logged VALUES (1)", "BEGIN TRAN INSERT logged VALUES (1)"}),
			g.pick([]string{"sample", "(SELECT * FROM sample WHERE flag = 1)", "(SELECT a.* FROM sample a JOIN t ON t.k = a.id + 1)"}),
			g.pick([]string{"t.k = x.id", "t.k = x.id", "t.k = x.id AND x.s = t.name", "t.name = x.s"}), mergeClauses(g))
		const show = "; SELECT @@ROWCOUNT, SCOPE_IDENTITY() IF @@TRANCOUNT > 0 COMMIT SELECT * FROM t ORDER BY k SELECT * FROM logged"
		for _, conn := range []db.Conn{c.duckdb, c.postgres} {
			answer := func(output string) string {
				defer c.answer(conn, "IF @@TRANCOUNT > 0 ROLLBACK SELECT 1")
				return c.answer(conn, mergeTables+merge+output+show)
			}
			// Of several errors, either may come first.
			if own, staged := answer(""), answer(" OUTPUT 1 INTO sink"); own != staged && (!strings.HasPrefix(own, "error ") || !isFailure(staged)) {
				t.Errorf("%s\ngives\n%s\nand staged\n%s", merge, own, staged)
			} else if !isFailure(own) {
				successes++
			}
		}
	}
	if t.Logf("%d of %d statements succeed", successes, 2*rounds); successes < rounds/2 {
		t.Error("too few statements succeed for the test to say much")
	}
}

func TestAMergeThatOnlyTheDatabaseRefusesSucceeds(t *testing.T) {
	onBoth(t, func(t *testing.T, d *target) {
		conn := d.session(t)
		exec(t, conn, "CREATE TABLE t (k int PRIMARY KEY, v int) INSERT t VALUES (1, 1), (2, 2), (3, 3)")
		expect(t, conn, `BEGIN TRAN INSERT t VALUES (4, 4)
			MERGE t USING (VALUES (1), (1)) s (k) ON s.k = t.k WHEN MATCHED THEN DELETE;
			MERGE t USING (VALUES (2, 9), (2, 2)) s (k, v) ON s.v = t.v WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.v) WHEN MATCHED THEN DELETE;
			MERGE t USING (VALUES (3, 1), (5, 0)) s (k, v) ON s.k = t.k WHEN MATCHED THEN UPDATE SET v = 30 / s.v WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.v);
			COMMIT SELECT STRING_AGG(CONCAT(k, ':', v), ' ') WITHIN GROUP (ORDER BY k) FROM t`, "'2:9 3:30 4:4 5:0'")
	})
}

func TestAnUpsertIsWholeOrNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, d *target) {
		conn := d.session(t)
		exec(t, conn, "CREATE TABLE t (k int PRIMARY KEY, v int NOT NULL) CREATE TABLE logged (id int IDENTITY, v int) INSERT t VALUES (1, 1)")
		merge := func(rows string) string {
			return "MERGE t USING (VALUES " + rows + ") s (k, v) ON s.k = t.k WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.v);"
		}
		expect(t, conn, merge("(2, 2), (1, 5), (1, 6)"), "error 8672")
		expect(t, conn, merge("(1, 5), (2, 2), (2, 3)"), "error 2627")
		expect(t, conn, "BEGIN TRAN "+merge("(3, 3), (1, 2)")+" BEGIN TRY "+merge("(1, 5), (2, NULL)")+" END TRY BEGIN CATCH END CATCH COMMIT SELECT SUM(v) FROM t", "5")
		expect(t, conn, "INSERT logged VALUES (0) "+merge("(1, 1)")+" SELECT SCOPE_IDENTITY()", "1")
		expect(t, conn, "INSERT logged VALUES (0) "+merge("(4, 1)")+" SELECT SCOPE_IDENTITY()", "NULL")
	})
}
