package component

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/engine/internal/flow"
	"github.com/dtsrun/dtsrun/engine/internal/host"
	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/model"
	"github.com/dtsrun/dtsrun/model/dt"
)

var destinationCodes = writerCodes{
	conversion: flow.Codes{Invalid: -1071607689, Truncated: -1071607688, SignMismatch: -1071607687, Overflow: -1071607686},
	integrity:  -1071607683, noStatus: -1071607685,
}

// databaseDestination adds rows to a table.
type databaseDestination struct {
	*database
	loadStyle
	input *flow.Input
	// buffered says that each batch is one of SSIS's buffers, and ends a commit.
	buffered bool

	bindings *bindings
	load     db.Load
	// singly says that rows must really be inserted one at a time.
	singly bool
	loader db.Loader
	insert rowStatement
	// holds says that rows are kept back until they are committed.
	holds       bool
	uncommitted int
	stored      int64
}

func buildDatabaseDestination(n *flow.Node, style loadStyle) (_ *flow.Operator, err error) {
	d := &databaseDestination{loadStyle: style, input: n.Inputs[0]}
	d.buffered = style.redirectsCommits && d.input.Model.OnError != model.FailComponent
	if d.database, err = newDatabase(n); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(d.input.Columns, func(c flow.InputColumn) bool { return c.Use.External != nil }) {
		return nil, errors.New("no column is mapped")
	}
	return &flow.Operator{
		Check: d.check, Validate: d.validator(d.matchColumns), Open: d.open, Close: d.close,
		Consumers: []flow.Consumer{{Start: d.start, End: d.commit}},
		Buffered:  d.buffered, Effect: d.effect(), Stored: func() int64 { return d.stored },
	}, nil
}

func (d *databaseDestination) effect() *flow.Effect {
	table, _ := d.tableName(d.node) // without one it may do anything, and fails when it opens
	name, _ := db.ParseName(table)
	return &flow.Effect{Changes: true, Table: name.Object, Manager: d.connection.Model.Name}
}

func (d *databaseDestination) check(c *host.Check) {
	table, err := d.tableName(d.node)
	if problem := new(host.Problem); errors.As(err, &problem) && problem.Code == host.UnsupportedProperty {
		c.Fail(&d.node.Model.Object, err)
	}
	if strings.TrimSpace(table) != "" {
		c.Use(d.useOf(table))
	}
	noteForcedCodePage(c, d.node)
}

func (d *databaseDestination) useOf(table string) host.Use {
	use := host.Use{
		Kind: host.TableResource, Access: host.Writes, Name: table, Connection: d.connection, Object: &d.node.Model.Object,
		Columns: externalColumns(&d.input.Model.Port), KeepsIdentity: d.options.KeepIdentity,
	}
	for _, column := range d.input.Columns {
		if column.Use.External != nil {
			use.Filled = append(use.Filled, column.Use.External.Name)
		}
	}
	return use
}

// matchColumns finds the mapped columns in the table as it is now.
func (d *databaseDestination) matchColumns(ctx context.Context) (err error) {
	d.load, d.bindings = d.options, newBindings(d.node, destinationCodes)
	d.bindings.newConverter = d.newConverter
	d.bindings.rules.CutsSilently, d.bindings.rules.IntoDatabase = d.cutsText, !d.session.IsWorkbook
	if kind := d.node.Model.Kind; kind == model.ODBCDestination || kind == model.OracleDestination {
		d.bindings.dispositions = d.input.Model.Dispositions
	}
	if d.load.Table, err = d.tableName(d.node); err != nil {
		return err
	}
	columns, err := d.session.Columns(ctx, d.load.Table)
	if d.node.Task.Generates() && (err != nil || !d.session.IsWorkbook) && d.makeUpTable(ctx) == nil {
		columns, err = d.session.Columns(ctx, d.load.Table)
	}
	if err != nil {
		return err
	}
	for _, from := range d.input.Columns {
		if from.Use.External == nil {
			continue
		}
		index, err := findColumn(columns, from.Use.External.Name)
		if err == nil {
			err = d.mapColumn(from, d.asDesigned(from, columns[index]))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", d.load.Table, err)
		}
	}
	// A failed bulk attempt would use up identities and numbers of sequences that SSIS gives to later rows.
	numbered := slices.ContainsFunc(columns, func(c db.Column) bool { return c.Identity || c.HasSequence })
	hasTrigger := slices.ContainsFunc(columns, func(c db.Column) bool { return c.HasTrigger })
	cannotUndo := slices.ContainsFunc(columns, func(c db.Column) bool { return c.CannotUndo })
	d.singly = hasTrigger || (numbered || cannotUndo) && d.input.Model.OnError != model.FailComponent
	return nil
}

