package excel

import (
	"cmp"
	"errors"
	"maps"
	"strings"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/db/connect"
	"github.com/dtsrun/dtsrun/internal/property"
	"github.com/dtsrun/dtsrun/model"
)

const dialect db.Dialect = "excel"

func init() {
	connect.Register(connect.Driver{
		Dialect:      dialect,
		Syntax:       db.Syntax{Brackets: true, Backticks: true, NestedComments: true},
		Capabilities: connect.Capabilities{IsWorkbook: true},
		Providers:    []string{"excel driver"},
		Claims:       func(c connect.ConnectionString) bool { return c.Provider == "" && c.Kind == model.ExcelConnection },
		Parse:        parseTarget,
		Open:         func(t *connect.Target, options connect.Options) (db.Database, error) { return open(t, options), nil },
		CheckBatch:   checkBatch,
		CheckLoad:    checkLoad,
	})
}

func parseTarget(c connect.ConnectionString) (*connect.Target, error) {
	all, properties := c.Settings, c.Properties
	extended, err := connect.ParseSettings(all["extendedproperties"], false)
	if err != nil {
		return nil, err
	}
	maps.Copy(all, extended)
	target := &connect.Target{File: cmp.Or(property.ExcelFilePath.Of(properties), property.ServerName.Of(properties), all.Get("datasource", "dbq"))}
	if target.File == "" {
		return nil, errors.New("the connection string names no workbook")
	}
	for part := range strings.SplitSeq(all["extendedproperties"], ";") {
		if connect.Mentions(part, "excel") {
			target.Workbook.Format = strings.TrimSpace(part)
		}
	}
	target.Workbook.HasHeader = all["hdr"] == "" || all.IsOn("hdr")
	if property.FirstRowHasColumnName.IsSet(properties) {
		target.Workbook.HasHeader = property.FirstRowHasColumnName.Of(properties)
	}
	target.Workbook.MixedAsText = all["imex"] == "1"
	return target, nil
}

// open returns the workbook of a target. It does not touch the file.
func open(t *connect.Target, options connect.Options) *Workbook {
	return &Workbook{
		Files: options.Files, Path: t.File, Switches: options.Switches, Memory: options.Memory,
		Format: t.Workbook.Format, HasHeader: t.Workbook.HasHeader, MixedAsText: t.Workbook.MixedAsText,
	}
}

func checkBatch(t *connect.Target, batch, _ string) []connect.Unsupported {
	parsed, err := parse(batch)
	if err == nil && parsed.verb != selectVerb {
		return checkLoad(t)
	}
	return unsupported(err, false)
}

func checkLoad(t *connect.Target) []connect.Unsupported {
	return unsupported(open(t, connect.Options{}).checkWrite(), true)
}

func unsupported(err error, readOnly bool) []connect.Unsupported {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return []connect.Unsupported{{Subject: refused.subject, Message: refused.message, ReadOnly: readOnly}}
	}
	return nil
}
