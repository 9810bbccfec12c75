package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/view"
)

func newTaskListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tasks, the oldest first", Args: wantArgs(0, 0, "")}
	threadRef := cmd.Flags().String("thread", "", "only those of `THREAD`")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		return atDesk(func(d desk) error {
			tasks, err := d.Tasks()
			if err == nil && *threadRef != "" {
				var thread board.Thread
				thread, err = d.Thread(*threadRef)
				tasks = tasksOf(thread, tasks)
			}
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(tasks)
			case len(tasks) == 0:
				say("there are no tasks; add one with `playhead task add TITLE`")
				return nil
			}
			return d.printTaskTable(tasks)
		})
	}
	return cmd
}

func tasksOf(thread board.Thread, every []board.Task) []board.Task {
	return slices.DeleteFunc(slices.Clone(every), func(t board.Task) bool { return t.Thread != thread.ID })
}

func newTaskShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show TASK", Short: "Show a task, its attempts and what was said", Args: wantArgs(1, 1, wantsTask)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withTask(args[0], func(d desk, t board.Task) error {
			history, err := d.History(t.ID)
			if err != nil {
				return err
			} else if *asJSON {
				return printJSON(struct {
					board.Task
					History []board.Entry `json:"history"`
				}{t, history})
			}
			var after []string
			for _, id := range t.After {
				after = append(after, board.ShortID(id))
			}
			o := d.outlook()
			err = printFacts([][]string{
				{"Task", t.ID}, {"Title", t.Title}, {"State", o.state(t)}, {"Thread", o.threadTitle(t.Thread)}, {"After", strings.Join(after, ", ")},
				{"Run by", describeRecipe(t.Recipe)}, {"Branch", t.Branch}, {"Worktree", t.Worktree}, {"Source", t.Source}, {"Pull request", t.PullRequest},
			})
			printPart("Description", t.Description)
			for _, attempt := range t.Attempts {
				printAttempt(attempt, t.Base)
			}
			printPart("History", describeHistory(history))
			return err
		})
	}
	return cmd
}

func printAttempt(a board.Attempt, base string) {
	facts := []string{fmt.Sprint("Attempt ", a.N)}
	if len(a.Runs) > 0 {
		facts = append(facts, "run "+strings.Join(a.Runs, " and "))
	}
	if !a.Ended.IsZero() {
		facts = append(facts, view.Duration(a.Ended.Sub(a.Started)))
	}
	if a.Commit == base && base != "" {
		facts = append(facts, "no changes")
	} else if a.Commit != "" {
		facts = append(facts, "commit "+board.ShortID(a.Commit))
	}
	fmt.Println()
	printText("", strings.Join(facts, ", "))
	printText("  ", cmp.Or(a.Problem, a.Report))
	if a.Review != nil {
		printPart(strings.TrimSuffix(fmt.Sprintf("Review of attempt %d, %s, run %s", a.N, a.Review.Verdict(), a.Review.Run), ", run "), a.Review.Text)
	}
}

func describeHistory(history []board.Entry) string {
	var text strings.Builder
	for _, e := range history {
		fmt.Fprintf(&text, "%s  %s, by %s\n", e.Time.Format(time.DateTime), strings.ReplaceAll(string(e.Kind), "_", " "), e.By)
		if slices.Contains([]board.EntryKind{board.Commented, board.SentBack, board.Proposed}, e.Kind) {
			fmt.Fprintf(&text, "  > %s\n", strings.ReplaceAll(strings.TrimSpace(e.Text), "\n", "\n  > "))
		}
	}
	return text.String()
}

func describeRecipe(r board.Recipe) string {
	switch {
	case len(r.Command) > 0:
		return view.Command(r.Command)
	case r.Workflow != "":
		return strings.TrimSuffix("the workflow "+r.Workflow+", with "+r.Agent, ", with ")
	}
	return r.Agent
}

func printPart(heading, text string) {
	if text != "" {
		fmt.Println()
		printText("", heading)
		printText("  ", text)
	}
}

func newTaskDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff TASK", Short: "Show what a task has changed", Args: wantArgs(1, 1, wantsTask),
		Long: "Show what a task's branch changes. While an attempt is under way, or after one has failed,\nshow what its worktree does.",
	}
	stat := cmd.Flags().Bool("stat", false, "only list the files")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withTask(args[0], func(d desk, t board.Task) error {
			files, err := d.project.Diff(cmd.Context(), t)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(files)
			case len(files) == 0:
				say("task %s has changed nothing", board.ShortID(t.ID))
			}
			out := newPatchPrinter(true)
			out.files("", files, !*stat)
			return out.finish()
		})
	}
	return cmd
}
