package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/trace"
)

// Rules say what to overlook in an agent's requests. A pattern should start
// with some literal text, which is looked for first.
type Rules struct {
	// Masks match text that differs between two runs of the same job.
	Masks []*regexp.Regexp
	// Injected match what the agent adds to the person's turns. A change there
	// is drift, and no miss.
	Injected []*regexp.Regexp
	// Listings are lists in text whose order is chance. Where there are any, the
	// order of a schema's enum, which lists the same things, does not count either.
	// Nor does that of Gemini's tools, which a timer sorts anew when an MCP server has changed them.
	Listings []Listing
	// Fields and TurnFields are the dotted paths, in a request and in a turn,
	// that hold ids and the like.
	Fields, TurnFields []string
	// Folders are the workspace and home, of the recording and of the replay.
	// Both are masked on both sides, as recorded answers name the old ones.
	Folders []Folder
	// Redactions have put placeholders in the recording, where the replay may have values.
	Redactions []trace.Redaction
}

// A Listing matches a whole list, and each of its entries.
type Listing struct{ Whole, Entry *regexp.Regexp }

func (l Listing) sort(text string) string {
	if !mayMatch(l.Whole, text) {
		return text
	}
	return l.Whole.ReplaceAllStringFunc(text, func(list string) string {
		entries := l.Entry.FindAllString(list, -1)
		slices.Sort(entries)
		return strings.Join(entries, " ")
	})
}

// A Folder is a path, and the name that stands for it.
type Folder struct{ Path, Name string }

// withDefaults adds what holds for every program.
func (r Rules) withDefaults() Rules {
	token := regexp.QuoteMeta(secret.TokenMarker)
	r.Masks = append(slices.Clone(r.Masks),
		regexp.MustCompile(`http://127\.0\.0\.1:\d+/`+token),
		regexp.MustCompile(token+`@127\.0\.0\.1:\d+`),
		regexp.MustCompile(`/playhead-run-\d+`))
	r.Fields = append(slices.Clone(r.Fields),
		"metadata.user_id", "user", "safety_identifier", "prompt_cache_key", "cache_control")
	r.Folders = slices.DeleteFunc(slices.Clone(r.Folders), func(f Folder) bool { return len(f.Path) <= len("/") })
	slices.SortStableFunc(r.Folders, func(a, b Folder) int { return len(b.Path) - len(a.Path) })
	return r
}

func (r *Rules) mask(text string) string {
	text = without(r.Masks, text)
	for _, listing := range r.Listings {
		text = listing.sort(text)
	}
	for _, folder := range r.Folders {
		text = strings.ReplaceAll(text, folder.Path, folder.Name)
	}
	return text
}

func without(patterns []*regexp.Regexp, text string) string {
	for _, pattern := range patterns {
		if mayMatch(pattern, text) {
			text = pattern.ReplaceAllLiteralString(text, "")
		}
	}
	return text
}

// mayMatch rules out most text much faster than the regexp could.
func mayMatch(pattern *regexp.Regexp, text string) bool {
	prefix, _ := pattern.LiteralPrefix()
	return strings.Contains(text, prefix)
}

// Separate splits a turn into what the agent injected, as a system turn, and
// the rest. Either may have no blocks.
func (r *Rules) Separate(turn trace.Turn) (injected, own trace.Turn) {
	injected.Speaker = trace.System
	if turn.Speaker != trace.User {
		return injected, turn
	}
	own.Speaker = turn.Speaker
	for _, block := range turn.Blocks {
		if block.Kind == trace.Text {
			for _, pattern := range r.Injected {
				for _, text := range pattern.FindAllString(block.Text, -1) {
					injected.Blocks = append(injected.Blocks, trace.Block{Kind: trace.Text, Text: text})
				}
			}
			if block.Text = strings.TrimSpace(without(r.Injected, block.Text)); block.Text == "" {
				continue
			}
		}
		own.Blocks = append(own.Blocks, block)
	}
	return injected, own
}
