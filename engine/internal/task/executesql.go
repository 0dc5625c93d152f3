package task

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dtsrun/dtsrun/engine/internal/host"
	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/property"
	"github.com/dtsrun/dtsrun/model"
	"github.com/dtsrun/dtsrun/model/dt"
)

// The values of SqlStatementSourceType.
const (
	sqlDirect = iota + 1
	sqlInFile
	sqlInVariable
)

// The members of TypeConversionMode.
const noConversion, conversionAllowed = 0, 1

// The error codes of the Execute SQL task.
const (
	codeQueryFailed      = -1073548784 // 0xC002F210
	codeAssignmentFailed = -1073548535 // 0xC002F309
)

var (
	sqlProperties = property.NewSet(maintenanceProperties)

	sqlConnection  = sqlProperties.Text("Connection", property.Reference)
	sqlSource      = sqlProperties.Text("SqlStatementSource")
	sqlIsProcedure = sqlProperties.Bool("IsStoredProcedure", false, property.SavedAs("IsStoredProc"))
	sqlTimeOut     = sqlProperties.Int("TimeOut", 0)
	sqlCodePage    = sqlProperties.Int("CodePage", 1252)
	sqlSourceType  = sqlProperties.Enum("SqlStatementSourceType", sqlDirect, property.Words{
		sqlDirect: {"DirectInput", "direct"}, sqlInFile: {"FileConnection", "file"}, sqlInVariable: {"Variable", "variable"},
	}, property.SavedAs("SqlStmtSourceType"))
	sqlResultType = sqlProperties.Enum("ResultSetType", noResult, property.Words{
		noResult: {"ResultSetType_None", "none"}, singleRow: {"ResultSetType_SingleRow", "single row"},
		fullResult: {"ResultSetType_Rowset", "full result set"}, xmlResult: {"ResultSetType_XML", "XML"},
	}, property.SavedAs("ResultType"))
	sqlConversion = sqlProperties.Enum("TypeConversionMode", conversionAllowed, property.Words{
		noConversion: {"None"}, conversionAllowed: {"Allowed"},
	})
	_ = sqlProperties.Bool("BypassPrepare", true, property.Harmless)

	// maintenanceProperties are inherited by every maintenance task, and used by none that dtsrun runs.
	maintenanceProperties = property.NewSet().Harmless("DatabaseSelectionType").
				Bookkeeping("ServerVersion", "ExtendedLogging", "LocalConnectionForLogging", "TaskName", "IgnoreDatabasesInNotOnlineState")
)

func init() {
	host.RegisterTask(host.TaskKind{
		Spec: host.Spec{
			Kind: model.ExecuteSQLTask, Properties: sqlProperties,
			Limits: "With no result set, an error fails the task even if it follows a SELECT.",
		},
		Check: checkExecuteSQL, Validate: validateProcedures, Run: runExecuteSQL,
	})
	host.RegisterTask(host.TaskKind{
		Spec:  host.Spec{Kind: model.ExecuteTSQLTask, Properties: sqlProperties},
		Check: checkExecuteSQL, Validate: validateProcedures, Run: runExecuteSQL,
	})
}

func checkExecuteSQL(c *host.Check) {
	at := &c.Model.Object
	connection := c.UseConnection(at, sqlConnection.Of(c.Properties))
	for _, binding := range c.Model.Parameters {
		_, err := c.Scope.Find(binding.Variable)
		c.Fail(at, err)
		if connection != nil {
			_, err = parameterKind(connection.Model, binding)
			c.Fail(at, err)
		}
	}
	checkResultBindings(c)

	source := sqlSource.Of(c.Properties)
	switch {
	case strings.TrimSpace(source) == "":
		if !c.Computed(sqlSource.Name) {
			c.Fail(at, errors.New("it has no SQL statement"))
		}
		return
	case sqlSourceType.Of(c.Properties) == sqlInFile:
		useFileConnection(c, source)
		return
	case sqlSourceType.Of(c.Properties) == sqlInVariable:
		_, err := c.Scope.Find(source)
		c.Fail(at, err)
	}
	// A variable's expression may need values that only a run gives it.
	if text, err := sqlText(c.Task); err == nil && connection != nil && strings.TrimSpace(text) != "" {
		use := host.Use{Kind: host.StatementResource, Access: host.Calls, Name: text, Connection: connection, Object: at}
		if callsProcedure(c.Task, connection) {
			use.Kind = host.ProcedureResource
		}
		c.Use(use)
	}
}

// useFileConnection checks a file connection that the task reads, and records its file.
func useFileConnection(c *host.Check, ref string) {
	if file := c.UseConnection(&c.Model.Object, ref); file != nil {
		if path, err := file.Path(); err == nil {
			c.Use(host.Use{Kind: host.FileResource, Access: host.Reads, Name: path, Connection: file, Object: &c.Model.Object})
		}
	}
}

// callsProcedure reports whether the statement is only a procedure's name. Other
// kinds of connection ignore the setting.
func callsProcedure(t *host.Task, connection *host.Connection) bool {
	kind := connection.Model.Kind
	return sqlIsProcedure.Of(t.Properties) && (kind == model.ADONETConnection || kind == model.ADOConnection)
}

