package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/schedule"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/worker"
	"github.com/playhead/playhead/store"
)

func newNoteScheduleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schedule NOTE --terminal ID --at TIME",
		Short: "Have a note typed into an agent's terminal, as your prompt",
		Long: `Have a note typed into an agent's terminal, as your prompt. If its time passes
while the machine sleeps, or an agent changes it first, it is held, and asks you.`,
		Args: wantArgs(1, 1, wantsNote),
	}
	var wish schedule.Wish
	cmd.Flags().StringVar(&wish.Terminal, "terminal", "", "the `ID` of a terminal that is recording an agent")
	cmd.Flags().StringVar(&wish.At, "at", "", "the `TIME`: now, 20m, 18:30, or a date and time")
	cmd.Flags().StringVar(&wish.Every, "every", "", "again after each `SPAN`, such as 2h")
	cmd.Flags().StringVar(&wish.Grace, "grace", "", "how late a `SPAN` it may be without asking (default 2m)")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if wish.Terminal == "" || wish.At == "" {
			return usageError(cmd, errors.New("schedule needs --terminal and --at"))
		}
		return withNote(args[0], func(st *store.Store, n note.Note) error {
			added, err := schedule.Add(st, n, wish)
			if errors.Is(err, terminal.ErrNotFound) {
				return withHint(err, listTerminalsHint)
			} else if err != nil {
				return err
			}
			say("%s goes to terminal %s %s", n.Title, added.Terminal, added.When())
			sayIfNobodyDelivers(st)
			if *asJSON {
				return printJSON(schedule.JSONOf(added)[0])
			}
			_, err = fmt.Println(added.ID)
			return err
		})
	}
	return cmd
}

func newNoteSchedulesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "schedules", Short: "List the scheduled notes, and what became of them", Args: wantArgs(0, 0, "")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		return withNotes(func(st *store.Store) error {
			list, err := schedule.List(st)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(schedule.JSONOf(list...))
			case len(list) == 0:
				say("no note is scheduled; see `playhead note schedule --help`")
				return nil
			}
			rows, waits := [][]string{{"SCHEDULE", "STATE", "WHEN", "TERMINAL", "NOTE", "WHY"}}, false
			for _, s := range list {
				n, _ := note.In(st).Get(s.Note, 0) // one that is gone has no title
				rows, waits = append(rows, []string{s.ID, string(s.State), s.When(), s.Terminal, n.Title, s.Reason}), waits || !s.IsOver()
			}
			if waits {
				defer sayIfNobodyDelivers(st)
			}
			return printTable(rows)
		})
	}
	return cmd
}

func newNoteUnscheduleCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "unschedule SCHEDULE", Short: "Cancel a schedule, or forget one that is over", Args: wantArgs(1, 1, "a schedule's id")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withNotes(func(st *store.Store) error {
			if err := schedule.Remove(st, args[0]); err != nil {
				return withHint(err, "`playhead note schedules` lists them")
			} else if *asJSON {
				return printJSON(map[string]any{"removed": args[0]})
			}
			say("removed schedule %s", args[0])
			return nil
		})
	}
	return cmd
}

func sayIfNobodyDelivers(st *store.Store) {
	if !worker.IsRunning(st) {
		say("nothing is sent while no dashboard runs; start one with `playhead dashboard --detach`")
	}
}
