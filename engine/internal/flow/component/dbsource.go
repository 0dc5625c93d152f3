package component

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/engine/internal/flow"
	"github.com/dtsrun/dtsrun/engine/internal/host"
	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/property"
	"github.com/dtsrun/dtsrun/model"
	"github.com/dtsrun/dtsrun/model/dt"
)

var databaseSourceCodes = flow.Codes{Invalid: -1071607694, Truncated: -1071607693, SignMismatch: -1071607692, Overflow: -1071607691}

// sourceStyle is how one kind of database source saves its settings.
type sourceStyle struct {
	accessMode property.Int
	modes      map[int]textSetting
}

var (
	oleDBSource          = property.NewSet(oleDBProperties)
	oleDBCommandVariable = oleDBSource.Text("SqlCommandVariable")
	oleDBParameters      = oleDBSource.Text("ParameterMapping")
	oleDBSourceMode      = oleDBSource.Enum("AccessMode", 0, property.Words{
		0: {"OpenRowset"}, 1: {"OpenRowsetVariable"}, 2: {"SqlCommand"}, 3: {"SqlCommandVariable"},
	})

	adoNETSource = property.NewSet(adoNETProperties, commandProperties).Harmless("AllowImplicitStringConversion")
	// The DataReader Source of 2005 has only a command, and saves no mode.
	adoNETSourceMode = adoNETSource.Enum("AccessMode", 2, property.Words{0: {"TableOrViewName"}, 2: {"SqlCommand"}})

	odbcSource     = property.NewSet(odbcProperties, commandProperties).Harmless("FetchMethod", "ExposeCharColumnsAsUnicode")
	odbcSourceMode = odbcSource.Enum("AccessMode", 0, property.Words{0: {"TableName"}, 1: {"SqlCommand"}})
	oracleSource   = property.NewSet(odbcSource).Harmless("PrefetchCount")
)

func init() {
	command := textSetting{property: sqlCommand}
	oleDB := sourceStyle{oleDBSourceMode, map[int]textSetting{
		0: {property: oleDBTable, isTable: true},
		1: {property: oleDBTableVariable, isTable: true, inVariable: true},
		2: command,
		3: {property: oleDBCommandVariable, inVariable: true},
	}}
	oleDB.register(host.Spec{Kind: model.OLEDBSource, Properties: oleDBSource, Limits: "No output parameters."})
	oleDB.register(host.Spec{Kind: model.ExcelSource, Properties: oleDBSource})

	adoNET := sourceStyle{adoNETSourceMode, map[int]textSetting{0: {property: adoNETTable, isTable: true}, 2: command}}
	adoNET.register(host.Spec{Kind: model.ADONETSource, Properties: adoNETSource})

	odbc := sourceStyle{odbcSourceMode, map[int]textSetting{0: {property: odbcTable, isTable: true}, 1: command}}
	odbc.register(host.Spec{Kind: model.ODBCSource, Properties: odbcSource})
	odbc.register(host.Spec{Kind: model.OracleSource, Properties: oracleSource})
}

func (style sourceStyle) register(spec host.Spec) {
	flow.Register(flow.Kind{Spec: spec, Build: style.build})
}

// databaseSource reads a table or the first result set of a statement.
type databaseSource struct {
	*database
	text       textSetting
	output     *flow.Output
	parameters []*host.Variable

	rows    db.Rows // nil after the last
	cancel  context.CancelFunc
	result  []db.Column
	columns []sourceColumn
	// errorColumns are the error output's copies of the columns.
	errorColumns []sourceColumn
	read         int64
}

// sourceColumn makes a column of the flow from one of the result.
type sourceColumn struct {
	*flow.Column
	index   int
	convert dt.Converter
	site    *flow.Site
}

func (style sourceStyle) build(n *flow.Node) (_ *flow.Operator, err error) {
	s := &databaseSource{}
	if s.database, err = newDatabase(n); err != nil {
		return nil, err
	}
	if s.text, err = textSettingOf(n, style.accessMode, style.modes); err != nil {
		return nil, err
	}
	if len(n.Outputs) != 1 || len(n.Outputs[0].Columns) == 0 {
		return nil, errors.New("it has no output columns")
	}
	s.output = n.Outputs[0]
	// The designer leaves a mapping behind when the markers go.
	if !s.text.isTable && strings.Contains(s.text.designTime(n), "?") {
		if s.parameters, err = mappedParameters(n); err != nil {
			return nil, err
		}
	}
	return &flow.Operator{Check: s.check, Validate: s.validator(s.inspect), Open: s.open, Lacks: s.lacks, Produce: s.produce, Close: s.close}, nil
}

