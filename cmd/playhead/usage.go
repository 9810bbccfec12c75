package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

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
			return usageError(cmd, fmt.Errorf("%s needs %s", typedName(cmd), what))
		case most >= 0 && len(args) > most:
			return usageError(cmd, fmt.Errorf("%s has no use for %q", typedName(cmd), args[most]))
		}
		return nil
	}
}

func splitAtDash(cmd *cobra.Command, args []string) (own, command []string) {
	if at := cmd.ArgsLenAtDash(); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}

// beforeDash leaves the words after -- to the command that they are.
func beforeDash(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		own, command := splitAtDash(cmd, args)
		if cmd.ArgsLenAtDash() >= 0 && len(command) == 0 {
			return usageError(cmd, errors.New("a command must follow --"))
		}
		return check(cmd, own)
	}
}

// needsCommand is what a command does that only groups others.
func needsCommand(cmd *cobra.Command, _ []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return usageError(cmd, fmt.Errorf("%s needs one of %s", typedName(cmd), strings.Join(names, ", ")))
}

// typedName tells "vault rm" from "rm".
func typedName(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), "playhead ") }
