package config

import (
	"errors"
	"slices"
	"strings"
)

// Tools says which tools only read and which write, whatever they say of
// themselves. Each pattern is for a call's label, and * in it stands for any text.
type Tools struct {
	Reads  []string `toml:"reads"`
	Writes []string `toml:"writes"`
}

// IsWrite reports whether a call writes, given whether it would without these settings.
func (t Tools) IsWrite(label string, byItself bool) bool {
	fits := func(pattern string) bool { return fitsWildcards(pattern, label) }
	return slices.ContainsFunc(t.Writes, fits) || byItself && !slices.ContainsFunc(t.Reads, fits)
}

func fitsWildcards(pattern, text string) bool {
	pieces := strings.Split(pattern, "*")
	if len(pieces) == 1 {
		return pattern == text
	}
	text, fits := strings.CutPrefix(text, pieces[0])
	for i := 1; i < len(pieces)-1 && fits; i++ {
		_, text, fits = strings.Cut(text, pieces[i])
	}
	return fits && strings.HasSuffix(text, pieces[len(pieces)-1])
}

// add merges a table in, or returns the key that is at fault.
func (t *Tools) add(table Tools) (key string, err error) {
	isWrong := func(pattern string) bool { return strings.TrimSpace(pattern) == "" || strings.Contains(pattern, "://") }
	err = errors.New(`name a tool as "send_email", "github/get_*" or "POST api.example.com/search"`)
	if slices.ContainsFunc(table.Reads, isWrong) {
		return "reads", err
	} else if slices.ContainsFunc(table.Writes, isWrong) {
		return "writes", err
	}
	t.Reads, t.Writes = append(t.Reads, table.Reads...), append(t.Writes, table.Writes...)
	return "", nil
}
