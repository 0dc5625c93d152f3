package bind

import (
	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/tsql/catalog"
	"github.com/dtsrun/dtsrun/internal/tsql/diag"
	"github.com/dtsrun/dtsrun/internal/tsql/syntax"
	"github.com/dtsrun/dtsrun/internal/tsql/types"
)

// Statement is one of the statement types of this file. The statements that only
// direct the flow of a batch have none, and bind to [Nothing].
type Statement interface{ statement() }

// Bound is a statement with what it does to the database.
type Bound struct {
	Statement Statement
	// Nested are the changes in its FROM clause, which are made first.
	Nested []*Change
	// Calls are the table functions that the session runs before it.
	Calls         []*FunctionCall
	Reads, Writes []*catalog.Object
	// Unstable says that it may write other rows if it runs again on the same tables.
	Unstable bool
	// Draws says that it takes numbers from a sequence, which no rollback gives back.
	Draws bool
	// Irrevocable says that one of its expressions may have an effect which outlasts a rollback.
	Irrevocable bool
	// PassedOver names the parts that are left out because they change no result.
	PassedOver []string
}

// Action is what a change does to a row.
type Action string

// The actions.
const (
	Insert Action = "INSERT"
	Update Action = "UPDATE"
	Delete Action = "DELETE"
)

// Change is an INSERT, UPDATE, DELETE or MERGE.
type Change struct {
	Table *catalog.Object
	// Target is the source that stands for Table in the branches, perhaps through a view.
	Target   Source
	Branches []*Branch
	// Stage is nil if the one branch can be applied directly.
	Stage *Stage
	// Merges says that to change one row twice is an error.
	Merges bool
	// Matches, if not nil, joins the source of a MERGE with its target, which serves all the branches that have a When.
	Matches *Join
	// KeepsIdentity says that new rows bring their own identities.
	KeepsIdentity bool
	// Into and Output read Stage, once the change is made.
	Into   *Change
	Output *Select
	// Assign does so too, for an UPDATE that sets variables.
	Assign *Assign
	// History reads it too, and keeps the rows that the change replaces in a system-versioned table.
	History *Change
	// Cascades read it before the change is made, and Firings after.
	Cascades []*Change
	Firings  []*Firing
	// Instead says that triggers take the place of the change, which is only staged.
	Instead bool
	// Unchecked says that checks and foreign keys need not hold, as in a bulk load.
	Unchecked bool
}

// Branch selects the rows that undergo one action, with their new values. If a
// join finds a row of the target several times, only MERGE counts it more than once.
type Branch struct {
	Action Action
	Values []Assignment // in the order of the table's columns
	From   Source
	// Using is joined with the target of a change that is applied directly.
	Using Source
	Where *Expr
	// When is the condition of a clause of MERGE that is for rows of the source, and WhenSourceless that of any other. Where includes them.
	When, WhenSourceless *Expr
	// Order is that in which new rows get their identities.
	Order []SortKey
	Limit *Expr
	// Kept has a value for each of the Kept columns of the stage.
	Kept []*Expr
}

// Assignment gives a column a value of its type.
type Assignment struct {
	Column *catalog.Column
	Value  *Expr
}

// Stage lists the changes of a statement before any is made. That lets one plan
// serve joins, TOP, MERGE and OUTPUT.
type Stage struct {
	Branch  *Column   // the number of the branch that chose the row, from 1
	Written []*Column // the new values, each with its Stored column
	Kept    []*Column // what OUTPUT can read besides
}

// Definition is a table's description with the bound forms of the T-SQL in it.
type Definition struct {
	Table *catalog.Object
	// Values holds the defaults and the computed columns that are new.
	Values     map[*catalog.Column]*Expr
	Conditions map[*catalog.Constraint]*Expr
	Parents    map[*catalog.Constraint]*catalog.Object
	// Then holds what completes the definition, such as the creation of a history table.
	Then []Statement
}

// AlterationKind is a step of ALTER TABLE.
type AlterationKind uint8

// The steps, with the fields of [Alteration] that each uses.
const (
	AddColumn          AlterationKind = iota // Column, and Fills if its default goes into the present rows
	DropColumn                               // Column
	RetypeColumn                             // Column, and Value for its new content
	RenameColumn                             // Column, whose former native name is Name
	SetDefault                               // Column
	DropDefault                              // Column
	AddConstraint                            // Constraint and Validates
	DropConstraint                           // Constraint
	EnableConstraint                         // Constraint and Validates
	ValidateConstraint                       // Constraint
	DisableConstraint                        // Constraint
	DropPortedKey                            // Name and IfExists: a constraint that the note does not list
	DropPortedIndex                          // the same, for an index
	RenameTable
	EnablePortedTrigger  // Name of a native trigger, or none for all of them
	DisablePortedTrigger // the same
)