func (s *databaseSource) lacks(ctx context.Context, err error) bool {
	text, _ := s.text.read(s.node) // if this fails, so did Open
	return s.node.Task.LacksData(ctx, s.connection, db.Statement{Text: text, IsTable: s.text.isTable}, err)
}

// mappedParameters reads a ParameterMapping: "Parameter0:Input",{id};"Parameter1",System::StartTime;
func mappedParameters(n *flow.Node) ([]*host.Variable, error) {
	var variables []*host.Variable
	for _, entry := range regexp.MustCompile(`"([^"]*)",([^;]*)`).FindAllStringSubmatch(oleDBParameters.Of(n.Properties), -1) {
		name, reference := entry[1], strings.TrimSpace(entry[2])
		if strings.HasSuffix(name, "Output") && strings.Contains(name, ":") {
			return nil, refuseProperty("ParameterMapping", "%s is an output parameter; read it in an Execute SQL task instead", name)
		}
		find := n.Task.Scope.Find
		if strings.HasPrefix(reference, "{") {
			find = n.Task.Scope.FindByID
		}
		variable, err := find(reference)
		if err != nil {
			return nil, fmt.Errorf("the parameter %s: %w", name, err)
		}
		variables = append(variables, variable)
	}
	return variables, nil
}

func (s *databaseSource) check(c *host.Check) {
	kind := host.StatementResource
	if s.text.isTable {
		kind = host.TableResource
	}
	s.use(c, kind, host.Reads, s.text.designTime(s.node), externalColumns(&s.output.Model.Port))
	noteForcedCodePage(c, s.node)
}

// inspect checks a table's columns. Those of a statement are known only by running it.
func (s *databaseSource) inspect(ctx context.Context) error {
	if !s.text.isTable {
		return nil
	}
	table, err := s.text.read(s.node)
	if err != nil {
		return err
	}
	if s.result, err = s.session.Columns(ctx, table); err != nil {
		return err
	}
	return s.matchColumns()
}

func (s *databaseSource) open(ctx context.Context) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	statement, err := s.statement(ctx)
	if err == nil {
		err = db.SettleBacklogFor(ctx, statement, s.session.Dialect)
	}
	if err != nil {
		return err
	}
	statement.Expected = externalColumns(&s.output.Model.Port)
	statement.Used = s.usedColumns()
	ctx, s.cancel = context.WithCancel(ctx)
	if s.rows, err = s.session.Query(ctx, statement); err != nil {
		return err
	}
	s.expectCells()
	if s.result = s.rows.Columns(); len(s.result) == 0 {
		return errors.Join(s.closeRows(), errors.New("the statement returned no result set"))
	}
	return s.matchColumns()
}

// usedColumns names the columns of the result that reach an output.
func (s *databaseSource) usedColumns() (names []string) {
	columns := s.output.Columns
	if s.node.Errors.Attached() {
		columns = slices.Concat(columns, s.node.Errors.Columns)
	}
	for _, column := range columns {
		if names = append(names, column.Name); column.Model.External != nil {
			names = append(names, column.Model.External.Name)
		}
	}
	return names
}

// statement gives each variable the type that the database derives for its marker, as SSIS does.
func (s *databaseSource) statement(ctx context.Context) (db.Statement, error) {
	text, err := s.text.read(s.node)
	if err != nil || s.text.isTable || len(s.parameters) == 0 {
		return db.Statement{Text: text, IsTable: s.text.isTable}, err
	}
	types, err := s.session.ParameterTypes(ctx, text)
	if err != nil {
		return db.Statement{}, err
	}
	values := make([]dt.Value, min(len(s.parameters), len(types)))
	for i := range values {
		if values[i], err = s.parameters[i].Value(); err == nil {
			values[i], err = db.ConvertParameter(values[i], types[i], s.node.Rules(model.Dispositions{}))
		}
		if err != nil {
			return db.Statement{}, fmt.Errorf("the parameter %s: %w", s.parameters[i].Model.QualifiedName(), err)
		}
	}
	return db.Statement{Text: text, Parameters: db.Inputs(values...)}, nil
}

