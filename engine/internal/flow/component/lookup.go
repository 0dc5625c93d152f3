package component

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"

	"github.com/dtsrun/dtsrun/engine/internal/flow"
	"github.com/dtsrun/dtsrun/engine/internal/host"
	"github.com/dtsrun/dtsrun/internal/db"
	"github.com/dtsrun/dtsrun/internal/property"
	"github.com/dtsrun/dtsrun/model"
	"github.com/dtsrun/dtsrun/model/dt"
)

// The values of CacheType.
const (
	fullCache = iota
	partialCache
	noCache
)

// The members of ConnectionType, and those of NoMatchBehavior.
const (
	databaseReference, cacheReference = 0, 1
	missIsError, missToOutput         = 0, 1
)

const codeNoMatch = -1071607778

var (
	lookupProperties = property.NewSet(commandProperties, cacheProperties).Harmless("MaxMemoryUsage", "MaxMemoryUsage64", "DefaultCodePage")

	lookupKeyedCommand     = lookupProperties.Text("SqlCommandParam")
	lookupParameters       = lookupProperties.Text("ParameterMap")
	lookupMissCacheShare   = lookupProperties.Int("NoMatchCachePercentage", 0)
	lookupReferenceColumns = lookupProperties.Text("ReferenceMetadataXml", property.Harmless)
	lookupConnectionType   = lookupProperties.Enum("ConnectionType", databaseReference, property.Words{
		databaseReference: {"OleDb"}, cacheReference: {"Cache"},
	})
	lookupCacheType = lookupProperties.Enum("CacheType", fullCache, property.Words{
		fullCache: {"Full", "full"}, partialCache: {"Partial", "partial"}, noCache: {"None", "none"},
	})
	lookupOnMiss = lookupProperties.Enum("NoMatchBehavior", missIsError, property.Words{
		missIsError: {"TreatAsError", "error"}, missToOutput: {"SendToNoMatchOutput", "no-match output"},
	})

	lookupParts      = property.NewSet()
	lookupJoinColumn = lookupParts.Text("JoinToReferenceColumn")
	lookupCopyColumn = lookupParts.Text("CopyFromReferenceColumn")
)

func init() {
	flow.Register(flow.Kind{
		Spec:  host.Spec{Kind: model.Lookup, Properties: lookupProperties, Limits: "Reads only the cache files that dtsrun wrote."},
		Parts: lookupParts,
		Build: buildLookup,
	})
}

func asksDatabaseForEachRow(p model.Properties) bool {
	return lookupCacheType.Of(p) != fullCache && lookupConnectionType.Of(p) == databaseReference
}

// lookup adds columns of the first matching reference row to each row.
type lookup struct {
	*database
	command textSetting
	match   *flow.Output
	// noMatch is set if a miss is no error.
	noMatch  *flow.Output
	missSite *flow.Site
	keys     []*flow.Column
	keyNames []string // in the reference
	copies   []lookupCopy

	// reference is the full cache.
	reference *reference
	// In a run that generates input, lacksRows says that misses prove nothing, and lacksReference that there is none to ask.
	lacksRows, lacksReference bool
}

// lookupCopy is a column that a lookup fills.
type lookupCopy struct {
	*flow.Column
	name string // in the reference
	site *flow.Site
	// original is the column that it replaces, if any.
	original *flow.Column
	switches *dt.Switches
}

func buildLookup(n *flow.Node) (_ *flow.Operator, err error) {
	l := &lookup{command: textSetting{property: sqlCommand}}
	if l.database, err = newDatabase(n); err != nil {
		return nil, err
	}
	if err := l.readColumns(); err != nil {
		return nil, err
	}
	operator := &flow.Operator{Consumers: []flow.Consumer{{Start: l.startCached}}}
	if lookupConnectionType.Of(n.Properties) == cacheReference {
		operator.Check = func(c *host.Check) { checkCache(c, n, l.connection, host.Reads) }
		operator.Open = l.orEmptyReference(l.loadFromCache)
		return operator, nil
	}
	if err := l.command.check(n); err != nil {
		return nil, err
	}
	operator.Check, operator.Validate, operator.Open = l.check, l.validator(nil), l.orEmptyReference(l.loadFromDatabase)
	if asksDatabaseForEachRow(n.Properties) {
		live, err := newLiveLookup(l)
		if err != nil {
			return nil, err
		}
		operator.Open, operator.Close, operator.Consumers[0].Start = l.orEmptyReference(live.open), live.close, live.start
		operator.Effect = &flow.Effect{SQL: l.command.designTime(n) + "\n" + live.text}
	}
	return operator, nil
}

