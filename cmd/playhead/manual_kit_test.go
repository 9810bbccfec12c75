package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/playhead/playhead/internal/testkit"
)

// A manualPage is a Markdown file, parted into its fenced blocks and the rest.
type manualPage struct {
	name, path string
	prose      string
	blocks     []fencedBlock
}

type fencedBlock struct{ language, text string }

func readPage(t *testing.T, name string) manualPage {
	t.Helper()
	page := manualPage{name: name, path: filepath.Join(testkit.Root(t), name)}
	text := string(must(os.ReadFile(page.path))(t))
	fence := regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	for _, block := range fence.FindAllStringSubmatch(text, -1) {
		page.blocks = append(page.blocks, fencedBlock{block[1], block[2]})
	}
	page.prose = fence.ReplaceAllString(text, "")
	return page
}

func readManual(t *testing.T) (pages []manualPage) {
	t.Helper()
	root := testkit.Root(t)
	for _, pattern := range []string{"*.md", "docs/*.md", "sdk/*/*.md"} {
		for _, path := range must(filepath.Glob(filepath.Join(root, pattern)))(t) {
			pages = append(pages, readPage(t, must(filepath.Rel(root, path))(t)))
		}
	}
	return pages
}

// script returns what a block has the reader type: all of a shell block, and of any
// other the lines that follow a prompt, are a step of a CI job, or start playhead.
func (b fencedBlock) script() string {
	if b.language == "sh" {
		return b.text
	}
	var script strings.Builder
	typed := regexp.MustCompile(`(?m)^(?:\$ | *- run: )(.*)|^(playhead .*)`)
	for _, line := range typed.FindAllStringSubmatch(strings.ReplaceAll(b.text, "${{ matrix.shard }}", "1"), -1) {
		fmt.Fprintln(&script, line[1]+line[2])
	}
	return script.String()
}

// script returns that of the page's first block that has some words.
func (p manualPage) script(t *testing.T, words string) string {
	t.Helper()
	at := slices.IndexFunc(p.blocks, func(b fencedBlock) bool { return strings.Contains(b.script(), words) })
	if at < 0 {
		t.Fatalf("no block of %s has %q", p.name, words)
	}
	return p.blocks[at].script()
}

// checkScript finds each call of playhead in a script, and has the real command
// read its flags and count its arguments. It returns how many there were.
func checkScript(t *testing.T, where, script string) (calls int) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Errorf("%s: %v, in:\n%s", where, err, script)
		return 0
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "playhead" {
			continue
		}
		calls++
		var args []string
		for _, word := range call.Args[1:] {
			arg, err := expand.Literal(nil, word)
			if err != nil {
				arg = "output" // of a command
			}
			args = append(args, arg)
		}
		if err := checkArguments(args); err != nil {
			t.Errorf("%s: playhead %s: %v", where, strings.Join(args, " "), err)
		}
	}
	return calls
}

func checkArguments(args []string) error {
	cmd, rest, err := newRoot().Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil || cmd.Flags().Changed("help") {
		return err
	}
	given := cmd.Flags().Args()
	if cmd.HasAvailableSubCommands() && len(given) > 0 && cmd.ArgsLenAtDash() != 0 {
		return fmt.Errorf("%s has no command %q", cmd.Name(), given[0])
	}
	return cmd.ValidateArgs(given)
}

// checkMention is for a command that prose names, with any part of its usage: it
// must exist, and so must its flags. It returns the commands that were named.
func checkMention(t *testing.T, where string, root *cobra.Command, mention string) []*cobra.Command {
	t.Helper()
	mention, _, _ = strings.Cut(strings.ReplaceAll(mention, `\|`, "|"), " -- ")
	named, isName := []*cobra.Command{root}, regexp.MustCompile(`^\[?[a-z][a-z|-]*\]?$`)
	for word := range strings.FieldsSeq(mention) {
		parent := named[0]
		if !parent.HasAvailableSubCommands() || !isName.MatchString(word) {
			break
		}
		named = nil
		for name := range strings.SplitSeq(strings.Trim(word, "[]"), "|") {
			at := slices.IndexFunc(parent.Commands(), func(c *cobra.Command) bool { return c.Name() == name })
			if at < 0 {
				t.Errorf("%s: `%s`: %s has no command %q", where, mention, parent.Name(), name)
				return nil
			}
			named = append(named, parent.Commands()[at])
		}
	}
	for _, flag := range regexp.MustCompile(`--([a-z][a-z-]*)`).FindAllStringSubmatch(mention, -1) {
		if flag[1] != "help" && named[0].Flag(flag[1]) == nil {
			t.Errorf("%s: `%s`: %s has no flag %s", where, mention, named[0].Name(), flag[0])
		}
	}
	return named
}

// offeredCommands returns all that the help shows below a command.
func offeredCommands(parent *cobra.Command) (all []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			all = append(append(all, cmd), offeredCommands(cmd)...)
		}
	}
	return all
}
