package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"
)

// A row compares a figure of playhead's with a base.
type row struct {
	what, against string
	ours, base    float64 // a base of 0 could not be measured
	unit          string
	target        float64 // the highest ratio allowed; 0 for none
}

func (r results) rows() []row {
	var (
		firstEvent = func(s sample) float64 { return milliseconds(s.FirstEvent) }
		whole      = func(s sample) float64 { return milliseconds(s.whole) }
		cpu        = func(s sample) float64 { return milliseconds(s.cpu) }
		memory     = func(s sample) float64 { return float64(s.memory) / 1e6 }
		disk       = func(s sample) float64 { return float64(s.disk) / 1e3 }
		perByte    = func(s sample) float64 { return float64(s.whole) / float64(s.BytesSent) }
	)
	toFloor := func(what string, t trial, figure func(sample) float64, unit string, target float64) row {
		return row{what, "the floor", t.record.median(figure), t.floor.median(figure), unit, target}
	}
	toZstd := func(what string, t trial) row {
		return row{what, "last request, zstd -19", t.record.median(disk), float64(t.compressed) / 1e3, "kB", 4}
	}
	rows := []row{
		toFloor("Time to the first event", r.single, firstEvent, "ms", 1.5),
		toFloor("  on a paced answer", r.paced, firstEvent, "ms", 2),
		toFloor("The whole command", r.single, whole, "ms", 1.5),
		toFloor("  8 conversations at once", r.parallel, whole, "ms", 1.75),
		toFloor("CPU, less the agent's", r.single, cpu, "ms", 2.5),
		toFloor("Peak memory, less the agent's", r.single, memory, "MB", 4),
		toZstd("Disk", r.single),
		{"Replay, the whole command", "the floor", r.single.replay.median(whole), r.single.floor.median(whole), "ms", 0.6},
		{"playhead version", "a bare Go binary", milliseconds(median(r.version)), milliseconds(median(r.bare)), "ms", 2.5},
		r.sandbox.row(),
	}
	if r.long.record == nil {
		return rows
	}
	return append(rows,
		row{"Ten times the turns: time per byte", "a tenth of the turns", r.long.record.median(perByte), r.single.record.median(perByte), "ns", 1.25},
		toZstd("  disk", r.long),
		row{"  peak memory", "last request", r.long.record.median(memory), float64(r.long.lastRequest) / 1e6, "MB", 0},
	)
}

func printTable(w io.Writer, repetitions int, rows []row) error {
	fmt.Fprintf(w, "Medians of %d, on %s/%s with %d cores and %s\n\n", repetitions, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tplayhead\tagainst\t\tratio\ttarget")
	for _, r := range rows {
		if r.base == 0 {
			fmt.Fprintf(table, "%s\t\t%s\t\t\tnot measured here\n", r.what, r.against)
			continue
		}
		ratio, target := r.ours/r.base, "none"
		if r.target > 0 {
			target = fmt.Sprintf("≤ %g×", r.target)
			if ratio > r.target {
				target += " MISSED"
			}
		}
		fmt.Fprintf(table, "%s\t%8.2f %s\t%s\t%8.2f %s\t%.2f×\t%s\n", r.what, r.ours, r.unit, r.against, r.base, r.unit, ratio, target)
	}
	return table.Flush()
}

func (s series) median(figure func(sample) float64) float64 {
	figures := make([]float64, len(s))
	for i := range s {
		figures[i] = figure(s[i])
	}
	return median(figures)
}

// median takes the upper of two middle values.
func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1e3 }
