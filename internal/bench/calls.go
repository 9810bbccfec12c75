package main

import (
	"context"
	"time"
)

// callTrials holds the workloads that measure recording and replay.
type callTrials struct {
	single, paced, parallel, long trial
}

func (b *bench) measureCalls(ctx context.Context) ([]row, error) {
	var r callTrials
	type entry struct {
		trial         *trial
		work          workload
		replay, weigh bool
	}
	plan := []entry{
		{trial: &r.single, work: workload{turns: b.turns, parallel: 1}, replay: true, weigh: true},
		// A paced answer takes half a second, so there are few of them.
		{trial: &r.paced, work: workload{turns: max(1, b.turns/20), parallel: 1, pace: 2 * time.Millisecond}},
		{trial: &r.parallel, work: workload{turns: b.turns, parallel: 8}},
	}
	if b.long {
		plan = append(plan, entry{trial: &r.long, work: workload{turns: 10 * b.turns, parallel: 1}, weigh: true})
	}
	for _, e := range plan {
		if e.weigh {
			if err := b.weigh(ctx, e.trial, e.work); err != nil {
				return nil, err
			}
		}
	}
	// Going round, rather than finishing one command first, spreads the
	// machine's moods over all of them.
	for range b.repetitions {
		for _, e := range plan {
			if err := b.repeat(ctx, e.trial, e.work, e.replay); err != nil {
				return nil, err
			}
		}
	}
	return r.rows(), nil
}

func (r callTrials) rows() []row {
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
	toPeer := func(what string, ours, theirs series, figure func(sample) float64, unit string) row {
		if len(theirs) == 0 {
			return row{what: what, against: "mitmproxy"}
		}
		return row{what, "mitmproxy", ours.median(figure), theirs.median(figure), unit, 0}
	}
	rows := []row{
		toFloor("Time to the first event", r.single, firstEvent, "ms", 1.5),
		toFloor("  on a paced answer", r.paced, firstEvent, "ms", 2),
		toFloor("The whole command", r.single, whole, "ms", 1.5),
		toFloor("  8 conversations at once", r.parallel, whole, "ms", 1.75),
		toFloor("CPU, less the agent's", r.single, cpu, "ms", 2.5),
		toFloor("Peak memory, less the agent's", r.single, memory, "MB", 4),
		toZstd("Disk", r.single),
		r.single.indexRow(),
		{"Replay, the whole command", "the floor", r.single.replay.median(whole), r.single.floor.median(whole), "ms", 0.6},
		toPeer("Time to the first event", r.single.record, r.single.peerRecord, firstEvent, "ms"),
		toPeer("The whole command", r.single.record, r.single.peerRecord, whole, "ms"),
		toPeer("CPU, less the agent's", r.single.record, r.single.peerRecord, cpu, "ms"),
		toPeer("Peak memory, less the agent's", r.single.record, r.single.peerRecord, memory, "MB"),
		toPeer("Disk", r.single.record, r.single.peerRecord, disk, "kB"),
		toPeer("Replay, the whole command", r.single.replay, r.single.peerReplay, whole, "ms"),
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
