package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/price"
)

func newVersionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print playhead's version", Args: wantArgs(0, 0, "")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		if *asJSON {
			return printJSON(map[string]string{"version": version(), "go": runtime.Version(), "prices": price.Date})
		}
		_, err := fmt.Printf("playhead %s (%s, prices of %s)\n", version(), runtime.Version(), price.Date)
		return err
	}
	return cmd
}

// version returns what the Go toolchain stamped into the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
