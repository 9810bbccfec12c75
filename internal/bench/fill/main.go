// Command fill adds made-up runs to a store: fill DIR COUNT. Recording as many
// would take minutes, and the benchmark itself must not import the store.
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

func main() {
	if err := fill(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "fill:", err)
		os.Exit(1)
	}
}

func fill(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: fill DIR COUNT")
	}
	count, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	st, err := store.Open(args[0])
	if err != nil {
		return err
	}
	defer st.Close()
	var previous trace.Run
	for n := range count {
		run := madeUp(n, time.Now().Add(time.Duration(n-count)*time.Minute))
		if n%4 == 3 {
			run.Kind, run.Parent, run.Title, run.Verdict = trace.Replay, previous.ID, previous.Title, trace.Identical
		}
		writer, err := st.Begin(&run)
		if err != nil {
			return err
		}
		run.Status, run.Ended, run.ExitCode = trace.Finished, run.Started.Add(40*time.Second), new(0)
		if err := errors.Join(writer.Update(run), writer.Close()); err != nil {
			return err
		}
		previous = run
	}
	return nil
}

func madeUp(n int, started time.Time) trace.Run {
	agent := [...]string{"claude", "codex", "gemini"}[n%3]
	title := fmt.Sprintf("Find out why the test of package number %d is flaky, and mend it without a sleep", n)
	return trace.Run{Kind: trace.Record, Agent: trace.Agent{Name: agent}, Command: []string{agent, "-p", title}, Title: title, Started: started}
}
