package tui

import "fmt"

// A cursor is a place in a list, and the part of the list that is on the screen.
type cursor struct {
	at, count   int
	top, height int
}

func (c *cursor) moveTo(i int) { c.at = max(min(i, c.count-1), 0) }

func (c *cursor) resize(count int) {
	c.count = count
	c.moveTo(c.at)
}

func (c *cursor) keys() []key {
	return movementKeys(func(rows int) { c.moveTo(c.at + rows) }, c.height, c.count)
}

func movementKeys(move func(rows int), page, count int) []key {
	by := func(rows int) func() { return func() { move(rows) } }
	return []key{
		{"down j", "", "Down", by(1)},
		{"up k", "", "Up", by(-1)},
		{"pgdown space", "", "A page down", by(max(page-1, 1))},
		{"pgup ctrl+b", "", "A page up", by(-max(page-1, 1))},
		{"home g", "", "To the top", by(-count)},
		{"end G", "", "To the bottom", by(count)},
	}
}

// window scrolls so that the cursor shows, and returns the rows that then do.
func (c *cursor) window(height int) (from, to int) {
	c.height = max(height, 0)
	c.top = max(min(c.top, c.at, c.count-c.height), c.at-max(c.height, 1)+1, 0)
	return c.top, min(c.top+c.height, c.count)
}

// gutter is the width of the mark before each row.
const gutter = 2

// draw asks for only the rows that show, each of the width that the gutter leaves.
func (c *cursor) draw(width, height int, row func(i, width int) line) (rows []line) {
	from, to := c.window(height)
	for i := from; i < to; i++ {
		if text := row(i, width-gutter); i == c.at {
			rows = append(rows, join(plain.of("> "), text).fit(width).in(inverted))
		} else {
			rows = append(rows, join(spaces(gutter), text))
		}
	}
	return rows
}

func (c *cursor) place() string {
	if c.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d", c.at+1, c.count)
}

// message is the body of a screen that has nothing to list.
func message(text string, width int) []line {
	return append([]line{nil}, plain.wrap(text, gutter, min(width, 100))...)
}
