// Package copydb copies definitions and rows from one database to another.
//
// It creates the tables bare, with the types, sequences, views and routines, then
// loads each table in one transaction, and last adds keys, checks and triggers.
package copydb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/db/connect"
	"github.com/dtsrun/dtsrun/internal/ddl"
	"github.com/dtsrun/dtsrun/internal/files"
	"github.com/dtsrun/dtsrun/internal/seed"
)

// Options say what to copy, and take the news. No function may be nil.
type Options struct {
	// Tables, and what packages have Needed, limit the copy unless both are nil. The source must have
	// each of Tables. Only with Needed are the tables that foreign keys refer to copied as well.
	Tables, Needed []db.Name
	// Overwrite replaces what the target has under the same names.
	Overwrite bool

	// Progress is told how many rows of a table are copied so far.
	Progress func(table string, rows int64, done bool)
	// Failed is told of each thing that could not be copied, and Notice of anything else worth knowing.
	Failed func(error)
	Notice func(text string)
}

type copier struct {
	Options
	source, target *connect.Target
	from, to       db.Conn
	// absent holds the keys of the tables that could not be copied.
	absent map[string]bool
}

// Copy copies a database. After an error it can be called again, and goes on where it stopped.
func Copy(ctx context.Context, source, target *connect.Target, options Options) (err error) {
	c := &copier{Options: options, source: source, target: target, absent: map[string]bool{}}
	if source.IsEmbedded { // which opening would create
		if _, err := os.Stat(source.File); err != nil {
			return err
		}
	}
	if source.Place() == target.Place() || source.IsEmbedded && target.IsEmbedded && files.RealPath(source.File) == files.RealPath(target.File) {
		return errSameDatabase
	}
	return inSession(ctx, source, func(from db.Conn) error {
		c.from = from
		chosen, err := c.choose(ctx)
		if err != nil {
			return err
		}
		return inSession(ctx, target, func(to db.Conn) error {
			c.to = to
			return c.copy(ctx, chosen)
		})
	})
}

func inSession(ctx context.Context, target *connect.Target, use func(db.Conn) error) error {
	return target.Use(ctx, connect.Options{Options: db.Options{Written: db.TSQL, Catalog: target.Catalog, Exact: true}}, use)
}

// sourceName names the source without its secrets, and alike from any folder.
func (c *copier) sourceName() string {
	source := *c.source
	if source.IsEmbedded {
		source.File, _ = filepath.Abs(source.File)
	}
	return source.String()
}

func (c *copier) choose(ctx context.Context) (*catalog, error) {
	source, err := readCatalog(ctx, c.from, anyTable)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", c.source, err)
	case source.isUnfinished():
		return nil, fmt.Errorf("%s is itself the target of a copy that has not finished", c.source)
	case c.Tables != nil || c.Needed != nil:
		err = source.narrow(c.source.Catalog, c.Options)
	}
	return source, err
}

func (c *copier) exec(ctx context.Context, statement string) error {
	_, err := c.to.Exec(ctx, db.Statement{Text: statement})
	return err
}

func (c *copier) copy(ctx context.Context, source *catalog) error {
	present, err := c.claim(ctx, source)
	if err != nil {
		return err
	}
	isPresent := func(d ddl.Definition) bool { return present[strings.ToLower(d.String())] }
	if err := c.create(ctx, slices.DeleteFunc(source.first(), isPresent)); err != nil {
		return err
	}
	for _, t := range source.tables {
		if err := c.copyRows(ctx, t, isPresent(t.Definition())); err != nil {
			return err
		}
	}
	if err := c.create(ctx, slices.DeleteFunc(source.last(), func(d ddl.Definition) bool { return isPresent(d) || c.absent[keyOf(d.Name)] })); err != nil {
		return err
	}
	return c.release(ctx)
}

// create runs definitions in the order that they need, and reports each that fails.
func (c *copier) create(ctx context.Context, definitions []ddl.Definition) error {
	bySubject := map[string]ddl.Definition{}
	for _, d := range definitions {
		bySubject[d.String()] = d
	}
	how := seed.Options{Database: c.source.Catalog, Failed: func(failure *seed.Failure) {
		d := bySubject[failure.Subject]
		// A bulk load can leave rows in the source that break a constraint.
		if refused, ok := errors.AsType[*db.Error](failure); ok && refused.Integrity && d.Unchecked != "" && c.exec(ctx, d.Unchecked) == nil {
			c.Notice(fmt.Sprintf("some rows break the %s, so it holds only for new ones", d))
			return
		}
		if d.Kind == "TABLE" {
			c.absent[keyOf(d.Name)] = true
		}
		c.Failed(failure)
	}}
	return seed.OfDefinitions(c.source.Catalog, definitions).Run(ctx, c.to, c.target, c.target.Catalog, how)
}

// copyRows returns an error only if the copy cannot go on.
func (c *copier) copyRows(ctx context.Context, t *table, existed bool) error {
	if c.absent[keyOf(t.Name)] {
		return nil
	}
	count, err := c.fill(ctx, t, existed)
	if err == nil {
		c.Progress(ddl.Plain(t.Name), count, true)
		if i := slices.IndexFunc(t.Columns, isRowVersion); i >= 0 && !c.target.TranslatesTSQL {
			c.Notice(fmt.Sprintf("the rowversion column %s of %s has new values", t.Columns[i].Name, ddl.Plain(t.Name)))
		}
		for _, column := range t.Columns {
			if column.Mask != "" && c.target.TranslatesTSQL {
				c.Notice(fmt.Sprintf("the mask on %s.%s is not enforced; WHOEVER CAN READ THE TABLE SEES ITS VALUES", ddl.Plain(t.Name), column.Name))
			}
		}
		return nil
	}
	_, changed := errors.AsType[changedError](err)
	refused, isRefused := errors.AsType[*db.Error](err)
	err = fmt.Errorf("table %s: %w", ddl.Plain(t.Name), err)
	if _, lost := c.from.Exec(ctx, db.Statement{Text: "SELECT 1"}); changed || lost != nil || isRefused && refused.OutOfRoom() {
		return err
	}
	// A table that is left empty could be taken for a copy.
	if c.exec(ctx, "DROP TABLE "+t.Name.Quoted(db.TSQL)) != nil {
		return err
	}
	c.absent[keyOf(t.Name)] = true
	c.Failed(err)
	return nil
}