func sqlText(t *host.Task) (string, error) {
	source := sqlSource.Of(t.Properties)
	switch sqlSourceType.Of(t.Properties) {
	case sqlInVariable:
		return t.Scope.Text(source)
	case sqlInFile:
		return readSQLFile(t, source)
	default:
		return source, nil
	}
}

// sqlExecution is one execution of an Execute SQL task.
type sqlExecution struct {
	task       *host.Task
	connection *host.Connection
	session    *host.Session
	parameters []boundParameter
	// result is the first result set that any batch returned.
	result  *dt.Table
	changed int64
	// passedOver says that a run which generates input has gone on after a batch that failed.
	passedOver bool
}

func runExecuteSQL(ctx context.Context, t *host.Task) error {
	text, err := sqlText(t)
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		return errors.New("the SQL statement is empty")
	}
	e := &sqlExecution{task: t}
	if e.connection, err = t.Connection(sqlConnection.Of(t.Properties)); err != nil {
		return err
	}
	if e.parameters, err = bindParameters(t, e.connection.Model); err != nil {
		return err
	}
	if err := e.runScript(ctx, text); err != nil {
		return err
	}
	if e.passedOver || e.lacksResult(ctx, text) {
		err = e.answer()
	} else {
		err = errors.Join(assignOutputs(t, e.connection.Model, e.parameters), assignResults(t, e.connection.Model, e.result))
		if err != nil && e.lacksEarlierRows() {
			err = e.answer()
		}
	}
	if err != nil {
		return &host.CodedError{Code: codeAssignmentFailed, Err: err}
	}
	return t.SetExecutionValue(dt.OfInt(dt.I4, e.changed))
}

func (e *sqlExecution) runScript(ctx context.Context, text string) (err error) {
	if e.session, err = e.task.Connect(ctx, e.connection); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.session.Close()) }()
	if err := db.SettleBacklogFor(ctx, db.Statement{Text: text}, e.session.Dialect); err != nil {
		return err
	}
	batches := db.SplitBatches(text, e.session.Dialect)
	texts := e.followers(batches)
	for i := 0; i < len(batches); i++ {
		batch := batches[i]
		statement := db.Statement{Text: batch.Text, IsProcedure: callsProcedure(e.task, e.connection), Ahead: &db.Ahead{Batches: texts[i+1:]}}
		// The designer keeps a binding when its marker goes, and OLE DB ignores the values of a statement without any.
		takesValues := statement.IsProcedure || db.CountMarkers(batch.Text, e.session.Dialect) > 0
		for _, bound := range e.parameters {
			if takesValues || bound.Name != "" || len(batches) == 1 && (bound.Direction != model.In || e.session.Dialect != db.TSQL) {
				statement.Parameters = append(statement.Parameters, bound.Parameter)
			}
		}
		for range batch.Count {
			e.task.Log(ctx, "ExecuteSQLExecutingQuery", strings.TrimSpace(batch.Text), 0)
			err := e.runBatch(ctx, statement)
			for range statement.Ahead.Ran {
				i++
				batch, statement = batches[i], db.Statement{Text: batches[i].Text}
				e.task.Log(ctx, "ExecuteSQLExecutingQuery", strings.TrimSpace(batch.Text), 0)
			}
			if err != nil && !e.passesOver(ctx, statement, err) {
				if len(batches) > 1 {
					err = fmt.Errorf("in the batch at line %d: %w", batch.Line, err)
				}
				return &host.CodedError{Code: codeQueryFailed, Err: err}
			}
		}
	}
	return nil
}

// followers gives the text of each batch that may run along with the one before, and else an empty one.
func (e *sqlExecution) followers(batches []db.Batch) []string {
	texts := make([]string, len(batches))
	if len(e.parameters) > 0 || sqlTimeOut.Of(e.task.Properties) > 0 || sqlResultType.Of(e.task.Properties) != noResult {
		return texts
	}
	for i := 1; i < len(batches); i++ {
		if batches[i-1].Count == 1 && batches[i].Count == 1 {
			texts[i] = batches[i].Text
		}
	}
	return texts
}

func (e *sqlExecution) runBatch(ctx context.Context, statement db.Statement) (err error) {
	if seconds := sqlTimeOut.Of(e.task.Properties); seconds > 0 {
		outer := ctx
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
		defer cancel()
		defer func() {
			if err != nil && ctx.Err() != nil && outer.Err() == nil {
				err = fmt.Errorf("the statement ran past its TimeOut of %d s", seconds)
			}
		}()
	}
	if sqlResultType.Of(e.task.Properties) != noResult && e.result == nil {
		return e.query(ctx, statement)
	}
	changed, err := e.session.Exec(ctx, statement)
	e.changed += changed
	return err
}

func (e *sqlExecution) query(ctx context.Context, statement db.Statement) error {
	rows, err := e.session.Query(ctx, statement)
	if err != nil {
		return err
	}
	if len(rows.Columns()) > 0 {
		if e.result, err = db.ReadAll(rows); err != nil {
			_ = rows.Close()
			return err
		}
	}
	err = rows.Close()
	var refusal *db.Error
	kind := e.connection.Model.Kind
	if e.result != nil && errors.As(err, &refusal) && (kind == model.OLEDBConnection || kind == model.ADOConnection) {
		e.task.Warn(ctx, codeQueryFailed, "SSIS ignores this error, since it follows the first result set: "+err.Error())
		return nil
	}
	return err
}
