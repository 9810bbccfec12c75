package tui

import (
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/naming"
	"github.com/playhead/playhead/internal/search"
)

const mostHits = 500

func askForSearch(a *app) {
	words := textField("Words", "", "")
	a.push(&form{
		name: "Search", fields: []*field{words}, verb: "search",
		about: "Finds the calls, of any run, whose prompt, answer, thinking, tool call or tool result has all of the words.",
		submit: func() {
			if search.HasWords(words.value()) {
				a.replace(newHitList(a, words.value()))
			} else {
				a.tell("Type a word to look for: punctuation alone cannot be found.")
			}
		},
	})
}

// A hitList is what a search found.
type hitList struct {
	app    *app
	text   string
	hits   []search.Hit
	empty  string // what shows while there are none
	cursor cursor
}

func newHitList(a *app, text string) *hitList {
	l := &hitList{app: a, text: text, empty: "Searching… The first search takes longer, since it indexes the runs."}
	st := a.store
	a.background(func() event {
		hits, err := search.Find(st, text, mostHits)
		return func() {
			l.hits, l.empty = hits, "Nothing was found. Press s to try fewer or other words."
			if l.cursor.resize(len(hits)); err != nil {
				l.empty = "The search failed: " + err.Error()
			}
		}
	})
	return l
}

func (l *hitList) title() (string, line) {
	place := l.cursor.place()
	if len(l.hits) == mostHits {
		place += " newest"
	}
	return "Search: " + l.text, plain.of(place)
}

func (l *hitList) draw(width, height int) []line {
	if len(l.hits) == 0 {
		return message(l.empty, width)
	}
	return l.cursor.draw(width, height, func(i, width int) line {
		hit := l.hits[i]
		row := join(accent.of(naming.Short(hit.Run.ID)), plain.of(fmt.Sprintf(" %4d  ", hit.Step)))
		if width > 60 {
			row = join(row, faint.of(strings.ReplaceAll(hit.Field, "_", " ")).fit(13))
		}
		return join(row, snippet(hit, (width-row.width())/4))
	})
}

// snippet keeps at most lead characters before the first match, so that it shows.
func snippet(hit search.Hit, lead int) (row line) {
	done := 0
	for i, mark := range hit.Marks {
		before := hit.Snippet[done:mark.Start]
		if runes := []rune(before); i == 0 && len(runes) > max(lead, 0) {
			before = "…" + string(runes[len(runes)-max(lead, 0):])
		}
		row, done = join(row, plain.of(before), heading.of(hit.Snippet[mark.Start:mark.End])), mark.End
	}
	return join(row, plain.of(hit.Snippet[done:]))
}

func (l *hitList) keys() (keys []key) {
	if len(l.hits) > 0 {
		keys = append(keys, key{"enter right l", "open", "Show this call", l.open})
	}
	return append(append(keys, key{"s /", "search", "Search again", func() {
		l.app.back()
		askForSearch(l.app)
	}}), l.cursor.keys()...)
}

// open shows the hit's step, scrolled to the first word that was found.
func (l *hitList) open() {
	hit := l.hits[l.cursor.at]
	steps := newStepList(l.app, hit.Run, hit.Step)
	l.app.push(steps)
	if _, found := steps.selected(); !found {
		return
	}
	page := newStepPage(steps, asContent)
	if len(hit.Marks) > 0 {
		page.sought = hit.Snippet[hit.Marks[0].Start:hit.Marks[0].End]
	}
	l.app.push(page)
}
