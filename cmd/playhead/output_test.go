//go:build linux

package main

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// newDiffedProject has two runs that differ in a prompt and in a file.
func newDiffedProject(t *testing.T) restoreProject {
	t.Helper()
	p := newRestoreProject(t)
	p.record("one", "echo one > a.txt")
	p.record("two", "echo two > a.txt", "true")
	return p
}

func TestColoursAreOnlyForATerminalThatWantsThem(t *testing.T) {
	t.Parallel()
	p := newDiffedProject(t)
	style := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	commands := [][]string{{"diff", "one", "two"}, {"log", "a.txt", "--patch"}, {"search", "step"}}
	styled := func(args []string) bool {
		c := openConsole(t, p.Project, 100, 40, args...)
		c.end("")
		return style.MatchString(c.raw.String())
	}
	for _, args := range commands {
		wantEqual(t, args[0]+" has colours at a terminal", styled(args), true)
		wantEqual(t, args[0]+" has colours in a pipe", style.MatchString(p.Run(args...).Stdout), false)
	}
	p.Setenv("NO_COLOR", "1")
	for _, args := range commands {
		wantEqual(t, args[0]+" has colours under NO_COLOR", styled(args), false)
	}

	tui := openConsole(t, p.Project, 100, 40, "tui")
	tui.see("two")
	tui.press("\r", "Run ")
	tui.press("D", `\+ two`)
	if colour := regexp.MustCompile(`\x1b\[(\d+;)*[349][0-8][;m]`).FindString(tui.raw.String()); colour != "" {
		t.Errorf("the terminal UI draws %q under NO_COLOR", colour)
	}
}

// runUnread runs playhead with a stdout that nobody reads any more, and returns
// the exit code as a shell has it.
func (p restoreProject) runUnread(args string) (code int, stderr string) {
	reader, writer, err := os.Pipe()
	check(p.t, err)
	check(p.t, reader.Close())
	defer writer.Close()
	var said strings.Builder
	cmd := p.Command(strings.Fields(args)...)
	cmd.Stdout, cmd.Stderr = writer, &said
	_ = cmd.Run()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), said.String()
	}
	return cmd.ProcessState.ExitCode(), said.String()
}

func TestAClosedPipeEndsACommandQuietly(t *testing.T) {
	t.Parallel()
	p := newDiffedProject(t)
	p.sh("playhead record -- true; playhead pack last -o goldens/a; cp -r goldens/a goldens/b")
	for _, args := range []string{"--help", "runs", "show one --json", "diff one two", "search step", "export har one -o -", "test"} {
		if code, stderr := p.runUnread(args); code != exitClosedPipe || stderr != "" {
			t.Errorf("%s: exit code %d, and it said %q", args, code, stderr)
		}
	}
	wantEqual(t, "temporary files", p.sh("ls -A $TMPDIR").Stdout, "")

	code, stderr := p.runUnread("restore one")
	wantEqual(t, "restore's exit code", code, exitClosedPipe)
	wantText(t, stderr, "to undo: playhead restore")
	p.wantFiles("a.txt", "one\n")
}

func TestLongWorkShowsProgressAtATerminal(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh("playhead record -- true; playhead pack last -o goldens/slow")
	c := openConsole(t, p.Project, 100, 10, "test", "--", "sleep", "600")
	c.see(`^playhead: testing packs: 0 of 1 \(\d+s\)`)
	c.end("\x03")
	wantEqual(t, "the line is still there", strings.Contains(c.screen.Text(), "testing packs"), false)
}
