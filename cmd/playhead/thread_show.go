package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/terminal"
)

func newThreadListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the threads, the oldest first", Args: wantArgs(0, 0, "")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		return atDesk(func(d desk) error {
			threads, err := d.Threads()
			every, noTasks := d.Tasks()
			switch err = errors.Join(err, noTasks); {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(threads)
			case len(threads) == 0:
				say("there are no threads; add one with `playhead thread add TITLE`")
				return nil
			}
			rows := [][]string{{"THREAD", "DONE", "FOR YOU", "REVIEWER", "TITLE"}}
			for _, t := range threads {
				tasks, count := tasksOf(t, every), map[board.State]int{}
				for _, one := range tasks {
					count[one.State]++
				}
				rows = append(rows, []string{
					board.ShortID(t.ID), fmt.Sprintf("%d of %d", count[board.Done], len(tasks)),
					strconv.Itoa(count[board.AwaitingAcceptance] + count[board.Failed]), cmp.Or(describeRecipe(t.Reviewer), "-"), t.Title,
				})
			}
			return printTable(rows)
		})
	}
	return cmd
}

// A wholeThread is what `thread show` prints.
type wholeThread struct {
	board.Thread
	Tasks     []board.Task `json:"tasks"`
	Notes     []string     `json:"notes"`
	Secrets   []string     `json:"secrets"`
	Terminals []string     `json:"terminals"`

	noteTitles []string
}

func newThreadShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show THREAD", Short: "Show a thread, with its tasks, notes, secrets and terminals", Args: wantArgs(1, 1, wantsThread)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return atDesk(func(d desk) error {
			t, err := d.wholeThread(args[0])
			if err != nil {
				return err
			} else if *asJSON {
				return printJSON(t)
			}
			limit := ""
			setIf(t.Limit > 0, &limit, fmt.Sprint(t.Limit, " at once"))
			err = printFacts([][]string{
				{"Thread", t.ID}, {"Title", t.Title}, {"Agent", t.Agent}, {"Reviewer", describeRecipe(t.Reviewer)}, {"Limit", limit},
				{"Locked to", strings.Join(t.Folders, ", ")}, {"Notes", strings.Join(t.noteTitles, ", ")},
				{"Secrets", strings.Join(t.Secrets, ", ")}, {"Terminals", strings.Join(t.Terminals, ", ")},
			})
			printPart("Objective", t.Objective)
			printPart("Plan", t.Plan)
			if err != nil || len(t.Tasks) == 0 {
				return err
			}
			fmt.Println()
			return d.printTaskTable(t.Tasks)
		})
	}
	return cmd
}

func (d desk) wholeThread(ref string) (wholeThread, error) {
	thread, err := d.Thread(ref)
	every, noTasks := d.Tasks()
	folder, noFolder := terminal.FolderOf(d.project.Store.Dir())
	if err = errors.Join(err, noTasks, noFolder); err != nil {
		return wholeThread{}, err
	}
	held, err := d.project.Holdings(thread.ID, folder.List())
	if held.VaultProblem != nil {
		say("warning: its secrets cannot be listed: %v", held.VaultProblem)
	}
	t := wholeThread{Thread: thread, Tasks: tasksOf(thread, every), Notes: []string{}, Secrets: []string{}, Terminals: []string{}}
	for _, n := range held.Notes {
		t.Notes, t.noteTitles = append(t.Notes, n.ID), append(t.noteTitles, n.Title)
	}
	for _, secret := range held.Secrets {
		t.Secrets = append(t.Secrets, secret.Name)
	}
	for _, open := range held.Terminals {
		t.Terminals = append(t.Terminals, open.ID)
	}
	return t, err
}
