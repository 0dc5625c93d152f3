// Package compare finds the differences between two text files, workbooks, tables or queries.
//
// Each side turns its rows into bytes that are equal when the values are. Rows
// that are equal at the same position cancel out at once. Where order does not
// count, only the rest are sorted and matched.
package compare

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/dtsrun/dtsrun/internal/db/connect"
	"github.com/dtsrun/dtsrun/internal/files"
	"github.com/dtsrun/dtsrun/internal/format/workbook"
	"github.com/dtsrun/dtsrun/internal/spill"
	"github.com/dtsrun/dtsrun/model/dt"
)

// Side is one of the two things to compare: a text file, unless Target is set.
type Side struct {
	File   string
	Target *connect.Target

	// Table or Query chooses the rows of a database. A Native query is not T-SQL.
	Table, Query string
	Native       bool
	Sheet        string

	// Delimiter is taken from the first line if it is empty.
	Delimiter, Qualifier string
	CodePage             *dt.CodePage // nil is UTF-8
	SkippedLines         int
	NoHeader             bool

	book *workbook.Book
}

// Options say what counts as a difference.
type Options struct {
	Key, Ignore []string
	// IgnoreMayLack says that Ignore serves many comparisons, so that these sides need not have its columns.
	IgnoreMayLack bool
	// Files are compared in order and databases are not, unless one of these says otherwise.
	Ordered, Unordered bool
	// ByPosition pairs columns by their place, not their name.
	ByPosition bool
	// ByValue disregards how two files quote, delimit, encode and arrange their columns.
	ByValue bool
	// Locale, if not nil, is how text writes the numbers and dates of a typed side.
	Locale *dt.Locale
	// Examples is how many differences of each kind are kept.
	Examples int
	// Memory is how many bytes of rows are held before they spill to disk.
	Memory int64
}

// OptionError says that the options do not fit the sides.
type OptionError struct{ error }

func optionErrorf(format string, args ...any) error { return OptionError{fmt.Errorf(format, args...)} }

// Compare returns one result, or one for each sheet of two workbooks.
func Compare(ctx context.Context, sides [2]Side, options Options) ([]*Result, error) {
	for i := range sides {
		if sides[i].kind() != workbookFile {
			continue
		}
		book, err := workbook.Open(&files.FS{}, sides[i].Target.File, options.Memory)
		if err != nil {
			return nil, err
		}
		defer book.Close()
		sides[i].book = book
	}
	if sides[0].book != nil && sides[1].book != nil && sides[0].Sheet == "" && sides[1].Sheet == "" {
		return compareSheets(ctx, sides, options)
	}
	result, err := compareSides(ctx, sides, options)
	if _, misread := errors.AsType[textError](err); misread && isLineByLine(sides, options) {
		// SSIS does not always double a quote within a value. Lines are equal or not, however they are cut.
		sides[0].Qualifier, sides[1].Qualifier = "", ""
		if plain, plainErr := compareSides(ctx, sides, options); plainErr == nil {
			result, err = plain, nil
		}
	}
	return []*Result{result}, err
}

func isLineByLine(sides [2]Side, o Options) bool {
	return sides[0].isRereadableText() && sides[1].isRereadableText() && len(o.Key)+len(o.Ignore) == 0 && !o.Unordered && !o.ByValue
}

func compareSides(ctx context.Context, sides [2]Side, options Options) (result *Result, err error) {
	exact := sides[0].kind() == sides[1].kind() && sides[0].kind() != database && !options.ByValue
	var sources [2]*source
	for i, side := range sides {
		if sources[i], err = side.open(ctx, exact); err != nil {
			return nil, err
		}
		defer func() { err = cmp.Or(err, sources[i].close()) }()
	}
	options.ByPosition = options.ByPosition || sides[0].NoHeader || sides[1].NoHeader
	if sides[0].NoHeader && !sides[1].NoHeader {
		for i := range min(len(sources[0].columns), len(sources[1].columns)) {
			sources[0].columns[i].name = sources[1].columns[i].name
		}
	}
	pairs, layout, err := pairColumns(sources, options, exact)
	if err != nil {
		return nil, err
	}
	result = newResult(sources, pairs, options)
	result.Layout = layout
	usesDatabase := sides[0].kind() == database || sides[1].kind() == database
	switch {
	case len(options.Key) > 0:
		result.Matching = ByKey
	case options.Unordered || usesDatabase && !options.Ordered:
		result.Matching = InAnyOrder
	}
	if sides[0].kind() != sides[1].kind() {
		result.EmptyIsNull = true
	}
	return result, compareRows(ctx, sources, pairs, result, options)
}

func compareRows(ctx context.Context, sources [2]*source, pairs []pair, result *Result, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	var readers errgroup.Group
	defer func() { cancel(); _ = readers.Wait() }()
	var streams [2]*stream
	for side, source := range sources {
		streams[side] = startStream(ctx, &readers, source, newEncoder(side, sources, pairs, result.EmptyIsNull, options.Locale))
	}
	budget := spill.NewBudget(options.Memory, "")
	defer budget.Release()
	rest := newMatcher(budget, result)
	for {
		rows := [2]row{streams[0].next(), streams[1].next()}
		present := [2]bool{rows[0].number > 0, rows[1].number > 0}
		switch {
		case streams[0].err != nil || streams[1].err != nil:
			return cmp.Or(streams[0].err, streams[1].err)
		case !present[0] && !present[1]:
			result.Sides[0].Rows, result.Sides[1].Rows = streams[0].rows, streams[1].rows
			return rest.finish(ctx)
		case present[0] == present[1] && bytes.Equal(rows[0].cells, rows[1].cells):
			result.Same++
		case result.Matching != InOrder:
			if err := rest.add(rows); err != nil {
				return err
			}
		case present[0] == present[1]:
			result.addChanged(rows)
		default:
			side := slices.Index(present[:], true)
			result.addUnmatched(side, rows[side])
		}
	}
}
