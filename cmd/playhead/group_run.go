package main

import "github.com/spf13/cobra"

func runGroup() commandGroup {
	return commandGroup{"Run an agent", []*cobra.Command{newDemoCommand(), newDemoAgentCommand(), newRecordCommand(), newReplayCommand(), newForkCommand(), newRewindCommand()}}
}
