package tui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// A stepMode is a way to look at a step. It stays as the person moves between steps.
type stepMode string

const (
	asContent  stepMode = ""
	inFull     stepMode = "in full"
	asDiff     stepMode = "files"
	asRequest  stepMode = "request bytes"
	asResponse stepMode = "response bytes"
)

// A stepPage shows the step that its list has selected.
type stepPage struct {
	*pager
	list *stepList
	mode stepMode
}

func newStepPage(list *stepList, mode stepMode) *stepPage {
	p := &stepPage{pager: newPager(list.app, "", nil), list: list}
	p.turnTo(mode)
	return p
}

func (p *stepPage) turnTo(mode stepMode) {
	call, _ := p.list.selected()
	p.mode, p.top = mode, 0
	p.name = dotted("Run "+p.list.run.ID, fmt.Sprintf("call %d", call.N), string(mode))
	p.load(p.list.loader(call.N, mode))
}

// reload brings in the results and the files that a live step gains later.
func (p *stepPage) reload() {
	changed, err := p.list.read()
	if call, found := p.list.selected(); changed && found {
		p.load(p.list.loader(call.N, p.mode))
	} else if err != nil {
		p.app.back() // the list says why
	}
}

func (p *stepPage) keys() []key {
	call, _ := p.list.selected()
	move := func(direction int, end string) func() {
		return func() {
			if p.list.step(direction) {
				p.turnTo(p.mode)
			} else {
				p.app.tell("This is the " + end + " step.")
			}
		}
	}
	// cycle goes through some modes, and then back to the content.
	cycle := func(modes ...stepMode) func() {
		return func() { p.turnTo(append(modes, asContent)[slices.Index(modes, p.mode)+1]) }
	}
	p.own = slices.Concat([]key{
		{"left h p", "previous", "Show the step before", move(-1, "first")},
		{"right l n", "next", "Show the next step", move(1, "last")},
		{"e", "expand", "Show long results and the system prompt in full, or fold them again", cycle(inFull)},
		{"d", "diff", "Show only the files that this step changed, or all of it again", cycle(asDiff)},
		{"b", "bytes", "Show the request's bytes, then the response's, then the step again", cycle(asRequest, asResponse)},
	}, p.app.callKeys(p.list.run, call))
	return p.pager.keys()
}

// loader returns what reads call n. It holds nothing that the list will change.
func (l *stepList) loader(n int, mode stepMode) func() (document, error) {
	st, run, calls := l.app.store, l.run, l.calls
	return func() (document, error) {
		if mode == asRequest || mode == asResponse {
			return readBytes(st, run, n, mode)
		}
		files, err := readFiles(st, run, func(album *snapshot.Album) ([]snapshot.Change, error) { return album.Step(calls, n) })
		if err != nil || mode == asDiff {
			return filesDocument(files, cmp.Or(whyNoFiles(run), "This step changed no file. ← and → go to other steps, and d to the rest of this one.")), err
		}
		e, err := view.ReadExchange(st, run, calls, n)
		return func(width int) []line {
			w := stepWriter{width: width, full: mode == inFull}
			w.exchange(run, e)
			if len(files) > 0 {
				w.rows = slices.Concat(w.rows, []line{nil}, drawFiles(files, width))
			}
			return w.rows
		}, err
	}
}

func readBytes(st *store.Store, run trace.Run, n int, mode stepMode) (document, error) {
	reader, err := st.Read(run.ID)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var body []byte
	if mode == asRequest {
		request, err := reader.Request(n)
		if err != nil {
			return nil, err
		}
		body = request.Body.Bytes()
	} else {
		response, err := reader.Response(n)
		if err != nil {
			return nil, err
		}
		body = response.Body
	}
	return func(width int) []line {
		const most = 4 << 20
		note := view.Size(int64(len(body))) + ", with control characters spelt out."
		if len(body) > most {
			note += fmt.Sprintf(" This is the start: `playhead show %s --call %d` with --request or --response gives all.", run.ID, n)
		}
		return append(faint.wrap(note, 0, width), plain.wrap(string(body[:min(len(body), most)]), 0, width)...)
	}, nil
}

func readFiles(st *store.Store, run trace.Run, pick func(*snapshot.Album) ([]snapshot.Change, error)) ([]diff.File, error) {
	album, err := snapshot.Open(st, run.ID)
	if err != nil {
		return nil, err
	}
	defer album.Close()
	changes, err := pick(album)
	if err != nil {
		return nil, err
	}
	return diff.Files(album, changes)
}
