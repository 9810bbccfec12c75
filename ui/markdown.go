package ui

import (
	"context"
	"io"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdown renders a model's words. HTML in them stays text, an image is never
// loaded, and only a web address becomes a link.
func markdown(words string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		source := []byte(words)
		document := newMarkdownParser().Parse(text.NewReader(source))
		var page strings.Builder
		if err := newMarkdownRenderer().Render(&page, source, document); err != nil {
			return err
		}
		// This comes last because an entity can spell an invisible character.
		_, err := io.WriteString(w, visible(page.String()))
		return err
	})
}

// newMarkdownParser lists goldmark's parsers without the two for HTML.
func newMarkdownParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(),
			parser.NewThematicBreakParser(),
			parser.NewListParser(),
			parser.NewListItemParser(),
			parser.NewCodeBlockParser(),
			parser.NewATXHeadingParser(),
			parser.NewFencedCodeBlockParser(),
			parser.NewBlockquoteParser(),
			parser.NewParagraphParser(),
		)...),
		parser.WithInlineParsers(inOrder(
			parser.NewCodeSpanParser(),
			parser.NewLinkParser(),
			parser.NewAutoLinkParser(),
			parser.NewEmphasisParser(),
		)...),
		// Link definitions are left out too: they are text that a reader would never see.
		parser.WithParagraphTransformers(inOrder(pipeTables{})...),
	)
}

func newMarkdownRenderer() renderer.Renderer {
	return renderer.NewRenderer(renderer.WithNodeRenderers(inOrder(
		guardedNodes{},
		pipeTables{},
		html.NewRenderer(html.WithHardWraps()),
	)...))
}

// inOrder gives goldmark's parts their priorities: the first wins.
func inOrder(parts ...any) []util.PrioritizedValue {
	values := make([]util.PrioritizedValue, len(parts))
	for i, part := range parts {
		values[i] = util.Prioritized(part, i)
	}
	return values
}

// guardedNodes renders the nodes that hold an address.
type guardedNodes struct{}

func (guardedNodes) RegisterFuncs(funcs renderer.NodeRendererFuncRegisterer) {
	funcs.Register(ast.KindLink, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		return emit(w, linkEdge(string(node.(*ast.Link).Destination), entering))
	})
	funcs.Register(ast.KindAutoLink, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		address := string(node.(*ast.AutoLink).URL(source))
		if !isWebAddress(address) {
			return emit(w, templ.EscapeString("<"+address+">"))
		}
		return emit(w, linkEdge(address, true)+templ.EscapeString(address)+linkEdge(address, false))
	})
	funcs.Register(ast.KindImage, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			return emit(w, "[image: ")
		}
		return emit(w, "]"+addressAsText(string(node.(*ast.Image).Destination)))
	})
}

// linkEdge returns what comes before or after a link's words.
func linkEdge(address string, before bool) string {
	switch web := isWebAddress(address); {
	case web && before:
		escaped := templ.EscapeString(address)
		return `<a href="` + escaped + `" title="` + escaped + `" target="_blank" rel="noopener noreferrer">`
	case web:
		return "</a>"
	case before:
		return ""
	default:
		return addressAsText(address)
	}
}

func addressAsText(address string) string {
	return ` <span class="muted">(` + templ.EscapeString(oneLine(address)) + ")</span>"
}

func isWebAddress(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
}

func emit(w util.BufWriter, markup string) (ast.WalkStatus, error) {
	_, err := w.WriteString(markup)
	return ast.WalkContinue, err
}
