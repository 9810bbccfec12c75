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
		fmt.Fprintf(table, "%s\t%8.2f %s\t%s\t%8.2f %s\t%.3g×\t%s\n", r.what, r.ours, r.unit, r.against, r.base, r.unit, ratio, target)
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
