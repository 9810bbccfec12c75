package main

import "github.com/spf13/cobra"

func shareGroup() commandGroup {
	return commandGroup{"Share it, and keep it as a test", []*cobra.Command{
		newPackCommand(),
		newUnpackCommand(),
		newImportCommand(),
		newTestCommand(), newTestOneCommand(),
	}}
}
