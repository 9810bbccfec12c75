package agent

import (
	"slices"
	"strings"
)

// An invocation is an agent's arguments, sorted by what they are for.
type invocation struct {
	options  []string // how it works, which holds for any session
	prompt   []string // the first prompt, and what comes with it
	headless bool
	resumes  bool   // and not by way of a picker
	session  string // the one that it resumes, if it names one
}

// An Opening is how a conversation goes on.
type Opening struct {
	Text     string // may be empty
	Send     bool   // else it is left in the agent's composer
	Headless bool
}

// A Command is a command line that starts an agent with sessions.
type Command struct {
	Agent Agent
	start []string // up to the agent's name
	invocation
}

// ReadCommand reads a command line, if it starts an agent with sessions.
func ReadCommand(args []string) (Command, bool) {
	a, at := ByCommand(args)
	if !a.HasSessions() {
		return Command{}, false
	}
	return Command{a, args[:at+1], a.sessions.read(args[at+1:])}, true
}

// Headless reports whether the agent is told to do one job and end.
func (c Command) Headless() bool { return c.headless }

// Resumes reports whether the agent is told to go on with the latest session, or with a named one.
func (c Command) Resumes() (session string, resumes bool) { return c.session, c.resumes }

// LosesWorktree reports whether the agent is told to make a worktree, and [Command.With] cannot lead back there.
func (c Command) LosesWorktree() bool {
	return slices.ContainsFunc(split(c.prompt, "", ""), func(a argument) bool { return a.is("-w --worktree") })
}

// With returns the command with another opening, and no session. It also
// returns what is left of the opening to be typed.
func (c Command) With(opening Opening) (args []string, typed Opening) {
	i := invocation{options: c.options, headless: opening.Headless}
	if opening.Text != "" {
		if i.prompt = c.Agent.sessions.open(opening); i.prompt == nil {
			typed = opening
		}
	}
	return slices.Concat(c.start, c.Agent.sessions.write(i, "")), typed
}

// An argument is a flag with its values, or else one operand.
type argument struct {
	flag  string
	words []string // as they were given, the flag too
	value string   // the first
}

func (a argument) is(flags string) bool { return isAmong(a.flag, flags) }

func isAmong(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// split takes a command line apart, given the flags that take a value and those
// that take many. Any other is taken to have none: then the worst that an unknown
// flag does is to make the agent complain, and never to send an old prompt again.
func split(args []string, valued, lists string) (all []argument) {
	isFlag := func(word string) bool { return strings.HasPrefix(word, "-") && word != "-" }
	for i, onlyOperands := 0, false; i < len(args); {
		next, end := argument{value: args[i]}, i+1
		if args[i] == "--" && !onlyOperands {
			i, onlyOperands = end, true
			continue
		}
		if isFlag(args[i]) && !onlyOperands {
			var joined bool
			next.flag, next.value, joined = strings.Cut(args[i], "=")
			for !joined && end < len(args) && !isFlag(args[end]) && (next.is(lists) || next.is(valued) && end == i+1) {
				next.value, end = args[i+1], end+1
			}
		}
		next.words = args[i:end]
		all, i = append(all, next), end
	}
	return all
}

// asOperands returns words so that none can be taken for a flag, or for a flag's value.
func asOperands(words ...string) []string {
	if len(words) == 0 {
		return nil
	}
	return append([]string{"--"}, words...)
}

// given returns words if a condition holds.
func given(condition bool, words ...string) []string {
	if !condition {
		return nil
	}
	return words
}

// without drops some flags from options.
func without(options []string, flags, valued, lists string) (kept []string) {
	for _, a := range split(options, valued, lists) {
		if !a.is(flags) {
			kept = append(kept, a.words...)
		}
	}
	return kept
}