// Alteration is one step of an [AlterTable].
type Alteration struct {
	Kind                       AlterationKind
	Column                     *catalog.Column
	Constraint                 *catalog.Constraint
	Value                      *Expr
	Name                       string
	Fills, Validates, IfExists bool
}

// Set gives a variable a value of its type.
type Set struct {
	Variable string // in lower case
	Value    *Expr
}

// Argument is an argument of EXEC.
type Argument struct {
	Name   string // empty if it goes by position
	Value  *Expr  // nil for DEFAULT
	Output string // the variable that gets the result
	// Table is set for a table variable, whose Value is NULL.
	Table *catalog.Object
}

// The statements.
type (
	// Nothing is a statement that has no effect of its own.
	Nothing struct{ ClearsRowCount bool }
	// Test is the condition of IF or WHILE.
	Test struct{ Condition *Expr }
	// Show is a SELECT whose rows go to the client.
	Show struct{ Query *Select }
	// Assign makes its assignments in order: once, or else for each row of Query,
	// which they see as Fetched. LastRowCounts says that no earlier row has an effect.
	Assign struct {
		Query         *Select
		Sets          []Set
		LastRowCounts bool
	}
	// Each is a statement in parts, of which each is bound only when those before have run.
	Each struct{ Parts []syntax.Stmt }

	// CreateTable creates a table, which SELECT INTO goes on to Fill.
	CreateTable struct {
		*Definition
		Fill *Change
	}
	// AlterTable changes the table that Before describes into that of its Definition.
	AlterTable struct {
		*Definition
		Before *catalog.Object
		Steps  []Alteration
	}
	// SwitchRows moves all the rows of a table into an empty one.
	SwitchRows struct {
		Occupied *Expr // whether the target has rows
		Fill     *Change
		Empty    *Change
	}
	// Truncate is TRUNCATE TABLE.
	Truncate struct{ Table *catalog.Object }
	// Reseed is DBCC CHECKIDENT. Without To it corrects a counter that is behind its table.
	Reseed struct {
		Table, To *Expr
		Corrects  bool
	}
	// CreateModule stores a view, procedure or function. Query is set for a view
	// that the database can also hold in its own SQL.
	CreateModule struct {
		Object   *catalog.Object
		Replaces bool
		Query    *Select
	}
	// DropObject drops a table, view, procedure or function.
	DropObject struct{ Object *catalog.Object }
	// CreateSchema is CREATE SCHEMA.
	CreateSchema struct{ Name string }
	// DropSchema is DROP SCHEMA.
	DropSchema struct{ NativeName string }

	// Execute calls the procedure that Procedure names, or runs the batch that Text holds.
	Execute struct {
		Procedure *Expr
		Text      []*Expr
		Arguments []Argument
		Result    string // the variable that gets the return value
		// Shapes are the columns that WITH RESULT SETS gives to each result set.
		Shapes [][]*Column
		// Into is the INSERT that takes the result sets.
		Into *syntax.Insert
		// At is set if the batch goes to a linked server.
		At *ExecuteAt
	}
	// Return is RETURN, whose Value may be nil.
	Return struct{ Value *Expr }
	// Print is PRINT.
	Print struct{ Text *Expr }
	// RaiseError has the message, the severity, the state and then the arguments of RAISERROR.
	RaiseError struct{ Values []*Expr }
	// Throw has the number, the message and the state, or nothing to raise a caught error again.
	Throw struct{ Values []*Expr }
	// Wait is WAITFOR DELAY.
	Wait struct{ Delay *Expr }
	// Transaction is BEGIN, COMMIT, ROLLBACK or SAVE, with a name that may be empty.
	Transaction struct {
		Kind string
		Name *Expr
	}
	// SetOptions gives the options as they are after a SET statement.
	SetOptions struct{ Settings Settings }
	// DeclareCursor declares a cursor, or sets a cursor variable.
	DeclareCursor struct {
		Name  string // in lower case
		Local bool
		Query *Select
		// Static says that it keeps its rows as they were at OPEN, and Scrolls that it also gives them in any order.
		Static, Scrolls bool
		// Follows lists the tables whose changes a DYNAMIC or KEYSET cursor would show.
		Follows []*catalog.Object
	}
	// UseCursor is OPEN, CLOSE, DEALLOCATE, or FETCH into some variables.
	UseCursor struct {
		Kind   string
		Name   string // in lower case
		Global bool
		Into   []string
		// Offset is nil for FETCH NEXT. It counts from the current row, or if Absolute from the start or, below 0, the end.
		Offset   *Expr
		Absolute bool
	}
)

