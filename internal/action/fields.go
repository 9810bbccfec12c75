package action

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxField keeps a value well under the 128 KiB that Linux allows an argument.
const maxField = 64 << 10

// Fields are all that a front end may say about an action. An empty one counts
// as absent, as a form sends it.
type Fields struct {
	Run     string `json:"run"`     // an id, a prefix, a name or "last"
	Other   string `json:"other"`   // the run to compare it with
	At      Scalar `json:"at"`      // a call's number
	Model   string `json:"model"`   // for a fork's live calls
	Say     string `json:"say"`     // the person's words, added where a fork goes live, or a task goes back
	Command string `json:"command"` // as typed; only for a run that [NeedsCommand]
	Agent   string `json:"agent"`   // the name of one of [Agents]
	Sandbox Scalar `json:"sandbox"` // "off" or false turns it off
	Confirm string `json:"confirm"` // "yes" once a person has agreed

	Task       string `json:"task"`        // an id, a prefix or a title
	Thread     string `json:"thread"`      // likewise
	Attempt    Scalar `json:"attempt"`     // the number of the one that the person has read
	KeepBranch string `json:"keep_branch"` // "yes" spares a task's branch
	Force      string `json:"force"`       // "yes" lets work go that exists nowhere else
}

// A Scalar is text that JSON may also give as a number, or as true or false.
type Scalar string

// UnmarshalJSON keeps any other value as its JSON, which [Plan] then judges.
func (s *Scalar) UnmarshalJSON(value []byte) error {
	if value[0] == '"' || string(value) == "null" {
		return json.Unmarshal(value, (*string)(s))
	}
	*s = Scalar(value)
	return nil
}

// check refuses a field that the action does not take, or that no argument could hold.
func (f Fields) check(action string, takes []string) error {
	for _, field := range [][2]string{
		{"run", f.Run}, {"other", f.Other}, {"at", string(f.At)}, {"model", f.Model}, {"say", f.Say},
		{"command", f.Command}, {"agent", f.Agent}, {"sandbox", string(f.Sandbox)},
		{"task", f.Task}, {"thread", f.Thread}, {"attempt", string(f.Attempt)}, {"keep_branch", f.KeepBranch}, {"force", f.Force},
	} {
		switch name, value := field[0], field[1]; {
		case value == "":
		case !slices.Contains(takes, name):
			return badField("%s has no use for %q: it takes %s", action, name, strings.Join(takes, ", "))
		case len(value) > maxField:
			return badField("%q is longer than %d KiB", name, maxField>>10)
		case strings.ContainsRune(value, 0) || !utf8.ValidString(value):
			return badField("%q holds a NUL character, or bytes that are not UTF-8", name)
		}
	}
	return nil
}

func (f Fields) call() (int, error) {
	if f.At == "" {
		return 0, badField(`"at" is missing`)
	}
	n, err := strconv.ParseUint(strings.TrimSpace(string(f.At)), 10, 30)
	if err != nil || n == 0 {
		return 0, badField(`"at" is %q, and must be the number of a call, from 1`, f.At)
	}
	return int(n), nil
}

// atFlag writes the number anew, since the command line would read 010 as 8.
func (f Fields) atFlag() (string, error) {
	n, err := f.call()
	return "--at=" + strconv.Itoa(n), err
}

func (f Fields) wantsSandbox() (bool, error) {
	switch f.Sandbox {
	case "", "on", "true":
		return true, nil
	case "off", "false":
		return false, nil
	}
	return false, badField(`"sandbox" is %q, and must be "on" or "off"`, f.Sandbox)
}
