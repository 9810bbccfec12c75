package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/playhead/playhead/internal/trust"
)

var errNoTerminal = errors.New("that needs your consent, and there is no terminal to ask at")

func canAsk() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// ask returns the person's answer, in lower case.
func ask(question string) (string, error) {
	fmt.Fprint(os.Stderr, question)
	// A terminal hands over one line at a time, so the rest is left for the agent.
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	return strings.ToLower(strings.TrimSpace(answer)), err
}

func saysYes(question string) bool {
	answer, _ := ask(question + " [y/N] ")
	return answer == "y" || answer == "yes"
}

func requirePerson() error {
	if err := trust.RequirePerson(); err != nil {
		return withHint(err, "run it yourself, in a terminal that playhead is not recording")
	}
	return nil
}
