package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
)

func newTaskNoticesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "notices", Short: "Show what agents have told you in the last day", Args: wantArgs(0, 0, "")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		return atDesk(func(d desk) error {
			notices, err := d.Notices(time.Now().Add(-board.NoticeLife))
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(notices)
			case len(notices) == 0:
				say("no agent has sent a notice in the last day")
			}
			for _, e := range notices {
				printText("", e.Time.Format(time.DateTime)+"  "+e.By.String()+", run "+e.By.Run)
				printText("  ", e.Text)
			}
			return nil
		})
	}
	return cmd
}

func newTaskReviewerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "reviewer RUN", Short: "Let a running agent verify tasks", Args: wantArgs(1, 1, "a run"),
		Long: "Let a running agent that has used the board verify the tasks that it had no part in.\n" +
			"To have each task of a thread checked, give `playhead thread edit` a --reviewer instead.",
	}
	off := cmd.Flags().Bool("off", false, "make it a contributor again")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return atDesk(func(d desk) error {
			run, err := findRun(d.project.Store, args[0])
			if err != nil {
				return err
			}
			seat, err := d.SetReviewer(run.ID, !*off)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(seat)
			case seat.Reviewer:
				say("run %s is a reviewer", run.ID)
			default:
				say("run %s is a contributor", run.ID)
			}
			return nil
		})
	}
	return cmd
}
