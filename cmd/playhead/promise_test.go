package main

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var promise = flag.Bool("promise", false, "add what is new to testdata/promised, which is never taken from")

const promisedList = "testdata/promised/names.txt"

// A surface is every name that a program outside could rely on, one to a line.
type surface map[string]bool

func (s surface) add(words ...string) { s[strings.Join(words, " ")] = true }

func TestWhatWasPromisedIsStillThere(t *testing.T) {
	now, promised := surface{}, surface{}
	now.addCommand(newRoot())
	now.addSource(t)
	for line := range strings.Lines(string(must(os.ReadFile(promisedList))(t))) {
		promised.add(strings.TrimSpace(line))
	}

	for _, line := range slices.Sorted(maps.Keys(promised)) {
		if !now[line] {
			t.Errorf("gone, though it was promised: %s", line)
		}
	}
	for _, line := range slices.Sorted(maps.Keys(now)) {
		if !promised[line] && !*promise {
			t.Errorf("new; if it is meant to stay for good, run `make promise`: %s", line)
		}
	}
	if *promise {
		maps.Copy(promised, now)
		if err := os.WriteFile(promisedList, []byte(strings.Join(slices.Sorted(maps.Keys(promised)), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func (s surface) addCommand(cmd *cobra.Command) {
	if cmd.Hidden {
		return
	}
	s.add("command", cmd.CommandPath())
	for _, alias := range cmd.Aliases {
		s.add("command", cmd.Parent().CommandPath(), alias)
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		s.add("flag", cmd.CommandPath(), "--"+f.Name, f.Value.Type())
		if f.Shorthand != "" {
			s.add("flag", cmd.CommandPath(), "-"+f.Shorthand, "--"+f.Name)
		}
	})
	for _, below := range cmd.Commands() {
		s.addCommand(below)
	}
}
