package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

func printRun(run trace.Run, detail view.Detail) error {
	started := run.Started.Format(time.DateTime)
	if !run.Ended.IsZero() {
		started += ", took " + view.Duration(run.Ended.Sub(run.Started))
	}
	commits := run.StartCommit
	if run.EndCommit != "" && run.EndCommit != run.StartCommit {
		commits = cmp.Or(commits, "none") + " -> " + run.EndCommit
	}
	var imported string
	if run.Imported {
		imported = "yes, so someone else may have chosen its command and its answers"
	}
	if err := printFacts([][]string{
		{"run", run.ID}, {"name", run.Name}, {"imported", imported}, {view.Descent(run), run.Parent}, {"prompt", run.Title},
		{"command", view.Command(run.Command)}, {"agent", strings.TrimSpace(run.Agent.Name + " " + run.Agent.Version + " " + run.Agent.Path)},
		{"folder", run.Workspace}, {"commit", commits}, {"started", started}, {"outcome", view.Outcome(run)},
		{"total", totals(run.Totals, tape.Tally{})}, {"not recorded", hostList(run.Hosts)}, {"problem", run.Problem},
		{"changed", pathList(detail.Changed)}, {"left out", leftOutList(detail.LeftOut)}, {"no files", run.Files.Missing},
	}); err != nil {
		return err
	}
	for _, finding := range run.Findings {
		fmt.Println()
		printText("", finding)
	}
	return errors.Join(printCalls(detail.Calls), printChanges(detail.Calls), printEvents(detail.Events))
}

func printCalls(calls []view.Call) error {
	if len(calls) == 0 {
		return nil
	}
	fmt.Println()
	rows := [][]string{{"CALL", "KIND", "ROLE", "MODEL", "STATUS", "IN", "OUT", "COST", "ANSWER"}}
	for _, c := range calls {
		rows = append(rows, []string{
			strconv.Itoa(c.N), string(c.Kind), string(c.Role), termtext.Shorten(orDash(c.Model), 40), callStatus(c),
			tokens(c.InputTokens), tokens(c.OutputTokens), callCost(c), termtext.Flatten(gist(c), 160),
		})
	}
	return printTable(rows)
}

func printEvents(events []view.Event) error {
	if len(events) == 0 {
		return nil
	}
	fmt.Println()
	rows := [][]string{{"AFTER CALL", "EVENT", "OUTCOME", "WHAT"}}
	for _, e := range events {
		rows = append(rows, []string{strconv.Itoa(e.AfterCall), string(e.Kind), cmp.Or(e.Result(), "-"), e.Name})
	}
	return printTable(rows)
}

func printChanges(calls []view.Call) error {
	rows := [][]string{{"CALL", "CHANGED"}}
	for _, c := range calls {
		if len(c.Files) > 0 {
			rows = append(rows, []string{strconv.Itoa(c.N), pathList(c.Files)})
		}
	}
	if len(rows) == 1 {
		return nil
	}
	fmt.Println()
	return printTable(rows)
}

// pathList is one line. --call and --json give all.
func pathList(paths []string) string {
	const shown = 8
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}

func leftOutList(files []view.LeftOut) string {
	texts := make([]string, len(files))
	for i, file := range files {
		texts[i] = file.Path + " (" + file.Reason + ")"
	}
	return pathList(texts)
}

// printFacts leaves out the facts that have no value.
func printFacts(facts [][]string) error {
	return printTable(slices.DeleteFunc(facts, func(fact []string) bool { return fact[1] == "" }))
}

func orDash(text *string) string {
	if text == nil {
		return "-"
	}
	return *text
}

func tokens(count *int64) string {
	if count == nil {
		return "-"
	}
	return view.Tokens(*count)
}

func callCost(c view.Call) string {
	if c.Kind != trace.ModelCall {
		return "-"
	}
	return view.Cost(c.Cost)
}