func (s *databaseSource) matchColumns() error {
	for _, column := range s.output.Columns {
		index, err := s.indexOf(column.Model)
		if err != nil {
			return err
		}
		if s.columns, err = s.appendColumn(s.columns, column, index); err != nil {
			return err
		}
	}
	if !s.node.Errors.Attached() {
		return nil
	}
	for _, column := range s.node.Errors.Columns {
		if column.Model.Special != model.Ordinary {
			continue
		}
		index, err := findColumn(s.result, column.Name)
		if twin := slices.IndexFunc(s.columns, func(c sourceColumn) bool { return c.Name == column.Name }); twin >= 0 {
			index, err = s.columns[twin].index, nil
		}
		if err == nil {
			s.errorColumns, err = s.appendColumn(s.errorColumns, column, index)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// indexOf finds a column in the result: by name, or by its old place where names are missing or repeat.
func (s *databaseSource) indexOf(column *model.OutputColumn) (int, error) {
	if column.External == nil {
		return findColumn(s.result, column.Name)
	}
	name, external := column.External.Name, s.output.Model.External
	place := slices.Index(external, column.External)
	inPlace := place >= 0 && len(external) == len(s.result)
	if inPlace && s.result[place].Name == name {
		return place, nil
	}
	index, err := findColumn(s.result, name)
	if err != nil && inPlace && s.result[place].Name == "" {
		return place, nil
	}
	return index, err
}

func (s *databaseSource) appendColumn(columns []sourceColumn, column *flow.Column, index int) ([]sourceColumn, error) {
	convert, err := s.newConverter(s.result[index].Type, column.Type, s.rulesFor(column, s.result[index].Type))
	if err != nil {
		return nil, fmt.Errorf("column %q: %w", column.Name, err)
	}
	site := flow.SiteOf(column, databaseSourceCodes)
	site.Dispositions = s.dispositionsOf(column)
	return append(columns, sourceColumn{column, index, convert, site}), nil
}

// dispositionsOf returns a column's own, except in the sources that save them for whole rows.
func (s *databaseSource) dispositionsOf(column *flow.Column) model.Dispositions {
	if kind := s.node.Model.Kind; kind == model.ODBCSource || kind == model.OracleSource {
		return s.output.Model.Dispositions
	}
	return column.Model.Dispositions
}

func (s *databaseSource) produce(ctx context.Context) (flow.Reader, error) {
	context.AfterFunc(ctx, s.cancel) // a failure elsewhere must interrupt a slow statement
	vectors, router := db.NewVectors(s.result), s.node.NewRouter()
	var before int64
	var misfits map[int]dt.Faults
	locate := func(row int32) string { return fmt.Sprintf("row %d of %s", before+int64(row)+1, s.node.Model.Name) }
	next := func(b *flow.Batch) (bool, error) {
		count, err := s.rows.Next(vectors, s.node.BatchRows)
		if err != nil {
			return false, err
		}
		if count == 0 {
			return false, s.closeRows()
		}
		before, s.read = s.read, s.read+int64(count)
		b.Locate = locate
		misfits = s.misfits(b)
		b.Resize(count)
		return true, nil
	}
	return flow.Reader{Next: next, Parallel: func(b *flow.Batch) error { return s.emit(b, vectors, misfits, router) }}, nil
}

func (s *databaseSource) emit(b *flow.Batch, vectors []*dt.Vector, misfits map[int]dt.Faults, router *flow.Router) error {
	rows := dt.AllRows(b.Size)
	for _, column := range s.columns {
		column.convert(b.Fresh(column.Column), vectors[column.index], rows, &router.Faults)
		router.Faults = append(router.Faults, misfits[column.index]...)
		router.Settle(column.site)
	}
	rows, err := router.Route(b, rows)
	if err != nil {
		return err
	}
	b.Emit(s.output, rows)
	if redirected := router.Redirected(); len(redirected) > 0 {
		for _, column := range s.errorColumns {
			column.convert(b.Fresh(column.Column), vectors[column.index], redirected, &router.Faults)
		}
	}
	return router.Dismiss(b)
}

func (s *databaseSource) closeRows() error {
	rows := s.rows
	s.rows = nil
	return rows.Close()
}

func (s *databaseSource) close(context.Context, bool) error {
	if s.cancel != nil {
		s.cancel()
	}
	if s.rows != nil {
		_ = s.closeRows() // the flow has failed, or wants no more rows
	}
	return s.release()
}
