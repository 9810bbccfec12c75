package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/runner"
)

// replayOptions are the flags and the command that replay and fork share.
type replayOptions struct {
	given                       runner.Spec
	strict                      bool
	guard, writes, files, input string
}

func addReplayFlags(cmd *cobra.Command, o *replayOptions) {
	flags := cmd.Flags()
	flags.StringVar(&o.given.Name, "name", "", "give the new run a `NAME`")
	flags.BoolVar(&o.strict, "strict", false, "fail on drift too")
	flags.StringVar(&o.files, "files", "recorded", "which files to start from: `recorded|current`")
	flags.StringVar(&o.input, "input", "recorded", "whose keys and standard input the agent gets: `recorded|current`")
	flags.BoolVar(&o.given.InPlace, "in-place", false, "run on the checkout as it is, and keep what the agent does to it")
	flags.BoolVar(&o.given.NoSandbox, "no-sandbox", false, "do without the sandbox, where none can be had")
	flags.StringVar(&o.guard, "guard", "block", "what to do about a connection that has no recording: `warn|block`")
	flags.StringVar(&o.writes, "writes", "block", "what to do about a tool call that writes and has no recording: `block|allow`")
	yesFlag(cmd, &o.given.Confirmed, "go ahead even if the run is imported, or must borrow the checkout")
}

// splitArgs is a command's Args: it takes one run, and keeps what follows --.
func (o *replayOptions) splitArgs(cmd *cobra.Command, args []string) error {
	args, o.given.Command = splitAtDash(cmd, args)
	return wantArgs(1, 1, "a run: an id, a name or last")(cmd, args)
}

// spec checks the flags, and returns what they ask for.
func (o *replayOptions) spec(cmd *cobra.Command) (runner.Spec, error) {
	spec := o.given
	spec.Consent = askToStart
	if o.guard != "warn" && o.guard != "block" {
		return spec, usageError(cmd, fmt.Errorf("--guard is warn or block, not %q", o.guard))
	}
	spec.Block = o.guard == "block"
	switch {
	case o.writes == "allow":
		spec.Writes = runner.AllowWrites
	case o.writes != "block":
		return spec, usageError(cmd, fmt.Errorf("--writes is block or allow, not %q", o.writes))
	case !cmd.Flags().Changed("writes"):
		spec.Writes = runner.AskWrites
	}
	if o.files != "recorded" && o.files != "current" {
		return spec, usageError(cmd, fmt.Errorf("--files is recorded or current, not %q", o.files))
	}
	if o.input != "recorded" && o.input != "current" {
		return spec, usageError(cmd, fmt.Errorf("--input is recorded or current, not %q", o.input))
	}
	spec.OwnInput = o.input == "current"
	// In place, the recorded files go over the person's only if they ask for that.
	spec.CurrentFiles = o.files == "current" || spec.InPlace && !cmd.Flags().Changed("files")
	return spec, nil
}