func (d *databaseDestination) makeUpTable(ctx context.Context) error {
	route, err := d.connection.Route()
	if err != nil {
		return err
	}
	return d.node.Task.Run.Databases.MakeTable(ctx, route, d.session, d.useOf(d.load.Table))
}

func (d *databaseDestination) mapColumn(from flow.InputColumn, to db.Column) error {
	if to.Identity && !d.load.KeepIdentity {
		switch {
		case d.session.Dialect != db.TSQL: // other databases take a value if they are given one
			d.load.KeepIdentity = true
		case d.node.Model.Kind == model.ADONETDestination && !d.rowByRow: // SqlBulkCopy drops it
			return nil
		case !d.rowByRow:
			return fmt.Errorf("the identity column %q is mapped, but Keep identity is off", to.Name)
		}
	}
	if to.Computed {
		return fmt.Errorf("the column %q is mapped, but is read-only", to.Name)
	}
	if err := d.checkCodePage(from); err != nil {
		return err
	}
	if to.AnyNumber && from.Type.Kind.IsNumber() {
		to.Type = from.Type
	}
	d.load.Columns = append(d.load.Columns, to)
	if err := d.bindings.add(from, to.Column, to.NotNull && !d.rowByRow); err != nil {
		return err
	}
	// SqlClient rounds a smalldatetime as the server does, and the OLE DB provider drops its seconds.
	if to.WholeMinutes && d.node.Model.Kind != model.ADONETDestination {
		d.bindings.dropSeconds()
	}
	return nil
}

// checkCodePage refuses what an OLE DB Destination refuses, since it does not convert between code pages.
func (d *databaseDestination) checkCodePage(from flow.InputColumn) error {
	given, wanted := from.Type.CodePage, from.Use.External.Type.CodePage
	if d.node.Model.Kind != model.OLEDBDestination || given == 0 || wanted == 0 || given == wanted ||
		forcesCodePage.Of(d.node.Properties) {
		return nil
	}
	return fmt.Errorf("the column %q has code page %d, but %q has %d, which SSIS rejects too", from.Name, given, from.Use.External.Name, wanted)
}

func (d *databaseDestination) open(ctx context.Context) error {
	if err := d.connect(ctx); err != nil {
		return err
	}
	if !d.session.IsWorkbook {
		if err := db.SettleBacklog(ctx); err != nil {
			return err
		}
	}
	if err := d.matchColumns(ctx); err != nil {
		return err
	}
	d.holds = !d.rowByRow && !d.buffered && d.mayBlockOthers()
	return nil
}

// mayBlockOthers reports whether another component may wait on the locks of an
// open load, which in turn waits for that component.
func (d *databaseDestination) mayBlockOthers() bool {
	name, _ := db.ParseName(d.load.Table)
	mayNameTable := func(p model.Property) bool {
		return strings.Contains(strings.ToLower(p.Value), strings.ToLower(name.Object)) || strings.HasSuffix(p.Name, "Variable") && p.Value != ""
	}
	return slices.ContainsFunc(d.node.Task.Model.Flow.Components, func(other *model.Component) bool {
		switch {
		case other == d.node.Model, !slices.ContainsFunc(other.Connections, d.sharesDatabase):
			return false
		case other.Kind == model.Lookup:
			return asksDatabaseForEachRow(other.Properties)
		default:
			return other.Kind == model.OLEDBCommand || other.Kind == model.ScriptComponent || slices.ContainsFunc(other.Properties, mayNameTable)
		}
	})
}

func (d *databaseDestination) sharesDatabase(use model.ComponentConnection) bool {
	other, err := d.node.Task.Connection(d.node.ManagerRef(use))
	if err != nil {
		return false
	}
	theirs, err := other.Route()
	if err != nil {
		return false
	}
	ours, err := d.connection.Route()
	return err == nil && ours.Target.Place() == theirs.Target.Place()
}

func (d *databaseDestination) start(ctx context.Context) (flow.Step, error) {
	w := d.bindings.newBinder()
	send := d.sendInBulk
	if d.rowByRow {
		send = d.sendRowByRow
	}
	return flow.Step{Parallel: w.bind, Ordered: func(b *flow.Batch, rows dt.Selection) error {
		if err := send(ctx, b, w); err != nil {
			return err
		}
		_, err := w.Route(b, rows)
		return err
	}}, nil
}

