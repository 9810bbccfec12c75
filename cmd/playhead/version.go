package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/build"
	"github.com/playhead/playhead/internal/price"
)

func newVersionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print playhead's version", Args: wantArgs(0, 0, "")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		if *asJSON {
			return printJSON(map[string]string{"version": build.Version(), "go": runtime.Version(), "prices": price.Date})
		}
		_, err := fmt.Printf("playhead %s (%s, prices of %s)\n", build.Version(), runtime.Version(), price.Date)
		return err
	}
	return cmd
}
