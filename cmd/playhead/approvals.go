package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/view"
)

func newApprovalsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approvals",
		Short: "List the questions that wait for you",
		Long: `List what is held until you answer, such as a call that would destroy something.
Answer with "playhead approve ID" or "playhead deny ID". No answer in time means no.`,
		Args: wantArgs(0, 0, ""),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		waiting, err := waitingApprovals()
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(append([]approval.Approval{}, waiting...))
		case len(waiting) == 0:
			say("nothing waits for you")
			return nil
		}
		for _, a := range waiting {
			printText("", fmt.Sprintf("%s  %s", a.ID, a.Text))
			printText("          ", a.Detail+"\n"+view.ApprovalFacts(a))
		}
		say("answer with `playhead approve ID` or `playhead deny ID`")
		return nil
	}
	return cmd
}

func waitingApprovals() ([]approval.Approval, error) {
	st, err := openStore()
	if errors.Is(err, errNoStore) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer st.Close()
	return approval.Waiting(st)
}

func newAnswerCommand(yes bool) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deny ID",
		Short: "Say no to a waiting question",
		Long:  "Answer one of `playhead approvals`. The first answer counts: a later one exits 2, as does one from inside a run.",
		Args:  wantArgs(1, 1, "an id from `playhead approvals`"),
	}
	if yes {
		cmd.Use, cmd.Short = "approve ID", "Say yes to a waiting question"
	}
	cmd.Example = "  playhead " + cmd.Name() + " 3f9c"
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := requirePerson(); err != nil {
			return err
		}
		st, err := openStore()
		if err != nil {
			return err
		}
		defer st.Close()
		answered, err := approval.Answer(st, args[0], yes, approval.CommandLine)
		switch {
		case errors.Is(err, approval.ErrNotFound):
			return withHint(err, "`playhead approvals` lists this project's approvals")
		case err != nil:
			return err
		case *asJSON:
			return printJSON(answered)
		}
		say("%s: %s", answered.Outcome, answered.Text)
		return nil
	}
	return cmd
}