// sendRowByRow tries a whole batch at once, and inserts its rows one by one only if that fails.
func (d *databaseDestination) sendRowByRow(ctx context.Context, b *flow.Batch, w *binder) (err error) {
	mapsIdentity := slices.ContainsFunc(d.load.Columns, func(c db.Column) bool { return c.Identity && !d.load.KeepIdentity })
	if !d.singly && !mapsIdentity {
		if err = d.write(ctx, w.vectors, w.sound); err == nil {
			err = d.commit(ctx)
		}
		if asRefusal(err) == nil {
			return err
		}
		if err = d.closeLoader(); err != nil {
			return err
		}
	}
	if d.insert == nil {
		if d.insert, err = d.prepareInsert(ctx); err != nil {
			return err
		}
	}
	return w.execRows(ctx, b, d.insert, &d.stored)
}

func (d *databaseDestination) prepareInsert(ctx context.Context) (rowStatement, error) {
	route, err := d.connection.Route()
	if err != nil {
		return nil, err
	}
	dialect := d.session.Dialect
	if !route.Target.Runs(dialect) || route.Target.HasOpaqueSQL {
		return singleLoads{d}, nil
	}
	name, err := db.ParseName(d.load.Table)
	if err != nil {
		return nil, err
	}
	text := fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)",
		name.Quoted(dialect), db.QuoteColumns(d.load.Columns, dialect), strings.Repeat(", ?", len(d.load.Columns)-1))
	return d.session.Prepare(ctx, text, d.bindings.types())
}

// singleLoads inserts each row by a load of its own, where an INSERT cannot be written in the package's SQL.
type singleLoads struct{ *databaseDestination }

func (s singleLoads) ExecRows(ctx context.Context, vectors []*dt.Vector, rows dt.Selection) (int, error) {
	for done := range rows {
		err := s.writeToLoader(ctx, vectors, rows[done:done+1])
		if err == nil {
			err = s.loader.Commit(ctx)
		}
		if err != nil {
			return done, err
		}
	}
	return len(rows), nil
}

func (singleLoads) Close() error { return nil }

func (d *databaseDestination) sendInBulk(ctx context.Context, b *flow.Batch, w *binder) error {
	for rest := w.sound; len(rest) > 0; {
		rows := rest
		if d.commitRows > 0 {
			rows = rest[:min(len(rest), d.commitRows-d.uncommitted)]
		}
		rest = rest[len(rows):]
		err := d.write(ctx, w.vectors, rows)
		if err == nil && (d.buffered || d.uncommitted == d.commitRows) {
			err = d.commit(ctx)
		}
		refusal := asRefusal(err)
		if refusal == nil || !d.buffered {
			if err != nil {
				return err
			}
			continue
		}
		// The database does not say which row is to blame, so all of the commit share its fate.
		d.node.Task.Warn(ctx, destinationCodes.noStatus, fmt.Sprintf("%s: %v", d.node.Model.Name, err))
		for _, row := range rows {
			w.refuse(b, row, &db.Error{Message: refusal.Message})
		}
	}
	return nil
}

func (d *databaseDestination) write(ctx context.Context, vectors []*dt.Vector, rows dt.Selection) error {
	if len(rows) == 0 {
		return nil
	}
	d.uncommitted += len(rows)
	if err := d.writeToLoader(ctx, vectors, rows); err != nil {
		return d.lost(err)
	}
	return nil
}

func (d *databaseDestination) writeToLoader(ctx context.Context, vectors []*dt.Vector, rows dt.Selection) (err error) {
	if d.loader == nil {
		load := d.session.Load
		if d.holds {
			load = d.session.LoadAtCommit
		}
		if d.loader, err = load(ctx, d.load); err != nil {
			d.loader = nil
			// No row is to blame, so none may be redirected for it.
			return errors.New(err.Error())
		}
	}
	return d.loader.Write(ctx, vectors, rows)
}

func (d *databaseDestination) commit(ctx context.Context) error {
	if d.uncommitted == 0 {
		return nil
	}
	if err := d.loader.Commit(ctx); err != nil {
		return d.lost(err)
	}
	d.noteWorkbook()
	d.stored, d.uncommitted = d.stored+int64(d.uncommitted), 0
	return nil
}

// lost gives up the rows since the last commit.
func (d *databaseDestination) lost(err error) error {
	d.uncommitted = 0
	if asRefusal(err) != nil {
		err = &flow.RowError{Err: fmt.Errorf("%s took none of the rows of a commit: %w", d.load.Table, err)}
	}
	return &host.CodedError{Code: destinationCodes.noStatus, Err: err}
}

func (d *databaseDestination) closeLoader() error {
	loader := d.loader
	if loader == nil {
		return nil
	}
	d.loader = nil
	return loader.Close()
}

func (d *databaseDestination) close(context.Context, bool) error {
	err := d.closeLoader()
	if d.insert != nil {
		err = errors.Join(err, d.insert.Close())
	}
	return errors.Join(err, d.release())
}
