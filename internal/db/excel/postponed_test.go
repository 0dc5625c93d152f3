package excel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/files"
	"github.com/dtsrun/dtsrun/model/dt"
)

func withTables(t *testing.T, name string) *Workbook {
	t.Helper()
	w := &Workbook{Files: &files.FS{}, Path: filepath.Join(t.TempDir(), name), HasHeader: true}
	for _, table := range []string{"a", "b"} {
		_, err := w.Exec(t.Context(), db.Statement{Text: "CREATE TABLE " + table + " (name text, amount double)"})
		must(t, err)
	}
	return w
}

// appendAmounts loads a row for each amount. 0 stands for a row that leaves no cell.
func appendAmounts(ctx context.Context, w *Workbook, table string, amounts ...float64) error {
	rows := dt.NewTable([]dt.Column{{Name: "name", Type: dt.String}, {Name: "amount", Type: dt.Type{Kind: dt.R8}}})
	for _, amount := range amounts {
		rows.Vectors[0].Append(dt.Value{Text: strings.TrimPrefix(fmt.Sprint(amount, " "), "0")})
		rows.Vectors[1].Append(dt.Value{Float: amount, Null: amount == 0})
	}
	loader, err := w.Load(ctx, db.Load{Table: table, Columns: []db.Column{{Column: rows.Columns[0]}, {Column: rows.Columns[1]}}})
	if err != nil {
		return err
	}
	return errors.Join(loader.Write(ctx, rows.Vectors, dt.AllRows(len(amounts))), loader.Commit(ctx), loader.Close())
}

func contents(ctx context.Context, w *Workbook, table string) string {
	rows, err := db.QueryTable(ctx, w, db.Statement{Text: table, IsTable: true})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%q", rows.Vectors[0].Strings)
}

// randomLoop returns all that its steps were told, and how many of its loads left the file as it was.
func randomLoop(ctx context.Context, t *testing.T, w *Workbook) (told []string, waited int) {
	t.Helper()
	random := rand.New(rand.NewPCG(3, 4))
	for step := range 150 {
		table := []string{"a", "a", "a", "a", "a", "b$", "b$", "b$", "b$", "a$"}[random.IntN(10)]
		var answer string
		switch random.IntN(30) {
		case 0:
			answer = contents(ctx, w, table)
		case 1:
			answer = fmt.Sprint(w.Exec(ctx, db.Statement{Text: "UPDATE [" + table + "] SET name = 'x' WHERE amount > 100"}))
		case 2, 3, 4:
			answer = fmt.Sprint(w.Columns(ctx, table))
		default:
			amounts := []float64{float64(step + 1), 0, 1, 2}
			amounts[3] = slices.Concat(slices.Repeat([]float64{3}, 20), []float64{0, math.NaN()})[random.IntN(22)]
			before, _ := os.Stat(w.Path)
			err := appendAmounts(ctx, w, table, amounts...)
			if after, _ := os.Stat(w.Path); err == nil && after.ModTime().Equal(before.ModTime()) && os.SameFile(before, after) {
				waited++
			}
			answer = fmt.Sprint(err)
		}
		told = append(told, strings.ReplaceAll(answer, w.Path, ""))
	}
	must(t, db.SettleBacklog(ctx))
	return append(told, contents(t.Context(), w, "a"), contents(t.Context(), w, "a$"), contents(t.Context(), w, "b")), waited
}

func TestPostponedLoadsGiveWhatPromptOnesDo(t *testing.T) {
	for _, name := range []string{"a.xlsx", "a.xls"} {
		want, _ := randomLoop(t.Context(), t, withTables(t, name))
		got, waited := randomLoop(db.WithBacklog(t.Context(), &db.Backlog{}), t, withTables(t, name))
		for step := range want {
			if got[step] != want[step] {
				t.Fatalf("%s, step %d: got %s, want %s", name, step, got[step], want[step])
			}
		}
		if waited < 30 {
			t.Errorf("%s: only %d loads waited", name, waited)
		}
	}
}

func TestALoadThatOverfillsASheetFailsAtOnce(t *testing.T) {
	w, ctx := withTables(t, "a.xls"), db.WithBacklog(t.Context(), &db.Backlog{})
	rows := slices.Repeat([]float64{1}, 1<<14-1)
	for range 4 {
		must(t, appendAmounts(ctx, w, "a", rows...))
	}
	must(t, appendAmounts(ctx, w, "a", 1, 2, 3))
	if err := appendAmounts(ctx, w, "a", 4); err == nil || !strings.Contains(err.Error(), "is full") {
		t.Errorf("got %v", err)
	}
	must(t, db.SettleBacklog(ctx))
}

// withWaitingRows returns a loop in which the last 16 of 32 rows wait.
func withWaitingRows(t *testing.T) (context.Context, *Workbook) {
	t.Helper()
	w, ctx := withTables(t, "a.xlsx"), db.WithBacklog(t.Context(), &db.Backlog{})
	for range 4 {
		must(t, appendAmounts(ctx, w, "a", slices.Repeat([]float64{1}, sampleRows)...))
	}
	return ctx, w
}

func TestRowsDoNotWaitLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, w := withWaitingRows(t)
		for _, want := range []int{16, 32} {
			if got := strings.Count(contents(t.Context(), w, "a"), "1"); got != want {
				t.Errorf("the file has %d rows, and not %d", got, want)
			}
			time.Sleep(longestWait + time.Second)
		}
	})
}

func TestRowsThatCannotBeStoredLaterAreReported(t *testing.T) {
	ctx, w := withWaitingRows(t)
	must(t, os.Remove(w.Path))
	_, readErr := w.Tables(ctx)
	for _, err := range []error{readErr, appendAmounts(ctx, w, "a", 1), db.SettleBacklog(ctx)} {
		if err == nil || !strings.Contains(err.Error(), "lacks the last 16 rows") {
			t.Errorf("got %v", err)
		}
	}
}
