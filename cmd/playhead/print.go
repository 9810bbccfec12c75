package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"github.com/playhead/playhead/internal/termtext"
)

// printJSON also escapes the control characters that JSON lets through.
func printJSON(value any) error {
	var text, safe strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range text.String() {
		if r >= unicode.MaxASCII && termtext.Unsafe(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(os.Stdout, safe.String())
	return err
}

// printBytes writes recorded bytes exactly, unless a terminal would act on them.
func printBytes(data []byte) error {
	if term.IsTerminal(int(os.Stdout.Fd())) {
		data = []byte(termtext.Escape(strings.ReplaceAll(string(data), "\r\n", "\n")))
	}
	_, err := os.Stdout.Write(data)
	return err
}

// printTable aligns rows, and escapes each cell onto one line.
func printTable(rows [][]string) error {
	const widestCell = 400
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = termtext.Line(cell, widestCell)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width < 40 {
		width = 2 * widestCell
	}
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Println(termtext.Shorten(strings.TrimRight(line, " \n"), width)); err != nil {
			return err
		}
	}
	return nil
}

// printText prints recorded text, escaped, with each line indented.
func printText(indent, text string) {
	for line := range strings.Lines(termtext.Escape(text)) {
		fmt.Println(strings.TrimRight(indent+line, " \n"))
	}
}
