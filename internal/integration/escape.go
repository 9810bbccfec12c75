package integration

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/playhead/playhead/internal/termtext"
)

// The longest texts, in UTF-16 units, by which a count is never too low.
const (
	slackLimit   = 3000
	discordLimit = 2000
	titleLimit   = 200
	blockLimit   = 20000
)

// gap is the zero-width space. After a sigil, it parts that from the name or number.
const gap = "\u200b"

// A SlackMessage is the JSON for an incoming webhook, or for the reply to a command.
type SlackMessage struct {
	Text        string `json:"text"`
	Markup      bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// SlackText returns a message that shows text as it is, and mentions nobody.
// Slack still makes a bare URL a link, which shows its own address.
func SlackText(text string) SlackMessage {
	return SlackMessage{Text: escape(text, slackLimit, func(r rune) string {
		switch r {
		case '&':
			return "&amp;"
		case '<':
			return "&lt;"
		case '>':
			return "&gt;"
		case '@':
			return "@" + gap
		}
		return string(r)
	})}
}

// A DiscordMessage is the JSON for a webhook, or the data of the reply to a command.
type DiscordMessage struct {
	Content         string `json:"content"`
	Flags           int    `json:"flags"`
	AllowedMentions struct {
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`
}

// DiscordText returns a message that shows text as it is, and mentions nobody.
func DiscordText(text string) DiscordMessage {
	const suppressEmbeds = 1 << 2
	return DiscordMessage{Flags: suppressEmbeds, Content: escape(text, discordLimit, func(r rune) string {
		switch {
		case r == '@':
			return "@" + gap
		case strings.ContainsRune("\\*_~`|<>#-+[]():./", r):
			return `\` + string(r)
		}
		return string(r)
	})}
}

// GitHubTitle returns text as one line that mentions nobody and refers to no
// issue, also when a merge makes it a commit's message. Its backticks are
// quotes, since a title has code and no other markup.
func GitHubTitle(text string) string {
	line := strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "`", "'")
	return escape(withoutReferences(line), titleLimit, asItIs)
}

// GitHubBlock returns text as a block of code that it cannot end, to stand on
// lines of its own. Like a title, it is harmless in a commit's message too.
func GitHubBlock(text string) string {
	text = escape(withoutReferences(strings.TrimRightFunc(text, unicode.IsSpace)), blockLimit, asItIs)
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "text\n" + text + "\n" + fence
}

// withoutReferences disarms @name, #1, GH-1 and the address of an issue.
func withoutReferences(text string) string {
	text = regexp.MustCompile(`(?i)(#|gh-|/issues/|/pull/)([0-9])`).ReplaceAllString(text, "${1}"+gap+"${2}")
	return strings.ReplaceAll(text, "@", "@"+gap)
}

func asItIs(r rune) string { return string(r) }

// escape spells each character, and cuts a text that is too long between two of them.
func escape(text string, limit int, spell func(rune) string) string {
	var escaped strings.Builder
	length, fits := 0, 0 // fits is how many bytes leave room for the mark of a cut
	for _, r := range termtext.Escape(text) {
		spelled := spell(r)
		if length += len(utf16.Encode([]rune(spelled))); length > limit {
			return escaped.String()[:fits] + "…"
		}
		if escaped.WriteString(spelled); length < limit {
			fits = escaped.Len()
		}
	}
	return escaped.String()
}
