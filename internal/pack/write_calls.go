package pack

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
)

func (w *writer) writeCalls() error {
	calls, err := w.store.Calls(w.run.ID)
	if err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(w.dir, callsName))
	if err != nil {
		return err
	}
	lines := bufio.NewWriter(file)
	for _, call := range calls {
		line, err := w.callLine(call)
		if err != nil {
			return errors.Join(fmt.Errorf("call %d: %w", call.N, err), file.Close())
		}
		_, _ = lines.Write(line) // Flush has the error
	}
	w.header.CallCount = len(calls)
	return errors.Join(lines.Flush(), file.Close())
}

func (w *writer) callLine(call trace.Call) ([]byte, error) {
	request, err := w.reader.Request(call.N)
	if err == nil && w.Revise != nil {
		request, err = w.Revise(call, request)
	}
	if err != nil {
		return nil, err
	}
	response, err := w.reader.Response(call.N)
	if err != nil {
		return nil, err
	}
	call, request, response = w.redactor.Call(call, request, response)
	line := lineOf(call)
	line.Summary = summarize(call, request.Body, response.Body)
	line.Request.messageParts = messageParts{w.put(headerText(request.Header), false), w.put(request.Body.Outline.Data, true)}
	line.Request.Lists = w.lists(call.N, request.Body)
	line.Response = messageParts{w.put(headerText(response.Header), false), w.put(response.Body, true)}
	return encodeJSON(line, "")
}

// summarize says what an answer holds, since a stream is hard to read.
func summarize(call trace.Call, request chunk.Body, body []byte) string {
	if toolcall.IsRow(call) {
		asked := termtext.Flatten(toolcall.Label(call)+" "+string(request.Bytes()), 150)
		return asked + " | " + termtext.Flatten(string(body), 150)
	}
	format := match.FormatOf(call)
	if format == nil {
		return ""
	}
	var parts []string
	for _, block := range format.Answer(body).Blocks {
		if block.Kind == trace.Text {
			parts = append(parts, termtext.Flatten(block.Text, 120))
		} else if len(block.Input) > 0 {
			parts = append(parts, block.Name+" "+termtext.Flatten(string(block.Input), 120))
		}
	}
	return termtext.Line(strings.Join(parts, " | "), 300)
}

func (w *writer) lists(n int, body chunk.Body) (all []listParts) {
	call := recentCall[chunk.Sum]{n, map[string][]chunk.Sum{}}
	for _, list := range body.Lists {
		sums := make([]chunk.Sum, len(list.Items))
		for i, c := range list.Items {
			sums[i] = c.Sum
		}
		parts := listParts{Field: list.Field, At: list.At, Bare: list.Bare, Items: w.items(list, sums)}
		for _, cut := range list.Cuts {
			parts.Cuts = append(parts.Cuts, cutParts{cut.Item, cut.At, w.put(cut.Text.Data, false)})
		}
		all, call.lists[list.Field] = append(all, parts), sums
	}
	w.recent = remember(w.recent, call)
	return all
}

// items names only what is new in a list, and repeats the rest from recent calls.
func (w *writer) items(list chunk.List, sums []chunk.Sum) (items []item) {
	for at := 0; at < len(sums); {
		if s := w.longestSpan(list.Field, sums, at); s.Count > 0 {
			items, at = append(items, item{span: &s}), at+s.Count
		} else {
			items, at = append(items, item{ref: w.put(list.Items[at].Data, true)}), at+1
		}
	}
	return items
}

// longestSpan looks for the items from at on: in the same place, as when a
// history grows, and else in another, as when its start is dropped.
func (w *writer) longestSpan(field string, sums []chunk.Sum, at int) (best span) {
	if !w.listed[sums[at]] {
		w.listed[sums[at]] = true
		return best
	}
	for _, call := range slices.Backward(w.recent) {
		old, from := call.lists[field], at
		if from >= len(old) || old[from] != sums[at] {
			from = slices.Index(old, sums[at])
		}
		if from < 0 || len(old)-from <= best.Count {
			continue
		}
		count := 0
		for from+count < len(old) && at+count < len(sums) && old[from+count] == sums[at+count] {
			count++
		}
		if count > best.Count {
			best = span{call.n, from, count}
		}
	}
	return best
}

// put stores some content as a blob. The writer keeps the first failure.
func (w *writer) put(content []byte, mayFold bool) ref {
	form, blob := encode(content, mayFold)
	name := nameOf(blob)
	if !w.blobs[name] {
		w.blobs[name] = true
		w.err = cmp.Or(w.err, os.WriteFile(filepath.Join(w.dir, blobsName, name), blob, 0o666))
	}
	return ref(form + name)
}
