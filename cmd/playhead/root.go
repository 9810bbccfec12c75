package main

import (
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
