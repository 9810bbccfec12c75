package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/restore"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// A logEntry is one step of the log.
type logEntry struct {
	Run       string          `json:"run"`
	Name      string          `json:"name"`
	Call      int             `json:"call"` // 0 for what changed before the first
	Time      time.Time       `json:"time"`
	Text      string          `json:"text"`
	ToolCalls []view.ToolCall `json:"tool_calls"`
	Files     []diff.File     `json:"files"`

	gist string
}

func newLogCommand() *cobra.Command {
	var query diff.LogQuery
	cmd := &cobra.Command{
		Use:   "log PATH",
		Short: "List the steps that changed a file or folder",
		Long: `List the steps of all runs that changed a file, or anything in a folder, newest
first. The file need not exist any more.

Replays, and a fork's calls before it went live, only repeat a recording, and
are left out unless --replays is given.`,
		Example: `  playhead log src/main.go
  playhead log src --patch --limit 3`,
		Args: wantArgs(1, 1, "a file or a folder"),
	}
	asJSON := jsonFlag(cmd)
	patch := cmd.Flags().BoolP("patch", "p", false, "show the changed lines too")
	full := cmd.Flags().Bool("full", false, "cut no patch short")
	limit := limitFlag(cmd, 50, "the newest `N` steps")
	cmd.Flags().BoolVar(&query.Replays, "replays", false, "list replayed steps too")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		query.Limit = *limit
		st, err := openStore()
		if err != nil {
			return err
		}
		defer st.Close()
		entries, err := readLog(st, args[0], query)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			say("no recorded step changed %s", args[0])
		} else if len(entries) == query.Limit {
			defer say("there may be more; --limit 0 lists all")
		}
		switch {
		case *asJSON:
			return printJSON(entries)
		case *patch || *full:
			return printLogPatches(entries, *full)
		}
		return printLogTable(entries)
	}
	return cmd
}

func readLog(st *store.Store, typed string, query diff.LogQuery) ([]logEntry, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	env := environ.Parse(os.Environ())
	// A path outside the checkout may still be in some run's.
	_, outside := restore.TreePath(typed, here, restore.Checkout(trace.Run{}, here, env))
	query.Keeps = func(run trace.Run) func(string) bool {
		folder, err := restore.TreePath(typed, here, restore.Checkout(run, here, env), run.Files.Root)
		if err != nil {
			return nil
		}
		outside = nil
		return func(path string) bool { return snapshot.Holds(folder, path) }
	}
	touches, err := diff.Log(st, query)
	if err = errors.Join(err, outside); err != nil {
		return nil, err
	}
	entries := make([]logEntry, len(touches))
	for i, t := range touches {
		entries[i] = logEntry{Run: t.Run.ID, Name: t.Run.Name, Call: t.Call.N, Time: t.Time.UTC(), ToolCalls: []view.ToolCall{}, Files: t.Files}
		if entries[i].gist = "(before any call)"; t.Call.N == 0 {
			continue
		}
		call, err := view.DescribeCall(st, t.Run, nil, t.Call)
		if err != nil {
			return nil, err
		}
		entries[i].Text, entries[i].ToolCalls, entries[i].gist = call.Text, call.ToolCalls, termtext.Flatten(gist(call), 160)
	}
	return entries, nil
}

func printLogTable(entries []logEntry) error {
	if len(entries) == 0 {
		return nil
	}
	rows := [][]string{{"RUN", "NAME", "CALL", "TIME", "CHANGE", "ANSWER"}}
	for _, e := range entries {
		change := fileSummary(e.Files[0])
		if len(e.Files) > 1 {
			change += " and " + view.Count(len(e.Files)-1, "more file")
		}
		rows = append(rows, []string{e.Run, e.Name, strconv.Itoa(e.Call), e.Time.Local().Format(time.DateTime), change, e.gist})
	}
	return printTable(rows)
}

func printLogPatches(entries []logEntry, full bool) error {
	p := newPatchPrinter(full)
	for i, e := range entries {
		if i > 0 {
			p.line(plainLine, "")
		}
		run := e.Run
		if e.Name != "" {
			run = fmt.Sprintf("%s (%s)", e.Run, e.Name)
		}
		p.line(headingLine, "run %s, call %d, %s", run, e.Call, e.Time.Local().Format(time.DateTime))
		p.line(plainLine, "  %s", e.gist)
		p.files("  ", e.Files, true)
	}
	return p.finish()
}
