package integration

import (
	"encoding/json"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/termtext"
)

// texts returns seeded mixtures of what each service gives a meaning to.
func texts() (all []string) {
	pieces := []string{
		"<!channel>", "<@U024BE7LH>", "<https://a.example|b>", "&lt;", "@everyone", "@octo/team", "<@&17>", "**", "_", "~~", "||", "`", "```", "````",
		"\\", "\n", "\r", "\n> ", "\n# ", "\n1. ", "[a](https://b.example)", "fixes #12", "GH-3", "https://github.com/a/b/issues/4", "<img src=x>",
		":smile:", "\x1b[2J", "\xff", "\u202e", "😀", "word", " ", "7", "#",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 300 {
		var text strings.Builder
		for range random.IntN(12) + n/290*900 {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		all = append(all, text.String())
	}
	return all
}

func TestChatsShowTextAsItIsAndFindNoMarkupInIt(t *testing.T) {
	escaped := regexp.MustCompile(`\\(.)`)
	for name, chat := range map[string]struct {
		write  func(string) string
		limit  int
		shown  func(string) string
		escape *regexp.Regexp
		markup *regexp.Regexp
	}{
		"slack": {
			func(text string) string { return SlackText(text).Text }, 3000, html.UnescapeString,
			regexp.MustCompile(`&(amp|lt|gt);`), regexp.MustCompile(`[<>&]|@\w`),
		},
		"discord": {
			func(text string) string { return DiscordText(text).Content }, 2000, func(text string) string { return escaped.ReplaceAllString(text, "$1") },
			escaped, regexp.MustCompile("[\\\\*_~`|<>#\\[\\]:.]|@\\w"),
		},
	} {
		for _, text := range texts() {
			sent := chat.write(text)
			if found := chat.markup.FindString(chat.escape.ReplaceAllString(sent, " ")); found != "" {
				t.Fatalf("%s would act on %q in %q", name, found, sent)
			}
			if length := len(utf16.Encode([]rune(sent))); length > chat.limit || !utf8.ValidString(sent) {
				t.Fatalf("%s would refuse %d units: %q", name, length, sent)
			}
			shown, wasCut := strings.CutSuffix(strings.ReplaceAll(chat.shown(sent), gap, ""), "…")
			if want := termtext.Escape(text); !strings.HasPrefix(want, shown) || !wasCut && shown != want {
				t.Fatalf("%s would show %q as %q", name, want, shown)
			}
		}
	}
}

func TestChatsAreToldToParseNothing(t *testing.T) {
	sent, err := json.Marshal([]any{SlackText("a"), DiscordText("a")})
	want := `[{"text":"a","mrkdwn":false,"unfurl_links":false,"unfurl_media":false},{"content":"a","flags":4,"allowed_mentions":{"parse":[]}}]`
	if err != nil || string(sent) != want {
		t.Errorf("got %s (%v), want %s", sent, err, want)
	}
}

func TestGitHubFindsNoReferenceAndNoEndOfTheBlock(t *testing.T) {
	reference := regexp.MustCompile(`(?i)@\w|(#|gh-|/issues/)[0-9]`)
	for _, text := range texts() {
		title, block := GitHubTitle(text), GitHubBlock(text)
		if found := reference.FindString(title + block); found != "" || strings.ContainsAny(title, "`\n\r") || utf8.RuneCountInString(title) > 256 {
			t.Fatalf("GitHub would act on %q, or refuse the title %q", found, title)
		}
		fence, rest, _ := strings.Cut(block, "text\n")
		if inside, closed := strings.CutSuffix(rest, "\n"+fence); !closed || len(fence) < 3 || strings.Contains(inside, fence) {
			t.Fatalf("the text gets out of %q", block)
		}
	}
}
