package ui

import (
	"regexp"
	"strings"
	"testing"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/termtext"
)

func render(t *testing.T, component templ.Component) string {
	t.Helper()
	var page strings.Builder
	if err := component.Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

var markdownCases = []struct{ rule, words, want string }{
	{"emphasis is markup", "**a**", "<strong>a</strong>"},
	{"inline HTML stays text", "a <b onclick=x>b</b>", "a &lt;b onclick=x&gt;b&lt;/b&gt;"},
	{"a block of HTML stays text", "<script>\nalert(1)\n</script>", "&lt;script&gt;"},
	{"a comment stays in sight", "<!-- psst -->", "&lt;!-- psst --&gt;"},
	{"a link definition stays in sight", "[//]: # (psst)", "[//]: # (psst)"},
	{"a web address is a link", "[a](https://example.com)", `<a href="https://example.com"`},
	{"a quote cannot end the address", `[a](https://example.com/"onclick="x)`, `/&#34;onclick=&#34;x"`},
	{"a script is no link", "[a](javascript:alert(1))", `a <span class="muted">(javascript:alert(1))</span>`},
	{"a script is no automatic link", "<javascript:alert(1)>", "<p>&lt;javascript:alert(1)&gt;</p>"},
	{"a path is no link", "[a](/api/runs)", "(/api/runs)"},
	{"an image is not loaded", "![a](https://example.com/a.png)", "[image: a] "},
	{"an entity cannot reverse the text", "a&#x202e;b", `a\u202eb`},
	{"a fence's language cannot end its class", "```\"><img>\na\n```", "&quot;&gt;&lt;img&gt;"},
	{
		"a table can follow a line", "Sizes:\n| a | b |\n|---|--:|\n| `c` | d \\| e |",
		"<p>Sizes:</p>\n<table><tr><th>a</th><th>b</th></tr><tr><td><code>c</code></td><td>d | e</td></tr></table>",
	},
}

func TestMarkdown(t *testing.T) {
	for _, test := range markdownCases {
		if got := render(t, markdown(test.words)); !strings.Contains(got, test.want) {
			t.Errorf("%s:\n got %s\nwant %s", test.rule, got, test.want)
		}
	}
}

func FuzzMarkdownWritesOnlyHarmlessTags(f *testing.F) {
	for _, test := range markdownCases {
		f.Add(test.words)
	}
	harmless := regexp.MustCompile(`</?(p|br|hr|h[1-6]|em|strong|code|pre|ul|ol|li|blockquote|table|tr|th|td|a|span)>` +
		`|<ol start="\d+">|<code class="language-[^"<>]*">|<span class="muted">` +
		`|<a href="(?i:https?)://[^"<>]+" title="[^"<>]+" target="_blank" rel="noopener noreferrer">`)
	f.Fuzz(func(t *testing.T, words string) {
		page := render(t, markdown(words))
		if strings.Contains(harmless.ReplaceAllString(page, ""), "<") || page != termtext.Escape(page) {
			t.Errorf("%q became %q", words, page)
		}
	})
}
