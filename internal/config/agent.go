package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// An Agent is a command that a front end may start under `record`.
type Agent struct {
	Name    string
	Command []string
}

// agentEntry is [[agent]] as it is written. Its command is a list of words, or one line.
type agentEntry struct {
	Name    string `toml:"name"`
	Command any    `toml:"command"`
}

func (e agentEntry) parse() (agent Agent, err error) {
	if agent.Name = strings.TrimSpace(e.Name); agent.Name == "" || e.Command == nil {
		return agent, errors.New(`it needs a name and a command, such as name = "aider" and command = "aider --no-git"`)
	}
	if strings.ContainsFunc(agent.Name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return agent, fmt.Errorf("the name %q has a character that cannot be shown", agent.Name)
	}
	if line, isLine := e.Command.(string); isLine {
		agent.Command, err = SplitCommand(line)
		return agent, err
	}
	agent.Command, err = parseList(e.Command, func(word string) (string, error) {
		if strings.ContainsRune(word, 0) {
			return "", errors.New("a command cannot hold a NUL character")
		}
		return word, nil
	})
	if err == nil && (len(agent.Command) == 0 || agent.Command[0] == "") {
		err = errors.New("the command names no program")
	}
	return agent, err
}
