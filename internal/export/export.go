// Package export writes a run as one file for another tool.
//
// [Write] gives a [Format] nothing but a redacted copy of the run, so that none
// can let out what a rule masks. [HAR] and [Cast] are two; the dashboard has a third.
package export

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Format writes runs of a store. The last is the one that was asked for, and
// those before it are the runs that it came from, oldest first.
type Format func(to io.Writer, st *store.Store, runs []trace.Run) error

// Options say what an export is of.
type Options struct {
	Run     trace.Run
	Lineage bool // also the runs that it came from
	Rules   []config.Redaction
}

// Write writes an export, and says what was masked in it. Nothing is written
// before all has been masked.
func Write(to io.Writer, st *store.Store, format Format, options Options) (redact.Report, error) {
	runs := []trace.Run{options.Run}
	for options.Lineage && runs[0].Parent != "" && !slices.ContainsFunc(runs, func(run trace.Run) bool { return run.ID == runs[0].Parent }) {
		parent, err := st.Find(runs[0].Parent)
		if err != nil {
			return redact.Report{}, err
		}
		runs = slices.Insert(runs, 0, parent)
	}
	copied, err := redact.Copy(st, options.Rules, runs...)
	if err != nil {
		return redact.Report{}, err
	}
	buffered := bufio.NewWriter(to)
	if err = format(buffered, copied.Store, copied.Runs); err == nil {
		err = buffered.Flush()
	}
	return copied.Report, errors.Join(err, copied.Close())
}