func callStatus(c view.Call) string {
	words := []string{strconv.Itoa(c.Status)}
	switch {
	case c.Tool == nil:
	case c.Tool.Blocked:
		words[0] = "blocked"
	case !c.Complete:
		words = nil
	case c.Tool.Outcome()[0].Failed:
		words[0] = "failed"
	default:
		words[0] = "ok"
	}
	if !c.Complete {
		words = append(words, string(c.Ending))
	}
	if c.Match != nil {
		words = append(words, string(*c.Match))
	}
	return strings.Join(words, " ")
}

// gist says in a line what a call came to.
func gist(c view.Call) string {
	var asker string
	if c.AskedBy != nil {
		asker = fmt.Sprintf("(for call %d) ", *c.AskedBy)
	}
	switch {
	case c.Tool != nil:
		return asker + c.Tool.Gist()
	case c.Kind != trace.ModelCall:
		return asker + c.Method + " " + c.Origin + c.Path
	case c.Error != nil:
		return *c.Error
	}
	words := []string{termtext.Flatten(c.Text, 80)}
	for _, tool := range c.ToolCalls {
		words = append(words, tool.Name, string(tool.Input))
	}
	return strings.Join(words, " ")
}

func printStep(step view.Step, c view.Call) error {
	role := string(c.Role)
	if c.Follows != nil {
		role += fmt.Sprintf(", follows call %d", *c.Follows)
	} else if c.AskedBy != nil {
		role += fmt.Sprintf(", asked for by call %d", *c.AskedBy)
	}
	call, status := []string{"call", fmt.Sprintf("%d, %s", c.N, role)}, []string{"status", callStatus(c) + ", took " + view.Duration(step.Call.Duration)}
	facts := [][]string{
		call, {"request", c.Method + " " + c.Origin + c.Path}, {"model", step.Call.Model}, status,
		{"tokens", fmt.Sprintf("%s in (%s cached), %s out", tokens(c.InputTokens), tokens(c.CachedTokens), tokens(c.OutputTokens))},
		{"cost", callCost(c)}, {"error", step.Answer.Error},
	}
	speaker := trace.Speaker("answer")
	if c.Tool != nil {
		speaker = "with the result"
		facts = [][]string{call, {"effect", string(c.Tool.Effect)}, status}
		step.Answer.Blocks = append([]trace.Block{c.Tool.Use()}, c.Tool.Outcome()...)
	}
	if err := printFacts(facts); err != nil {
		return err
	}
	for _, turn := range append(step.Turns, trace.Turn{Speaker: speaker, Blocks: step.Answer.Blocks}) {
		for _, block := range turn.Blocks {
			printBlock(turn.Speaker, block)
		}
	}
	if len(c.Files) > 0 {
		fmt.Println("\nchanged:")
	}
	for _, path := range c.Files {
		fmt.Println("  " + termtext.Line(path, 4096))
	}
	return nil
}

func printBlock(speaker trace.Speaker, block trace.Block) {
	heading, body := string(speaker), block.Text
	switch block.Kind {
	case trace.Text:
		if speaker == trace.System {
			body = termtext.Flatten(body, 100)
		}
	case trace.Thinking:
		heading = "thinking"
	case trace.ToolUse:
		heading, body = "tool call "+block.Name, string(block.Input)
	case trace.ToolResult:
		if heading = "tool result"; block.Failed {
			heading = "tool error"
		}
	case trace.Media:
		body = "[" + cmp.Or(block.MediaType, "attachment") + "]"
	case trace.ToolOffer, trace.Unknown:
		body = "[" + cmp.Or(block.Name, string(block.Kind)) + "]"
	}
	fmt.Printf("\n%s:\n", termtext.Line(heading, 100))
	const longestBlock = 50_000
	if printText("  ", termtext.Shorten(body, longestBlock)); len(body) > longestBlock {
		fmt.Printf("  (%s in all; --request and --response give every byte)\n", view.Size(int64(len(body))))
	}
}
