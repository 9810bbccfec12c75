//go:build linux

package main

import (
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// sandboxIfAsked makes every `playhead record` of a subtest of
// [TestSandboxKeepsTheTerminal] a sandboxed one.
func sandboxIfAsked(t *testing.T, p *testkit.Project) {
	if strings.HasPrefix(t.Name(), "TestSandboxKeepsTheTerminal/") {
		b := newBoxedProject(t, p, testUsers()[0])
		b.outside(`mkdir $BASE/wrapper; printf '#!/bin/sh\nshift; exec %s record --sandbox "$@"\n' $BASE/bin/playhead >$BASE/wrapper/playhead
			chmod +x $BASE/wrapper/playhead`)
		b.addToPath(b.base + "/wrapper")
	}
}

// Left out are the tests whose agent reaches for the host's process.
func TestSandboxKeepsTheTerminal(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*testing.T){
		"only where the user has one": TestTerminalOnlyWhereTheUserHasOne,
		"mode and size":               TestTerminalHasTheUsersModeAndSize,
		"every byte":                  TestTerminalPassesEveryByteInRawMode,
		"typed ahead":                 TestTerminalKeepsWhatWasTypedAhead,
		"Ctrl-C":                      TestTerminalCtrlC,
		"Ctrl-Z and fg":               TestTerminalCtrlZAndFg,
		"Ctrl-Z without job control":  TestTerminalCtrlZWithoutJobControlDoesNothing,
		"bg":                          TestTerminalBg,
		"kill of a stopped job":       TestTerminalKillOfAStoppedJob,
		"a background read":           TestTerminalBackgroundRunStopsToRead,
		"job control of its own":      TestTerminalAgentWithJobControlOfItsOwn,
		"hang-up":                     TestTerminalHangUpReachesTheAgent,
		"prompts in a pipeline":       TestTerminalPromptsWorkInAPipeline,
		"keys of a pager":             TestTerminalKeysOfAPagerAreLeftAlone,
		"keys of the program before":  TestTerminalKeysOfTheProgramBeforeUsAreLeftAlone,
		"signals":                     TestSignalsReachTheAgentOnce,
		"ignored signals":             TestSignalsIgnoredAtLaunchStayIgnored,
		"pipes apart":                 TestPipesAreApartAndByteForByte,
		"pipes joined":                TestPipesKeepTheirOrderWhenJoined,
		"pipes that close":            TestPipesThatCloseEndTheAgentAndNotTheHost,
		"vim":                         editWithVim,
	} {
		t.Run(name, test)
	}
}

func editWithVim(t *testing.T) {
	testkit.Need(t, "vim", "install it")
	s := newUserShell(t, `echo "pid $PPID's child"; exec vim -u NONE -n note`)
	s.WriteFile("note", "first\n")
	s.enter(recordAgent)
	s.expect("pid 1's child")
	s.expect("first")
	s.press("osecond\x1b:suspend\r")
	s.prompt(148)
	s.enter("fg")
	s.expect("second")
	s.press(":wq\r")
	s.prompt(0)
	wantEqual(t, "the note", s.ReadFile("note"), "first\nsecond\n")
}
