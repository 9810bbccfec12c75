package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
)

// measureIntegrations compares runs whose Slack never answers with runs that have none.
func (b *bench) measureIntegrations(ctx context.Context) ([]row, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	project, err := os.MkdirTemp(b.scratch, "connected")
	if err != nil {
		return nil, err
	}
	add := b.command(ctx, project, b.playhead, "integration", "add", "slack")
	add.Stdin = strings.NewReader("http://" + listener.Addr().String())
	if said, err := add.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, said)
	}
	recordIn := func(dir string) []string {
		return []string{"sh", "-c", `cd "$1" && PLAYHEAD_DIR=$1/.playhead exec "$0" record -- true`, b.playhead, dir}
	}
	alone := filepath.Join(b.scratch, "alone")
	if err := os.Mkdir(alone, 0o700); err != nil {
		return nil, err
	}
	// The pause is for the courier, which would otherwise be timed with the next run.
	times, err := b.timeByTurns(ctx, b.scaled(10)*b.repetitions, recordIn(alone), recordIn(project), []string{"sleep", "0.1"})
	if err != nil {
		return nil, err
	}
	return []row{{"An empty run whose Slack never answers", "one with none", times[1], times[0], "ms", 1.25}}, nil
}
