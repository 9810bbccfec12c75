package main

import (
	"context"
	"net"
)

// measureTelemetry compares runs whose destination is down with runs that have none.
func (b *bench) measureTelemetry(ctx context.Context) (rows []row, err error) {
	for _, state := range []string{"refuses", "never answers"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		if state == "refuses" {
			listener.Close()
		}
		// The pause is for the courier, which would otherwise be timed with the next run.
		times, err := b.timeByTurns(ctx, b.scaled(10)*b.repetitions,
			[]string{"env", b.playhead, "record", "--", "true"},
			[]string{"env", "OTEL_EXPORTER_OTLP_ENDPOINT=http://" + listener.Addr().String(), b.playhead, "record", "--", "true"},
			[]string{"sleep", "0.1"})
		if listener.Close(); err != nil {
			return nil, err
		}
		rows = append(rows, row{"An empty run whose destination " + state, "one with none", times[1], times[0], "ms", 1.25})
	}
	return rows, nil
}
