package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/testkit"
)

// hits returns what a search finds, as "name call field" with commas between.
func (p *talker) hits(args ...string) string {
	p.t.Helper()
	var hits []struct {
		Name, Field string
		Call        int
	}
	result := p.MustRun(append([]string{"search", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &hits); err != nil || hits == nil {
		p.t.Fatalf("not an array: %v", result)
	}
	var words []string
	for _, hit := range hits {
		words = append(words, strings.TrimSpace(fmt.Sprint(hit.Name, " ", hit.Call, " ", hit.Field)))
	}
	return strings.Join(words, ", ")
}

func (p *talker) indexPath() string { return filepath.Join(p.Dir, ".playhead", "search.db") }

func TestSearchFindsEachTextOnceWhereItIsNew(t *testing.T) {
	t.Parallel()
	p := newTalker(t)
	wantEqual(t, "without a store", p.hits("flaky"), "")
	first := p.record("first", p.say(flakyTalk()...))
	if _, err := os.Stat(p.indexPath()); err == nil {
		t.Error("recording made the index")
	}
	p.replay("again", "first")
	for text, want := range map[string]string{
		"flaky":                  "first 1 prompt, first 3 answer",
		"GC_TEST.go":             "first 1 prompt",
		`"go test"`:              "first 1 tool_call", // after a line break, which JSON writes as \n
		"deadline exceed":        "first 2 tool_result",
		"writer sweep":           "first 2 answer",
		"housekeeper":            "",
		`flaky OR ("*^: NEAR/ -`: "",
		"***":                    "",
	} {
		wantEqual(t, text, p.hits(text), want)
	}
	wantText(t, p.MustRun("search", "flaky", "test").Stdout, first+"  first", "call 3    answer       Mended: the flaky test now")
	wantText(t, p.MustRun("search", "absent").Stderr, "nothing found")
	wantEqual(t, "the exit code without a text", p.Run("search").Code, 2)
	wantEqual(t, "the exit code for an unknown run", p.Run("search", "--run", "absent", "flaky").Code, 2)

	twice := p.say(talkTurn{prompt: "Another flaky one"})
	end := p.start("live", twice+"; "+twice)
	wantEqual(t, "with a live run that retries", p.hits("flaky"), "live 1 prompt, first 1 prompt, first 3 answer")
	end()
	wantEqual(t, "with a limit", p.hits("flaky", "--limit", "2"), "live 1 prompt, first 1 prompt")
	wantText(t, p.MustRun("search", "flaky", "-n", "2").Stderr, "--limit 0")
	wantEqual(t, "in one run", p.hits("flaky", "--run", "live"), "live 1 prompt")

	p.MustRun("rm", "first")
	wantEqual(t, "once the replay stands alone", p.hits("flaky"), "live 1 prompt, again 1 prompt, again 3 answer")
}

func TestSearchFindsTheWordsOfAFork(t *testing.T) {
	t.Parallel()
	p := newTalker(t)
	p.record("first", p.say(flakyTalk()...))
	p.MustRun("fork", "first", "--at", "3", "--name", "other", "--say", "Back off instead", "--no-sandbox", "--in-place", "--yes")
	wantEqual(t, "its words", p.hits("instead"), "other 3 prompt")
	wantEqual(t, "what it replayed", p.hits("deadline"), "first 2 tool_result")
	_, list := startDashboard(t, p.Project, "--no-open").ask("GET /api/fragments/", "")
	wantText(t, list, "fork at 3", "Back off instead")
}

func TestSearchForgetsDeletedRunsToTheByte(t *testing.T) {
	t.Parallel()
	p := newTalker(t)
	p.record("kept", p.say(flakyTalk()...))
	// The index leaves out what a word shares with the one before it.
	inIndex := func(word string) bool { return strings.Contains(p.ReadFile(p.indexPath()), word[3:]) }
	for word, remove := range map[string][]string{"zanzibarquokka": {"rm", "last"}, "xylophonewombat": {"gc", "--older-than", "0s"}} {
		p.record("", p.say(talkTurn{prompt: word + " " + randomText(20_000)}))
		wantEqual(t, "before", p.hits(word), "1 prompt")
		wantEqual(t, "in the index before", inIndex(word), true)
		p.MustRun(remove...)
		wantEqual(t, "in the index after "+remove[0], inIndex(word), false)
		// This one takes the deleted run's row number.
		p.record("", p.say(talkTurn{prompt: "successor"}))
		wantEqual(t, "after", p.hits(word), "")
		wantEqual(t, "the next run", p.hits("successor", "--run", "last"), "1 prompt")
	}
	wantEqual(t, "the run that stays", p.hits("deadline"), "kept 2 tool_result")
}

func TestGCCountsTheSearchIndex(t *testing.T) {
	t.Parallel()
	p := newTalker(t)
	for range 4 {
		p.record("", p.say(talkTurn{prompt: "bulk " + strings.ReplaceAll(randomText(200_000), "a", " ")}))
	}
	p.MustRun("gc")
	limit := storeSize(t, p.Project) + 20_000
	p.hits("bulk")
	wantText(t, p.MustRun("gc", "--max-size", fmt.Sprint(limit), "--json").Stdout, `"removed": [`+"\n")
	if p.hits("bulk") == "" {
		t.Error("every run was deleted")
	}
	if size := storeSize(t, p.Project) + must(os.Stat(p.indexPath()))(t).Size(); size > limit {
		t.Errorf("the store takes %d bytes with its index, over %d", size, limit)
	}
}

func TestSearchReplacesADamagedIndexAndRefusesALink(t *testing.T) {
	t.Parallel()
	p := newTalker(t)
	p.record("run", p.say(flakyTalk()...))
	var searches sync.WaitGroup
	for range 4 {
		searches.Go(func() { wantText(t, p.Run("search", "deadline").Stdout, "call 2") })
	}
	searches.Wait()
	wantEqual(t, "the index's mode", must(os.Stat(p.indexPath()))(t).Mode(), 0o600)
	whole := p.ReadFile(p.indexPath())
	for _, damaged := range []string{"not a database at all", whole[:len(whole)/2], whole[:4096] + strings.Repeat("x", len(whole)-4096), ""} {
		p.WriteFile(p.indexPath(), damaged)
		wantEqual(t, "after damage", p.hits("deadline"), "run 2 tool_result")
	}

	p.WriteFile("precious", "mine")
	if err := os.Remove(p.indexPath()); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join(p.Dir, "precious"), p.indexPath()); err != nil {
		t.Fatal(err)
	}
	refused := p.Run("search", "deadline")
	wantEqual(t, "the exit code", refused.Code, 2)
	wantText(t, refused.Stderr, "search.db is a link")
	wantEqual(t, "the link's target", p.ReadFile("precious"), "mine")
}

func TestRunsAndSearchShowHostileTextAsText(t *testing.T) {
	t.Parallel()
	p := newTalker(t)
	p.recordHostile("", "needle")
	wantText(t, p.MustRun("search", "needle").Stdout, "prompt       needle "+hostileShown, "tool result  needle "+hostileShown)
	for _, args := range [][]string{{"runs"}, {"runs", "--json"}, {"search", "needle"}, {"search", "needle", "--json"}, {"runs", "--kind", hostileText}} {
		result := p.Run(args...)
		wantText(t, result.Stdout+result.Stderr, hostileMarkup)
		if strings.ContainsFunc(result.Stdout+result.Stderr, func(r rune) bool { return r != '\n' && termtext.Unsafe(r) }) {
			t.Errorf("%q printed a control character: %q", args, result)
		}
	}
}

func TestRunsTakesFilters(t *testing.T) {
	t.Parallel()
	p := newTalker(t)
	p.record("first", p.say(flakyTalk()...))
	p.replay("again", "first")
	p.record("broken", "exit 3")
	p.MustRun("record", "--name", "other", "--", "true")
	defer p.start("live", "true")()
	for flags, want := range map[string]string{
		"--kind replay":                 "again",
		"--outcome failed":              "broken",
		"--outcome running":             "live",
		"--outcome finished":            "other first",
		"--outcome identical":           "again",
		"--agent true":                  "other",
		"--agent sh --limit 2":          "live broken",
		"--text FLAKY --kind record":    "first",
		"--family first":                "again first",
		"--since 1h --outcome finished": "other first",
		"--since 0s":                    "",
	} {
		var names []string
		var runs []struct{ Name string }
		if err := json.Unmarshal([]byte(p.MustRun(strings.Fields("runs --json "+flags)...).Stdout), &runs); err != nil {
			t.Fatal(err)
		}
		for _, run := range runs {
			names = append(names, run.Name)
		}
		wantEqual(t, flags, strings.Join(names, " "), want)
	}
	for flags, hint := range map[string]string{"--kind saved": "record, replay, fork", "--outcome bad": "failed", "--since soon": "30d", "--family none": "no such run"} {
		result := p.Run(strings.Fields("runs " + flags)...)
		wantEqual(t, flags, result.Code, 2)
		wantText(t, result.Stderr, hint)
	}
	wantEqual(t, "a bad filter without a store", testkit.NewProject(t).Run("runs", "--kind", "x").Code, 2)
}
