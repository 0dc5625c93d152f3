package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/xuri/excelize/v2"
)

// growthJobs save their work again and again. Run them at two scales to see that they grow in step with it.
var growthJobs = []job{
	{name: "Growth: 100,000 rows into a sheet with bold headings", limit: "100 MiB", prepare: func(b *bench) (*contest, error) {
		return b.intoWorkbook("target.xlsx", 1, b.rows(100_000), "")
	}},
	{name: "Growth: the same in a loop of 200 rounds", limit: "100 MiB", prepare: func(b *bench) (*contest, error) {
		return b.intoWorkbook("target.xlsx", b.rows(200), 500, "")
	}},
	{name: "Growth: the same in a loop that also writes a log", prepare: func(b *bench) (*contest, error) {
		return b.intoWorkbook("target.xlsx", b.rows(200), 500, alsoLogs)
	}},
	{name: "Growth: an .xls in a loop of 60 rounds", prepare: intoXLS("")},
	{name: "Growth: an .xls in a loop that also writes a log", prepare: intoXLS(alsoLogs)},
	{name: "Growth: 4,000 tasks with a checkpoint", limit: "2 s", prepare: manyCheckpoints},
}

// alsoLogs changes another file in each round, so that each must reach the workbook.
const alsoLogs = `
    flow Note
      read Source Sales
      write Log Log id
    then Work Note`

// intoWorkbook times a loop of one flow, and of any further tasks.
func (b *bench) intoWorkbook(target string, rounds, rows int, further string) (*contest, error) {
	t := utf8Sales(rows)
	command, err := b.pack("package Report\n  variable User::I i4\n"+t.connection()+"  connection Log FLATFILE ConnectionString=log.csv\n  connection Book EXCEL ConnectionString="+target+
		fmt.Sprintf("\n  for Loop InitExpression=@I=0 EvalExpression=@I<%d AssignExpression=@I=@I+1", rounds)+`
    flow Work
      read Source `+t.name+`
      component Target Microsoft.ExcelDestination AccessMode=0 OpenRowset=Sheet1$
        use Book
        input
`+each(t.fields, "          column NAME TYPE external=NAME")+strings.ReplaceAll(further, "Sales", t.name), t)
	return &contest{
		ours: command, want: fmt.Sprint(rounds*rows + 1),
		reset: func() error {
			file := excelize.NewFile()
			bold, err := file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
			return errors.Join(err, file.SetSheetRow("Sheet1", "A1", new(t.names())), file.SetCellStyle("Sheet1", "A1", "I1", bold), file.SaveAs(target))
		},
		// A process of its own reads it, since a child's peak memory starts at its parent's.
		result: func(bool) (string, error) { return execute(b.self, "excelize", target) },
	}, err
}

// intoXLS nearly fills a sheet at the scale 2. excelize cannot read the format, so dtsrun counts the rows itself.
func intoXLS(further string) func(*bench) (*contest, error) {
	const target = "target.xls"
	return func(b *bench) (*contest, error) {
		c, err := b.intoWorkbook(target, b.rows(60), 500, further)
		c.reset = func() error {
			err := os.RemoveAll(target)
			if err == nil {
				_, err = execute(b.dtsrun, "sql", target, "CREATE TABLE Sheet1 ("+strings.Join(utf8Sales(0).names(), " text, ")+" text)")
			}
			return err
		}
		c.result = func(bool) (string, error) {
			printed, err := execute(b.dtsrun, "sql", target, "SELECT id FROM [Sheet1$]")
			return fmt.Sprint(len(strings.Fields(printed))), err
		}
		return c, err
	}
}

func manyCheckpoints(b *bench) (*contest, error) {
	var outline strings.Builder
	outline.WriteString("package Steps SaveCheckpoints=True CheckpointUsage=1 CheckpointFileName=steps.chk\n  variable User::Done i4\n")
	for i := range b.rows(4000) {
		fmt.Fprintf(&outline, "  assign Step%d '@Done = %[1]d'\n", i)
	}
	command, err := b.pack(outline.String())
	return &contest{ours: command, reset: func() error { return os.RemoveAll("steps.chk") }}, err
}
