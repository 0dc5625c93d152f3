package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// procedure is T-SQL that is timed, with what comes before it and what shows its result.
type procedure struct {
	name string
	// embeddedLimit and postgresLimit are CPU time, of client and server together.
	embeddedLimit, postgresLimit string
	rows                         int
	// write returns the untimed setup, the timed script, a query of one row and the values of that row.
	write func(rows int) (setup, script, check, want string)
}

var procedures = []procedure{
	{"20,000 one-row INSERTs", "2 s", "2 s", 20_000, scriptedRows("", false)},
	{"20,000 one-row INSERTs, GO after each", "2 s", "2 s", 20_000, scriptedRows("GO\r\n", false)},
	{"20,000 one-row INSERTs under IDENTITY_INSERT", "2 s", "2 s", 20_000, scriptedRows("GO\r\n", true)},
	{"WHILE loop that inserts 10,000 dates", "3 s", "2 s", 10_000, dateDimension},
	{"Cursor with 10,000 UPDATEs", "4 s", "2 s", 10_000, cursorOfUpdates},
	{"400 tables with foreign keys", "", "", 400, manyTables},
	{"A million texts cast to dates", "", "", 1_000_000, textsToDates},
}

func tsqlJobs() (jobs []job) {
	for _, name := range []string{"embedded", "PostgreSQL"} {
		on := func(prepare func(*bench, sqlTarget) (*contest, error)) func(*bench) (*contest, error) {
			return func(b *bench) (*contest, error) {
				target, err := b.sqlTarget(name == "embedded")
				if err != nil {
					return nil, err
				}
				c, err := prepare(b, target)
				c.server = target.server
				return c, err
			}
		}
		for _, p := range procedures {
			limit := p.embeddedLimit
			if name != "embedded" {
				limit = p.postgresLimit
			}
			jobs = append(jobs, job{name: p.name + ", " + name, limit: limit, prepare: on(p.contest)})
		}
		target := map[string]float64{"embedded": 0.77, "PostgreSQL": 0.67}[name]
		jobs = append(jobs, job{name: "Foreach with an INSERT, 5,000 rounds, " + name, limit: "5 s", prepare: on(insertInLoop)})
		for _, s := range textKeyed {
			jobs = append(jobs, job{name: s.name + ", " + name, peerName: "its own SQL", target: target, prepare: on(s.contest)})
		}
	}
	return jobs
}

// sqlTarget is a database that takes T-SQL, and in which the benchmark may replace the schema bench.
type sqlTarget struct {
	*bench
	address string
	server  postgres // empty for the embedded database
}

func (b *bench) sqlTarget(isEmbedded bool) (sqlTarget, error) {
	if isEmbedded {
		return sqlTarget{bench: b, address: "duckdb:" + embedded}, nil
	}
	server, err := findPostgres()
	return sqlTarget{b, string(server), server}, err
}

// recreate leaves nothing in the schema but what some T-SQL creates.
func (t sqlTarget) recreate(setup string) error {
	setup = "CREATE SCHEMA bench\nGO\n" + setup
	if t.server == "" {
		return t.seedEmbedded(setup)
	}
	_, err := execute(t.server.psql("DROP SCHEMA IF EXISTS bench CASCADE")...)
	if err == nil {
		_, err = execute(t.dtsrun, "sql", t.address, setup)
	}
	return err
}

// contest times a command after a setup. Its result is the one row of a query.
func (t sqlTarget) contest(command []string, setup, check, want string) *contest {
	return &contest{
		ours: command, want: want, reset: func() error { return t.recreate(setup) },
		result: func(bool) (string, error) {
			printed, err := execute(t.dtsrun, "sql", t.address, check)
			return strings.Join(strings.Fields(strings.ReplaceAll(printed[strings.LastIndex(printed, "\n")+1:], ",", " ")), " "), err
		},
	}
}

func (p procedure) contest(b *bench, t sqlTarget) (*contest, error) {
	setup, script, check, want := p.write(b.rows(p.rows))
	file := strings.ReplaceAll(p.name, " ", "_") + ".sql"
	return t.contest([]string{b.dtsrun, "sql", t.address, "--file", file}, setup, check, want), os.WriteFile(file, []byte(script), 0o644)
}

// usedCPU returns the CPU time of the server's sessions that have ended. It takes a superuser, on Linux.
func (p postgres) usedCPU() (time.Duration, error) {
	if p == "" {
		return 0, nil
	}
	// A session ends a moment after its client. Its time then goes to fields 16 and 17 of its parent, in hundredths of a second.
	printed, err := execute(p.psql(`SELECT split_part(stat, ' ', 16)::bigint + split_part(stat, ' ', 17)::bigint
		FROM (SELECT pg_sleep(0.2)) pause, pg_read_file('/proc/' || split_part(pg_read_file('/proc/self/stat' || pause.pg_sleep), ' ', 4) || '/stat') stat`)...)
	hundredths, notNumber := strconv.Atoi(printed)
	if errors.Join(err, notNumber) != nil {
		return 0, skip("the server's CPU time cannot be read, which takes a superuser on Linux")
	}
	return time.Duration(hundredths) * 10 * time.Millisecond, nil
}

func insertInLoop(b *bench, t sqlTarget) (*contest, error) {
	rounds := b.rows(5000)
	command, err := b.pack("package Loop\n" + warehouse + `  variable User::Rows object
  variable User::N i4 0
  sql List DB 'SELECT n FROM bench.numbers' ResultType=ResultSetType_Rowset
    result 0 User::Rows
  foreach Each
    enumerator Microsoft.ForEachADOEnumerator
      <FEEADO EnumType="EnumerateRowsInFirstTable" VarName="User::Rows"/>
    map User::N
    sql Insert DB 'INSERT INTO bench.audit (n, note) VALUES (?, ''loaded'')'
      bind 0 User::N
  then List Each`)
	setup := numbers(rounds) + "CREATE TABLE bench.audit (id int IDENTITY PRIMARY KEY, n int, note nvarchar(50), at datetime DEFAULT GETDATE())"
	return t.contest(append(command, "--connection", "DB="+t.address), setup,
		"SELECT MAX(id) AS last, COUNT(DISTINCT n) AS n FROM bench.audit", fmt.Sprint(rounds, rounds)), err
}
