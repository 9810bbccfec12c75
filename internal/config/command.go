package config

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// SplitCommand splits a command line into words as a shell would, and expands
// nothing: "~" and "*" stay as they are. What only a shell could do is an error.
func SplitCommand(line string) ([]string, error) {
	if strings.ContainsRune(line, 0) {
		return nil, errors.New("a command cannot hold a NUL character")
	}
	parser := syntax.NewParser(syntax.Variant(syntax.LangPOSIX), syntax.KeepComments(true))
	script, err := parser.Parse(strings.NewReader(line), "")
	switch {
	case err != nil:
		return nil, fmt.Errorf("the command cannot be split into words (%w): check its quotes", err)
	case len(script.Last) > 0:
		return nil, needsShell("a comment")
	case len(script.Stmts) == 0:
		return nil, errors.New("the command is empty")
	case len(script.Stmts) > 1:
		return nil, needsShell("more than one command")
	}
	statement := script.Stmts[0]
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	_, isChain := statement.Cmd.(*syntax.BinaryCmd)
	switch {
	case len(statement.Redirs) > 0:
		return nil, needsShell("a redirection")
	case len(statement.Comments) > 0:
		return nil, needsShell("a comment")
	case isChain:
		return nil, needsShell("a pipe, && or ||")
	case !isCall || statement.Background || statement.Negated:
		return nil, needsShell("a shell's own syntax")
	case len(call.Assigns) > 0:
		return nil, errors.New("no shell reads the command, so it cannot start with NAME=value: put `env` before that")
	}
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		if words[i], err = literal(word.Parts, false); err != nil {
			return nil, err
		}
	}
	if words[0] == "" {
		return nil, errors.New("the command names no program")
	}
	return words, nil
}

func needsShell(what string) error {
	return fmt.Errorf("no shell reads the command, so it cannot have %s: put that in single quotes if it is text, or write sh -c '…'", what)
}

// literal returns the parts of a word without their quotes.
func literal(parts []syntax.WordPart, inQuotes bool) (string, error) {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(unescape(part.Value, inQuotes))
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			text, err := literal(part.Parts, true)
			if err != nil {
				return "", err
			}
			word.WriteString(text)
		default:
			return "", needsShell("a variable or a substitution")
		}
	}
	return word.String(), nil
}

// unescape drops the backslashes that quote. In double quotes only a few do.
func unescape(text string, inQuotes bool) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!inQuotes || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
