package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/testkit"
)

// The tests that call newRoot are not parallel, since it sets a variable of cobra's.

func TestTheManualShowsOnlyRealCommands(t *testing.T) {
	root, calls := newRoot(), 0
	for _, page := range readManual(t) {
		for _, block := range page.blocks {
			calls += checkScript(t, page.name, block.script())
		}
		for _, mention := range regexp.MustCompile("`playhead ([^`]+)`").FindAllStringSubmatch(page.prose, -1) {
			checkMention(t, page.name, root, mention[1])
		}
	}
	if calls < 100 {
		t.Errorf("only %d commands were found in the manual", calls)
	}
}

func TestTheTableOfCommandsIsWhole(t *testing.T) {
	root, page := newRoot(), readPage(t, "docs/commands.md")
	table, _, _ := strings.Cut(page.prose, "## Exit codes")
	var listed []*cobra.Command
	for _, cell := range regexp.MustCompile("(?m)^\\| (`.*?) \\|").FindAllStringSubmatch(table, -1) {
		for _, usage := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cell[1], -1) {
			listed = append(listed, checkMention(t, page.name, root, usage[1])...)
		}
	}
	for _, cmd := range offeredCommands(root) {
		if !cmd.HasAvailableSubCommands() && !slices.Contains(listed, cmd) {
			t.Errorf("%s lacks %s", page.name, cmd.CommandPath())
		}
	}
}

func TestTheManualsSettingsCanBeRead(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	for _, page := range readManual(t) {
		for _, block := range page.blocks {
			otherFile := strings.Contains(block.text, "[[after]]") || strings.Contains(block.text, "[[rule]]") // a workflow, or input checks
			if block.language == "toml" && !otherFile {
				p.WriteFile(filepath.Join(p.Home, ".config/playhead/config.toml"), block.text)
				if result := p.Run("redact", "list"); result.Code != 0 {
					t.Errorf("%s: %s", page.name, result.Stderr)
				}
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#"]*?)(?:#([^)]*))?(?: "\w+")?\)`)
	index := readPage(t, "README.md").prose
	for _, page := range readManual(t) {
		if strings.HasPrefix(page.name, "docs/") && !strings.Contains(index, "]("+page.name+")") {
			t.Errorf("README.md does not list %s", page.name)
		}
		for _, found := range link.FindAllStringSubmatch(regexp.MustCompile("`[^`\n]*`").ReplaceAllString(page.prose, ""), -1) {
			target, anchor := page.name, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page.name), found[1])
			}
			if _, err := os.Stat(filepath.Join(testkit.Root(t), target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page.name, target)
			} else if anchor != "" && !slices.Contains(anchorsOf(readPage(t, target)), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", page.name, anchor, target)
			}
		}
	}
}

// anchorsOf spells a page's headings as GitHub does.
func anchorsOf(page manualPage) (anchors []string) {
	dropped := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page.prose, -1) {
		anchors = append(anchors, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestTheHelpHasRealExamples(t *testing.T) {
	root := newRoot()
	remark, bare := regexp.MustCompile(`(\S)  +\S.*`), regexp.MustCompile(`^[a-z-]+$`)
	for _, cmd := range append(offeredCommands(root), root) {
		if _, agents, _ := strings.Cut(cmd.UseLine(), "-- "); strings.Contains(agents, "[flags]") {
			t.Errorf("%q has flags where they would be the agent's", cmd.UseLine())
		}
		if cmd.Example == "" && !bare.MatchString(cmd.Use) {
			t.Errorf("%s takes arguments, and has no example", cmd.CommandPath())
		}
		checkScript(t, "the help of "+cmd.CommandPath(), remark.ReplaceAllString(cmd.Example, "$1"))
	}
}

func TestTheShellIsOfferedRuns(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	offered := func(line string) string {
		answer := p.MustRun(append(strings.Fields("__complete "+line), "")...).Stdout
		return strings.Join(regexp.MustCompile(`(?m)^\w+`).FindAllString(answer, -1), " ")
	}
	wantEqual(t, "runs without a store", offered("show"), "")
	p.sh("playhead record --name one -- true; playhead record --name two -- true")
	for line, want := range map[string]string{
		"show": "last two one", "show one": "", "diff one": "last two one", "rm one two": "last two one",
		"restore one": "", "export": "html har cast", "export html": "last two one",
	} {
		wantEqual(t, "after "+line, offered(line), want)
	}
}
