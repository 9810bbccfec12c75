package diff

import (
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

func (c *Comparison) compareFiles(*store.Store, []trace.Call, []trace.Call) error {
	c.NoFiles = "the runs have no snapshots"
	return nil
}
