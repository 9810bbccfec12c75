package runpage

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/ui"
)

// A file holds a run in blocks, so that a browser parses only those near the playhead. They are
// JSON, which grep and secret scanners can read. Output is compressed: an agent's redrawing
// is bulky, and cuts its words into pieces anyway. static/js/file-source.js reads them:
//
//	ID/run       an index
//	ID/calls/K   the fragments of the calls whose numbers give K when divided by callsInABlock
//	ID/output/K  the Kth reel of output
const callsInABlock = 32

// An index is what a page needs at once.
type index struct {
	Fragments     fragments     `json:"fragments"`
	Timeline      view.Timeline `json:"timeline"`
	Changed       []int         `json:"changed"`
	CallsInABlock int           `json:"callsInABlock"`
	Reels         []float64     `json:"reels"` // when each starts
}

// fragments holds HTML by the paths at which the dashboard serves it.
type fragments map[string]string

func (r Run) writeBlocks(ctx context.Context, w *blockWriter) error {
	album, err := snapshot.Open(r.Store, r.ID)
	if err != nil {
		return err
	}
	defer album.Close()
	ix := index{Timeline: view.NewTimeline(r.Calls), CallsInABlock: callsInABlock}
	if ix.Changed, err = r.Changed(album); err != nil {
		return err
	}
	if ix.Reels, err = r.writeOutput(w); err != nil {
		return err
	}
	if err := r.writeCalls(ctx, w, album); err != nil {
		return err
	}
	firsts := slices.DeleteFunc(slices.Clone(r.Calls), func(call trace.Call) bool {
		i, _ := view.IndexOf(r.Calls, call.N)
		return ix.Timeline.Group[i] != call.N
	})
	ix.Fragments = fragments{}
	err = ix.Fragments.draw(ctx, map[string]drawing{
		"rows":  func() (templ.Component, error) { return r.Rows(r.Calls, firsts) },
		"files": func() (templ.Component, error) { return r.RunFiles(album) },
		"page": func() (templ.Component, error) {
			overview, err := r.Overview(album)
			overview.InFile = true
			return ui.RunPage(overview), err
		},
	})
	if err != nil {
		return err
	}
	return w.writeText("run", ix)
}

func (r Run) writeCalls(ctx context.Context, w *blockWriter, album *snapshot.Album) error {
	block := fragments{}
	for i, call := range r.Calls {
		err := block.draw(ctx, map[string]drawing{
			fmt.Sprintf("calls/%d/step", call.N):  func() (templ.Component, error) { return r.Step(call.N) },
			fmt.Sprintf("calls/%d/files", call.N): func() (templ.Component, error) { return r.StepFiles(album, call.N) },
		})
		if k := call.N / callsInABlock; err == nil && (i+1 == len(r.Calls) || r.Calls[i+1].N/callsInABlock != k) {
			err = w.writeText(fmt.Sprint("calls/", k), block)
			clear(block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeOutput keeps a reel's bytes out of its JSON, where base64 would hide their repeats from gzip.
func (r Run) writeOutput(w *blockWriter) ([]float64, error) {
	starts := []float64{}
	for place := int64(0); ; {
		reel, err := view.ReadReel(r.Store, r.ID, place, 0)
		if err != nil || len(reel.Events) == 0 {
			return starts, err
		}
		var events [][3]any
		var data []byte
		for _, event := range reel.Events {
			events, data = append(events, [3]any{event.At, event.Stream, len(event.Data)}), append(data, event.Data...)
		}
		if err := w.writePacked(fmt.Sprint("output/", len(starts)), events, data); err != nil {
			return nil, err
		}
		starts, place = append(starts, reel.Events[0].At), reel.Next
	}
}

type drawing func() (templ.Component, error)

func (f fragments) draw(ctx context.Context, drawings map[string]drawing) error {
	for path, draw := range drawings {
		var html strings.Builder
		component, err := draw()
		if err == nil {
			err = component.Render(ctx, &html)
		}
		if err != nil {
			return err
		}
		f[path] = html.String()
	}
	return nil
}

// A blockWriter writes one run's blocks, as elements that a browser neither runs nor shows.
type blockWriter struct {
	to     io.Writer
	runID  string
	packer *gzip.Writer
}

func newBlockWriter(to io.Writer, runID string) *blockWriter {
	return &blockWriter{to, runID, gzip.NewWriter(nil)}
}

func (w *blockWriter) writeText(name string, value any) error {
	text, err := json.Marshal(value) // which escapes each <, so that nothing can end the element
	if err != nil {
		return err
	}
	return w.write(name, "application/json", string(text))
}

// writePacked compresses a line of JSON, and the bytes that follow it.
func (w *blockWriter) writePacked(name string, value any, tail []byte) error {
	var packed bytes.Buffer
	w.packer.Reset(&packed)
	if err := json.NewEncoder(w.packer).Encode(value); err != nil {
		return err
	}
	_, _ = w.packer.Write(tail) // a buffer takes all
	_ = w.packer.Close()
	return w.write(name, "application/gzip", base64.StdEncoding.EncodeToString(packed.Bytes()))
}

func (w *blockWriter) write(name, mediaType, text string) error {
	_, err := fmt.Fprintf(w.to, "\n<script type=\"%s\" id=\"%s\">%s</script>", mediaType, templ.EscapeString(w.runID+"/"+name), text)
	return err
}
