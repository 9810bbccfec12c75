package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/build"
)

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false // a newcomer's commands come first
	root := &cobra.Command{
		Use:   "playhead",
		Short: "Record a coding agent, replay it offline, and see what it did",
		Example: `  playhead demo                 see it work, with no key
  playhead record -- claude     work as usual
  playhead show last            every call of that run
  playhead replay last          the same run again, offline`,
		Version:       build.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(usageError)
	for _, group := range commandGroups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}

// A commandGroup is one section of the help.
type commandGroup struct {
	title    string
	commands []*cobra.Command
}

func commandGroups() []commandGroup {
	group := func(title string, commands ...*cobra.Command) commandGroup { return commandGroup{title, commands} }
	return []commandGroup{
		group("Run an agent", newDemoCommand(), newRecordCommand(), newReplayCommand(), newForkCommand(), newRewindCommand(), newWorkflowCommand(), newWorkflowActionCommand(), newMCPCommand(), newDemoAgentCommand()),
		group("See what it did", newRunsCommand(), newSearchCommand(), newShowCommand(), newDiffCommand(), newLogCommand(), newRestoreCommand()),
		group("Watch", newDashboardCommand(), newTerminalsCommand(), newConfinedShellCommand(), newAttachCommand(), newTUICommand(), newApprovalsCommand(), newAnswerCommand(true), newAnswerCommand(false)),
		group("Work with several", newTaskCommand(), newAttendCommand(), newThreadCommand(), newNoteCommand(), newHooksCommand()),
		group("Share it, and keep it as a test",
			newPackCommand(), newUnpackCommand(), newTestCommand(), newExportCommand(), newImportCommand(), newRedactCommand(), newTestOneCommand()),
		group("Reach the team", newIntegrationCommand(), newTelemetryCommand(), newCollectorCommand(), newDeliverCommand()),
		group("Look after it", newRmCommand(), newGCCommand(), newTrustCommand(), newVaultCommand(), newAuditCommand(), newDoctorCommand(), newVersionCommand(), newManCommand(), newDoctorProbeCommand()),
	}
}

func usageError(cmd *cobra.Command, err error) error {
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		err = errors.New(strings.Replace(err.Error(), number.Error(), "that is no number which it takes", 1))
	}
	return withHint(err, fmt.Sprintf("usage: %s; see `%s --help`", cmd.UseLine(), cmd.CommandPath()))
}

// wantArgs checks that there are between least and most arguments; most is -1 for no limit.
func wantArgs(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, fmt.Errorf("%s needs %s", cmd.Name(), what))
		case most >= 0 && len(args) > most:
			return usageError(cmd, fmt.Errorf("%s has no use for %q", cmd.Name(), args[most]))
		}
		return nil
	}
}
