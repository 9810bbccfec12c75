package tui

import (
	"fmt"
	"slices"
	"strings"
)

// A document lays itself out for a width.
type document func(width int) []line

// A pager shows a document, which it loads in the background.
type pager struct {
	app  *app
	name string
	own  []key
	// sought is text to scroll to, once the document has loaded.
	sought string

	document    document
	loads       int // so that only the latest is shown
	rows        []line
	width       int // that rows are for
	top, height int
}

func newPager(a *app, name string, load func() (document, error)) *pager {
	p := &pager{app: a, name: name}
	if load != nil {
		p.load(load)
	}
	return p
}

// load keeps the document that is showing until the new one is ready.
func (p *pager) load(load func() (document, error)) {
	p.loads++
	mine := p.loads
	p.app.background(func() event {
		loaded, err := load()
		if err != nil {
			loaded = func(width int) []line { return bad.wrap("\nThis cannot be read: "+err.Error(), gutter, width) }
		}
		return func() {
			if mine == p.loads {
				p.show(loaded)
			}
		}
	})
}

func (p *pager) show(d document) { p.document, p.rows, p.width = d, nil, 0 }

func (p *pager) title() (string, line) {
	if len(p.rows) <= p.height {
		return p.name, nil
	}
	return p.name, plain.of(fmt.Sprintf("%d-%d of %d", p.top+1, p.top+p.height, len(p.rows)))
}

func (p *pager) draw(width, height int) []line {
	if p.document == nil {
		return message("Loading…", width)
	}
	if width != p.width {
		before := len(p.rows)
		if p.rows, p.width = p.document(width), width; before > 0 {
			p.top = p.top * len(p.rows) / before // about the same place
		}
	}
	if p.height = height; p.sought != "" {
		p.seek()
	}
	p.scroll(0)
	return p.rows[p.top:min(p.top+height, len(p.rows))]
}

func (p *pager) seek() {
	holds := func(s span) bool { return strings.Contains(s.text, p.sought) }
	if i := slices.IndexFunc(p.rows, func(row line) bool { return slices.ContainsFunc(row, holds) }); i >= p.height {
		p.top = i - p.height/3
	}
	p.sought = ""
}

func (p *pager) atEnd() bool { return p.top+p.height >= len(p.rows) }

func (p *pager) scroll(rows int) { p.top = max(min(p.top+rows, len(p.rows)-p.height), 0) }

func (p *pager) keys() []key {
	scrolling := movementKeys(p.scroll, p.height, len(p.rows))
	if len(p.rows) > p.height {
		scrolling[0].label = "scroll"
	}
	return slices.Concat(scrolling[:1], p.own, scrolling[1:], []key{
		{"] tab", "", "To the next heading or file", func() { p.toHeading(1) }},
		{"[ shift+tab", "", "To the one before", func() { p.toHeading(-1) }},
	})
}

func (p *pager) toHeading(direction int) {
	for i := p.top + direction; i >= 0 && i < len(p.rows); i += direction {
		if slices.ContainsFunc(p.rows[i], func(s span) bool { return s.style == heading }) {
			p.scroll(i - p.top)
			return
		}
	}
}