func (*Nothing) statement()       {}
func (*Test) statement()          {}
func (*Show) statement()          {}
func (*Assign) statement()        {}
func (*Each) statement()          {}
func (*Change) statement()        {}
func (*CreateTable) statement()   {}
func (*AlterTable) statement()    {}
func (*SwitchRows) statement()    {}
func (*Truncate) statement()      {}
func (*Reseed) statement()        {}
func (*CreateModule) statement()  {}
func (*DropObject) statement()    {}
func (*CreateSchema) statement()  {}
func (*DropSchema) statement()    {}
func (*Execute) statement()       {}
func (*Return) statement()        {}
func (*Print) statement()         {}
func (*RaiseError) statement()    {}
func (*Throw) statement()         {}
func (*Wait) statement()          {}
func (*Transaction) statement()   {}
func (*SetOptions) statement()    {}
func (*DeclareCursor) statement() {}
func (*UseCursor) statement()     {}

// Settings are the SET options that change a result.
type Settings struct {
	Language       int // its place in knownLanguages
	DateOrder      string
	FirstDay       int  // of the week, where Monday is 1
	AbortsOnError  bool // XACT_ABORT ON
	NullsEqual     bool // ANSI_NULLS OFF
	TrimsText      bool // ANSI_PADDING OFF
	QuotedText     bool // QUOTED_IDENTIFIER OFF
	IdentityInsert TableKey
	Isolation      string // as SET TRANSACTION ISOLATION LEVEL names it
}

// TableKey identifies a table among all the databases of a session.
type TableKey struct{ Server, Database, Key string }

// KeyOf returns the key of a table.
func KeyOf(o *catalog.Object) TableKey { return TableKey{o.Server, o.Database, o.Key()} }

// DefaultSettings are those of a new session.
var DefaultSettings = Settings{DateOrder: "mdy", FirstDay: 7}

// Target says what a kind of database can do, where the two differ.
type Target struct {
	// Name is how messages call it.
	Name string
	// OwnConstraints says that a table may have constraints that its note does not list.
	OwnConstraints bool
	// AddsComputedColumns says that ALTER TABLE can add a computed column.
	AddsComputedColumns bool
	// SequenceIdentities says that the database's own sequences number identity columns.
	SequenceIdentities bool
	// SequenceDefaults says that a native default may use a sequence, because the sequence can be altered in place.
	SequenceDefaults bool
	// MergesBySource says that its own MERGE has WHEN NOT MATCHED BY SOURCE.
	MergesBySource bool
	// HoldsNul says that its text can hold CHAR(0).
	HoldsNul bool
	// Hashes lists the algorithms of HASHBYTES.
	Hashes []string
}

// Catalog is a database as a statement sees it. Its methods stop as package diag describes.
type Catalog interface {
	Server
	// Names lists the names that the database goes by, with that of DB_NAME first.
	Names() []string
	// Find returns an object with its columns, or nil. An empty schema is dbo.
	Find(schema, name string) *catalog.Object
	// New returns the description of an object that is yet to be created, or nil if its schema is missing.
	New(schema, name string) *catalog.Object
	// NativeSchema returns the native name of a schema, which is empty if there is none.
	NativeSchema(schema string) string
	// Schemas lists the schemas, with dbo first.
	Schemas() []string
	// Objects lists the objects that are not temporary, without reading their columns.
	Objects() []*catalog.Object
	// Mentioning lists those of them in whose name or note some text stands, in any case, and perhaps others.
	Mentioning(text string) []*catalog.Object
	// Referrers lists the tables that have foreign keys, with their columns.
	Referrers() []*catalog.Object
	// LastValue returns the last value that a sequence or a table's identity gave since it was created or restarted, or nil.
	LastValue(o *catalog.Object) *int64
	// Ported returns a routine that the user has written in the database's own language, or nil.
	Ported(schema, name string) *catalog.Routine
	// PortedObjects lists such routines, and the constraints that no note lists.
	PortedObjects() []*catalog.Object
}

// Env is all that a statement is bound in.
type Env struct {
	Target *Target
	// Catalog is nil when a batch is only checked. Names then says what its database goes by.
	Catalog Catalog
	Names   []string
	// Schema is that of the procedure, where a name without a schema is sought before dbo.
	Schema string
	// Running names the triggers that the statement runs within, and Firing is set in the body of one.
	Running Running
	Firing  *Firing
	// Variables gives the types of the variables, by their names in lower case.
	Variables map[string]types.Type
	Settings  Settings
	Batch     *syntax.Batch
	// Needs, if not nil, is told in a check of each refusal that a connection would lift.
	Needs func(*diag.Refusal)
}

func nameOf(n syntax.Name) db.Name {
	return db.Name{Server: n.Server, Catalog: n.Database, Schema: n.Schema, Object: n.Object}
}
