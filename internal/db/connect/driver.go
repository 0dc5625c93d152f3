package connect

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/files"
)

// Driver is a kind of database. Its package registers it, and package drivers links that in.
type Driver struct {
	// Dialect names the driver and its own SQL. It is the scheme of the URLs that Open gets.
	Dialect db.Dialect
	Syntax  db.Syntax
	Capabilities

	// Schemes start its targets, as in SCHEME://HOST/DATABASE, or SCHEME:FILE if it is embedded.
	Schemes []string
	// CatalogOption is the URL's option that names the database, if the path does not.
	CatalogOption string
	// Providers are parts, in lower case, of the names of the OLE DB and ADO.NET
	// providers and the ODBC drivers that it replaces.
	Providers []string
	// Claims, which may be nil, takes a connection string that no driver's Providers match.
	Claims func(ConnectionString) bool
	// Parse reads a connection string. The error is a *Refusal if the string is
	// well formed but cannot be used, and it never quotes a value.
	Parse func(ConnectionString) (*Target, error)
	// Open opens a target. It need not connect yet.
	Open func(*Target, Options) (db.Database, error)

	// Caveat, if there is one, is a note for each connection that uses the driver.
	Caveat string

	// The rest may be nil.

	// Create makes an embedded database unless it exists, and lets fill, which may be nil, give it content.
	Create func(t *Target, options Options, fill func(db.Database) error) error
	// MissingLogin says, without touching the network, why this machine cannot log in as the target asks.
	// The error is a *Refusal if the machine does not know the target at all.
	MissingLogin func(t *Target, connectionName string) error
	// CheckBatch finds, without connecting, what cannot run in a batch of the SQL that
	// [Target.Speaks] by default. catalog is the name that the package has for the database.
	CheckBatch func(t *Target, batch, catalog string) []Unsupported
	// CheckLoad says, without connecting, why no table of the target can be loaded.
	CheckLoad func(*Target) []Unsupported
}

// Capabilities are what code outside a driver may ask about it.
type Capabilities struct {
	// TranslatesTSQL says that it stands in for SQL Server, by translating a package's T-SQL.
	TranslatesTSQL bool
	// HasTransactions says that its sessions keep state, so that one can be retained or join a transaction.
	HasTransactions bool
	// HasTimeouts says that a package's time-outs apply to it.
	HasTimeouts bool
	// IsEmbedded says that it is a local file, which the driver makes on first use and
	// opens itself. Packages address it in T-SQL.
	IsEmbedded bool
	// IsWorkbook says that it is a package path, opened through [Options.Files], whose
	// columns have no declared types. Its SQL is never exchanged for a database's.
	IsWorkbook bool
	// DropsOffsets says that it keeps the instant of a time with a zone, but not its offset.
	DropsOffsets bool
	// HasCodePages says that it stores varchar text as bytes of the column's code page.
	HasCodePages bool
	// HasOpaqueSQL says that dtsrun neither reads nor writes its SQL, apart from the driver itself.
	HasOpaqueSQL bool
}

// IsFile reports whether targets have a File rather than an Address.
func (c Capabilities) IsFile() bool { return c.IsEmbedded || c.IsWorkbook }

// Options are db.Options and what only workbooks need.
type Options struct {
	db.Options
	Files *files.FS
	// Memory is how many bytes a workbook may take, or 0 for the default.
	Memory int64
}

// withFiles lets BULK INSERT read through the run's path mappings and sandbox.
func (o Options) withFiles() Options {
	if o.Files != nil {
		o.OpenFile = func(path string) (io.ReadCloser, error) { return o.Files.Open(path) }
	}
	return o
}

// Unsupported is something that a driver knows it cannot do.
type Unsupported struct {
	Subject, Message string
	Line             int // of the SQL, from 1; a driver may leave it 0
	// ReadOnly says that the SQL is sound, and that the target cannot be written.
	ReadOnly bool
	// Connection, if not empty, names the linked server or mail server that would make the SQL run.
	// NeedsTranslation says that its target must be one that translates T-SQL.
	Connection       string
	NeedsTranslation bool
}

// drivers is in the order in which messages list them: backwards by name, which puts SQL Server first.
var drivers []*Driver

// Register adds a driver. It is called from the init function of the driver's package.
func Register(driver Driver) {
	if DriverOf(driver.Dialect) != nil {
		panic("two drivers are called " + driver.Dialect)
	}
	db.DefineSyntax(driver.Dialect, driver.Syntax)
	drivers = append(drivers, &driver)
	slices.SortFunc(drivers, func(a, b *Driver) int { return cmp.Compare(b.Dialect, a.Dialect) })
}

// DriverOf returns the driver of a dialect, or nil.
func DriverOf(dialect db.Dialect) *Driver {
	return findDriver(func(d *Driver) bool { return d.Dialect == dialect })
}

func driverOfScheme(scheme string) *Driver {
	return findDriver(func(d *Driver) bool { return slices.Contains(d.Schemes, scheme) })
}

// driverOfProvider returns the driver that a provider's name mentions first, since
// MySql.Data.MySqlClient also holds SQL Server's "sqlclient".
func driverOfProvider(provider string) (found *Driver) {
	provider = strings.ToLower(provider)
	first := len(provider)
	for _, driver := range drivers {
		for _, part := range driver.Providers {
			if at := strings.Index(provider, part); at >= 0 && at < first {
				found, first = driver, at
			}
		}
	}
	return found
}

func findDriver(matches func(*Driver) bool) *Driver {
	if i := slices.IndexFunc(drivers, matches); i >= 0 {
		return drivers[i]
	}
	return nil
}

// targetForms lists for a message how the targets of servers, and of embedded databases, start.
func targetForms() (servers, embedded []string) {
	for _, driver := range drivers {
		switch {
		case len(driver.Schemes) == 0:
		case driver.Dialect == db.ODBC:
			servers = append(servers, driver.Schemes[0]+":STRING")
		case driver.IsEmbedded:
			embedded = append(embedded, driver.Schemes[0]+":FILE")
		default:
			servers = append(servers, driver.Schemes[0]+"://…")
		}
	}
	return servers, embedded
}

func oneOf(choices []string) string {
	if last := len(choices) - 1; last > 0 {
		return strings.Join(choices[:last], ", ") + " or " + choices[last]
	}
	return strings.Join(choices, "")
}
