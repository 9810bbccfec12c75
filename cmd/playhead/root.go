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
  playhead dashboard            its calls, terminal and files, on one timeline
  playhead rewind               back in the agent at an earlier prompt
  playhead replay last          the same run again, offline`,
		Version:       build.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(usageError)
	groups := commandGroups()
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	addHelp(root, groups[len(groups)-1].title)
	completeRuns(root)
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
		group("Start here", newDemoCommand(), newRecordCommand(), newDashboardCommand(), newRewindCommand(), newReplayCommand(), newDemoAgentCommand()),
		group("See what it did", newRunsCommand(), newShowCommand(), newSearchCommand(), newLogCommand(), newTUICommand()),
		group("Try another way", newForkCommand(), newDiffCommand(), newRestoreCommand()),
		group("Share it, and keep it as a test",
			newPackCommand(), newUnpackCommand(), newTestCommand(), newExportCommand(), newImportCommand(), newRedactCommand(), newMCPCommand(), newTestOneCommand()),
		group("Work with several agents",
			newTaskCommand(), newAttendCommand(), newThreadCommand(), newNoteCommand(), newWorkflowCommand(), newWorkflowActionCommand(),
			newTerminalsCommand(), newConfinedShellCommand(), newAttachCommand(), newHooksCommand()),
		group("Stay in control", newVaultCommand(), newApprovalsCommand(), newAnswerCommand(true), newAnswerCommand(false), newTrustCommand(), newAuditCommand()),
		group("Reach the team", newIntegrationCommand(), newTelemetryCommand(), newCollectorCommand(), newDeliverCommand()),
		group("Look after it", newRmCommand(), newGCCommand(), newDoctorCommand(), newVersionCommand(), newManCommand(), newDoctorProbeCommand()),
	}
}