func (l *lookup) readColumns() error {
	n, input := l.node, l.node.Inputs[0]
	if len(n.Outputs) == 0 {
		return errors.New("it has no output")
	}
	l.match = n.Outputs[0]
	l.missSite = &flow.Site{Dispositions: l.match.Model.Dispositions, Codes: flow.Codes{Invalid: codeNoMatch}}
	if lookupOnMiss.Of(n.Properties) == missToOutput && len(n.Outputs) > 1 {
		l.noMatch = n.Outputs[1]
	}
	for _, column := range input.Columns {
		if name := lookupJoinColumn.Of(column.Use.Properties); name != "" {
			l.keys, l.keyNames = append(l.keys, column.Column), append(l.keyNames, name)
		}
		if name := lookupCopyColumn.Of(column.Use.Properties); name != "" {
			site := flow.SiteOf(column.Column, databaseSourceCodes)
			site.Number, site.Dispositions = column.Use.Number, column.Use.Dispositions
			l.copies = append(l.copies, lookupCopy{input.Replace(column.Column), name, site, column.Column, n.Task.Run.Switches})
		}
	}
	for _, column := range l.match.Columns {
		name := lookupCopyColumn.Of(column.Model.Properties)
		l.copies = append(l.copies, lookupCopy{Column: column, name: name, site: flow.SiteOf(column, databaseSourceCodes), switches: n.Task.Run.Switches})
	}
	if len(l.keys) == 0 {
		return errors.New("no column is joined to the reference")
	}
	return nil
}

func (l *lookup) check(c *host.Check) {
	l.use(c, host.StatementResource, host.Reads, l.command.designTime(l.node), referenceColumns(lookupReferenceColumns.Of(l.node.Properties)))
}

// referenceColumns returns the columns that the reference had at design time, if they can be read.
func referenceColumns(metadata string) []dt.Column {
	var saved struct {
		Columns []struct {
			Name      string `xml:"name,attr"`
			Kind      string `xml:"dataType,attr"`
			Length    int32  `xml:"length,attr"`
			Precision uint8  `xml:"precision,attr"`
			Scale     uint8  `xml:"scale,attr"`
			CodePage  int32  `xml:"codePage,attr"`
		} `xml:"referenceColumns>referenceColumn"`
	}
	if xml.Unmarshal([]byte(metadata), &saved) != nil {
		return nil
	}
	var columns []dt.Column
	for _, c := range saved.Columns {
		if kind, known := dt.KindNamed(c.Kind); known {
			columns = append(columns, dt.Column{Name: c.Name, Type: dt.Type{Kind: kind, Length: c.Length, Precision: c.Precision, Scale: c.Scale, CodePage: c.CodePage}})
		}
	}
	return columns
}

func (l *lookup) loadFromDatabase(ctx context.Context) error {
	text, err := l.command.read(l.node)
	if err != nil {
		return err
	}
	used := slices.Clone(l.keyNames)
	for _, column := range l.copies {
		used = append(used, column.name)
	}
	return l.visit(ctx, func() error {
		statement := db.Statement{Text: text, Expected: referenceColumns(lookupReferenceColumns.Of(l.node.Properties)), Used: used}
		if err := db.SettleBacklogFor(ctx, statement, l.session.Dialect); err != nil {
			return err
		}
		rows, err := l.session.Query(ctx, statement)
		if err != nil {
			return err
		}
		vectors := db.NewVectors(rows.Columns())
		err = l.fill(ctx, rows.Columns(), vectors, func() (int, error) { return rows.Next(vectors, loadRows) })
		if closeErr := rows.Close(); err == nil {
			return closeErr
		}
		return err
	})
}

// loadRows is the number of reference rows that are read at once.
const loadRows = 4096

func (l *lookup) loadFromCache(ctx context.Context) error {
	table, err := readCache(l.node.Task, l.connection)
	if err != nil {
		return err
	}
	left := table.Len()
	return l.fill(ctx, db.ColumnsOf(table.Columns), table.Vectors, func() (count int, _ error) {
		count, left = left, 0
		return count, nil
	})
}

// fill makes the full cache from the rows that next puts into vectors.
func (l *lookup) fill(ctx context.Context, columns []db.Column, vectors []*dt.Vector, next func() (int, error)) error {
	plan, keyVectors := &keyPlan{}, []*dt.Vector(nil)
	for i, key := range l.keys {
		index, err := findColumn(columns, l.keyNames[i])
		if err == nil {
			err = plan.add(key.Name, key.Type, columns[index].Type)
		}
		if err != nil {
			return fmt.Errorf("in the reference, %w", err)
		}
		keyVectors = append(keyVectors, vectors[index])
	}
	r := newReference(plan, l.copies)
	if err := r.match(columns); err != nil {
		return err
	}
	keyer := plan.newKeyer(referenceSide)
	for {
		count, err := next()
		if err != nil {
			return err
		}
		if count == 0 {
			break
		}
		if err := keyer.load(keyVectors, dt.AllRows(count)); err != nil {
			return err
		}
		r.index.add(keyer, count)
		r.append(vectors, count)
	}
	l.reference = r
	return reportDuplicates(ctx, l.node, r.index.duplicates())
}

func reportDuplicates(ctx context.Context, n *flow.Node, duplicates int) error {
	const codeDuplicateKeys = -2145349404 // 0x802090E4
	if duplicates == 0 {
		return nil
	}
	problem := fmt.Sprintf("%d of the cached rows repeat the key of an earlier one", duplicates)
	if duplicateKeysFail.Of(n.Properties) {
		return errors.New(problem + ", and TreatDuplicateKeysAsError is set")
	}
	n.Task.Warn(ctx, codeDuplicateKeys, fmt.Sprintf("%s: %s; the first is used", n.Model.Name, problem))
	return nil
}

