package runpage

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/csp"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/static"
	"github.com/playhead/playhead/store"
	"github.com/playhead/playhead/ui"
)

// WriteFile writes the pages of some runs as one HTML file, which opens with the
// last. It masks nothing: it is an export.Format, and is given a masked store.
func WriteFile(to io.Writer, st *store.Store, runs []trace.Run) (err error) {
	file := ui.RunFile{Run: runs[len(runs)-1], Nonce: rand.Text()}
	if file.Style, err = static.Styles("vendor/xterm.css", "css/base.css", "css/run.css", "css/conversation.css", "css/terminal.css"); err != nil {
		return err
	}
	if file.Script, err = static.Script("js/file.js"); err != nil {
		return err
	}
	file.Policy = csp.ForFile(file.Script, file.Style, file.Nonce)
	blocks := templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		for _, run := range runs {
			calls, err := st.Calls(run.ID)
			if err == nil {
				err = Run{run, calls, st}.writeBlocks(ctx, newBlockWriter(w, run.ID))
			}
			if err != nil {
				return fmt.Errorf("run %s: %w", run.ID, err)
			}
		}
		return nil
	})
	return file.Document().Render(templ.WithChildren(context.Background(), blocks), to)
}
