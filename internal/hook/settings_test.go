package hook

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/jsonedit"
)

func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
}

func claudeHooks() agent.Hooks { return agent.AllHooks(environ.Env{"HOME": "/home/me"})[0] }

// A scribbler writes settings in every layout that a person or a formatter could.
type scribbler struct {
	*rapid.T
	gaps []string
}

func newScribbler(t *rapid.T) scribbler {
	gaps := []string{"", " ", "\n", "\n  ", "\n    ", "\n\t", "\n\n", "\r\n  ", " // a, }\n", "/* // ] */", "\n  // \"b\"  \r\n"}
	return scribbler{t, rapid.SliceOfN(rapid.SampledFrom(gaps), 1, 4).Draw(t, "gaps")}
}

func (s scribbler) gap() string {
	return rapid.SampledFrom(s.gaps).Draw(s.T, "gap") + s.maybe(s.gaps[0])
}

func (s scribbler) maybe(text string) string {
	return rapid.SampledFrom([]string{"", text}).Draw(s.T, "maybe")
}

// some lays out any of the items, in any order, between two brackets.
func (s scribbler) some(brackets string, items ...string) string {
	items = rapid.Permutation(items).Draw(s.T, "order")
	items = items[:rapid.IntRange(0, len(items)).Draw(s.T, "count")]
	for i, item := range items {
		items[i] = s.gap() + item + s.maybe(s.gap())
	}
	inside := strings.Join(items, ",")
	if len(items) > 0 {
		inside += s.maybe(",")
	}
	return brackets[:1] + inside + s.gap() + brackets[1:]
}

func (s scribbler) settings() document {
	member := func(name, value string) string { return fmt.Sprintf("%q%s:%s%s", name, s.gap(), s.gap(), value) }
	list := func() string {
		return s.some("[]", `{"hooks":[{"command":"echo playhead hooks fire # added by playhead"}]}`, `{"matcher":"*"}`, `7`)
	}
	hooks := s.some("{}", member("PreToolUse", list()), member("Stop", list()), member("SessionEnd", list()), `"enabled":true`)
	switch rapid.IntRange(0, 30).Draw(s.T, "shape") {
	case 29:
		return document{absent: true}
	case 30:
		return document{text: s.gap()}
	}
	return document{text: s.gap() + s.some("{}", member("hooks", hooks), `"n":1.50e3`, `"é\u00e9":"// }"`) + s.gap() + s.maybe("// end")}
}

func meaning(t *rapid.T, text string) (settings map[string]any) {
	plain, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil || json.Unmarshal(plain, &settings) != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return settings
}

func isSubsequence(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		if whole[i] == part[0] {
			part = part[1:]
		}
	}
	return part == ""
}

func TestInstallingOnlyAddsAndRemovingGivesTheSameBytes(t *testing.T) {
	h := claudeHooks()
	rapid.Check(t, func(t *rapid.T) {
		before := newScribbler(t).settings()
		installed, err := before.with(h)
		if count, _ := installed.count(h); err != nil || count != 2 || !isSubsequence(before.text, installed.text) {
			t.Fatalf("%v: %q became %q", err, before.text, installed.text)
		}
		if json.Valid([]byte(before.text)) && !json.Valid([]byte(installed.text)) {
			t.Fatalf("strict JSON became %q", installed.text)
		}
		if again, _ := installed.with(h); again != installed {
			t.Fatalf("a second time, %q became %q", installed.text, again.text)
		}
		if after, err := installed.without(h); err != nil || after != before {
			t.Fatalf("%v:\n%q\n%q\n%q", err, before.text, installed.text, after.text)
		}
	})
}

// An agent that saves its settings lays them out anew, and a person adds hooks after ours.
func TestRemovingKeepsWhatHasComeSince(t *testing.T) {
	h := claudeHooks()
	rapid.Check(t, func(t *rapid.T) {
		s := newScribbler(t)
		installed, _ := s.settings().with(h)
		text := installed.text
		if rapid.Bool().Draw(t, "saved") {
			saved, _ := json.MarshalIndent(meaning(t, text), "", s.maybe("\t"))
			text = string(saved)
		}
		top, _ := jsonedit.Parse(text)
		e := ours(top, rapid.SampledFrom(events(h)).Draw(t, "event"))[0]
		into := []jsonedit.Value{e.top, e.hooks, e.list, e.group.Get("hooks")}[rapid.IntRange(0, 3).Draw(t, "into")]
		text = into.Append("later", []byte(`"theirs"`))

		after, err := document{text: text}.without(h)
		if count, _ := after.count(h); err != nil || count > 0 || after.absent {
			t.Fatalf("%v: %q became %+v", err, text, after)
		}
		want := slices.DeleteFunc(leaves(meaning(t, text)), func(leaf string) bool {
			return strings.HasPrefix(leaf, commandStart) || slices.Contains([]string{"command", "30", h.QuestionTools}, leaf)
		})
		got := slices.DeleteFunc(leaves(meaning(t, after.text)), func(leaf string) bool { return leaf == h.QuestionTools })
		if !reflect.DeepEqual(got, want) || strings.Count(after.text, "//") != strings.Count(text, "//") {
			t.Fatalf("%q became %q", text, after.text)
		}
	})
}

func leaves(value any) (all []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			all = append(all, leaves(inner)...)
		}
	case []any:
		for _, inner := range value {
			all = append(all, leaves(inner)...)
		}
	default:
		return []string{fmt.Sprint(value)}
	}
	slices.Sort(all)
	return all
}
