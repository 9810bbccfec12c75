package agent

import (
	"slices"
	"strings"
)

// PromptWord is the word of an unknown program's command that stands for its prompt.
const PromptWord = "{prompt}"

// A permit is an option that spares an agent a question.
type permit struct {
	option string
	unless string // the options by which a person has settled that question in another way
}

// Unattended returns a command that gives an agent one prompt, and has it end by
// itself and ask nothing, so it belongs in a sandbox. A known agent keeps its
// options. Any other program gets the prompt for [PromptWord], or as its last argument.
func Unattended(args []string, prompt string) []string {
	c, known := ReadCommand(args)
	if !known {
		args = slices.Clone(args)
		if at := slices.Index(args, PromptWord); at > 0 {
			args[at] = prompt
			return args
		}
		return append(args, prompt)
	}
	for _, p := range c.Agent.permits {
		settles := func(word string) bool {
			flag, _, _ := strings.Cut(word, "=")
			return flag == p.option || isAmong(flag, p.unless)
		}
		if !slices.ContainsFunc(c.options, settles) {
			c.options = append(c.options, p.option)
		}
	}
	args, _ = c.With(Opening{Text: prompt, Send: true, Headless: true}) // nothing is left to be typed
	return args
}