func (l *lookup) startCached(context.Context) (flow.Step, error) {
	w, index := l.newWorker(l.reference.plan), l.reference.index
	return flow.Step{Parallel: func(b *flow.Batch, rows dt.Selection) error {
		if err := w.begin(b, rows); err != nil {
			return err
		}
		for i, found := range index.find(w.keyer, rows) {
			w.note(rows[i], found)
		}
		return w.emit(b, rows, l.reference)
	}}, nil
}

// reference holds the values that a lookup copies, in the types of its columns.
type reference struct {
	plan    *keyPlan
	index   *keyIndex
	copies  []lookupCopy
	columns []referenceColumn // one for each copy
	size    int32
}

type referenceColumn struct {
	index           int // in the reference's own rows
	convert         dt.Converter
	scratch, values *dt.Vector
	// faults count only once a row matches.
	faults map[int32]dt.Fault
}

func newReference(plan *keyPlan, copies []lookupCopy) *reference {
	r := &reference{plan: plan, index: &keyIndex{}, copies: copies}
	for _, column := range copies {
		r.columns = append(r.columns, referenceColumn{
			scratch: dt.NewVector(column.Type), values: dt.NewVector(column.Type), faults: map[int32]dt.Fault{},
		})
	}
	return r
}

// match finds the copied columns among those of the rows to append.
func (r *reference) match(columns []db.Column) (err error) {
	for i, wanted := range r.copies {
		column := &r.columns[i]
		if column.index, err = findColumn(columns, wanted.name); err != nil {
			return fmt.Errorf("in the reference, %w", err)
		}
		rules := dt.Rules{Switches: wanted.switches, RedirectsTruncation: wanted.site.OnTruncation == model.RedirectRow}
		if column.convert, err = dt.NewConverter(columns[column.index].Type, wanted.Type, rules); err != nil {
			return fmt.Errorf("column %q: %w", wanted.Name, err)
		}
	}
	return nil
}

func (r *reference) append(vectors []*dt.Vector, count int) {
	rows := dt.AllRows(count)
	for _, column := range r.columns {
		var faults dt.Faults
		column.scratch.Reset(count)
		column.convert(column.scratch, vectors[column.index], rows, &faults)
		column.values.AppendRows(column.scratch, rows)
		for _, fault := range faults {
			column.faults[r.size+fault.Row] = fault
		}
	}
	r.size += int32(count)
}

// lookupWorker sorts one batch after another into hits and misses.
type lookupWorker struct {
	*lookup
	keyer   *keyer
	router  *flow.Router
	vectors []*dt.Vector
	// found has the reference row of each hit.
	hits, found, misses dt.Selection
}

func (l *lookup) newWorker(plan *keyPlan) *lookupWorker {
	return &lookupWorker{lookup: l, keyer: plan.newKeyer(probeSide), router: l.node.NewRouter()}
}

func (w *lookupWorker) begin(b *flow.Batch, rows dt.Selection) error {
	w.hits, w.found, w.misses = slices.Grow(w.hits[:0], len(rows)), slices.Grow(w.found[:0], len(rows)), w.misses[:0]
	w.vectors = b.Pick(w.vectors, w.keys)
	return w.keyer.load(w.vectors, rows)
}

func (w *lookupWorker) note(row, found int32) {
	if found == noRow {
		w.misses = append(w.misses, row)
	} else {
		w.hits, w.found = append(w.hits, row), append(w.found, found)
	}
}

func (w *lookupWorker) emit(b *flow.Batch, rows dt.Selection, r *reference) error {
	for i, column := range w.copies {
		w.copyColumn(b, column, &r.columns[i])
	}
	if w.node.Task.Generates() {
		w.matchMadeUp(b, r)
	}
	switch {
	case w.noMatch != nil:
		rows = w.hits
		b.Emit(w.noMatch, w.misses)
	case w.missSite.OnError != model.IgnoreFailure:
		for i, row := range w.misses {
			fault := dt.Fault{Row: row}
			if i == 0 { // no later miss can be the one that fails the component
				fault.Message = "no reference row matches " + describeRow(b, w.keys, row)
			}
			w.router.Reject(w.missSite, fault)
		}
	}
	rows, err := w.router.Route(b, rows)
	b.Emit(w.match, rows)
	return err
}

func (w *lookupWorker) copyColumn(b *flow.Batch, column lookupCopy, from *referenceColumn) {
	vector := b.Fresh(column.Column)
	vector.Gather(w.hits, from.values, w.found)
	if w.noMatch == nil {
		for _, row := range w.misses {
			vector.SetNull(row)
		}
	} else if column.original != nil {
		vector.Gather(w.misses, b.Vector(column.original), w.misses)
	}
	if len(from.faults) == 0 {
		return
	}
	for i, row := range w.hits {
		if fault, failed := from.faults[w.found[i]]; failed {
			fault.Row = row
			w.router.Reject(column.site, fault)
		}
	}
}
