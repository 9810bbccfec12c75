package tape

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
)

// Value implements toolcall.Source. Values are side calls: one that differs
// decides nothing until it shows in a request, a file or the exit code.
func (r *Recorder) Value(ctx context.Context, name string) (json.RawMessage, error) {
	row, known := toolcall.ValueRow(name)
	if !known {
		return nil, fmt.Errorf("there is no value called %.40q: ask for now, random or uuid", name)
	}
	x := r.admitTool(ctx, row, nil)
	var reply toolcall.Reply
	switch ruled := r.rule(x, false); {
	case ruled.recorded != nil:
		reply = r.replayTool(x, *ruled.recorded)
	case ruled.refusal != "":
		reply = x.block(ruled.refusal)
	default:
		reply.Result, _ = json.Marshal(freshValue(name)) // a string or a number
		x.settle(http.StatusOK, reply.Outcome)
	}
	if reply.Action == toolcall.Block {
		return nil, refusalError(strings.TrimPrefix(reply.Message, "playhead: "))
	}
	return reply.Result, nil
}

// Mark returns the event for a mark that the program sets now.
func (r *Recorder) Mark(name string) trace.Event {
	return trace.Event{Kind: trace.MarkEvent, Time: time.Now(), Name: r.Mask(name)}
}

// Mask returns a text of the program's as it may be stored.
func (r *Recorder) Mask(text string) string { return r.config.Secrets.MaskString(text) }

func freshValue(name string) any {
	if name == toolcall.Now {
		return time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")
	}
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	if name == toolcall.Random {
		return float64(binary.LittleEndian.Uint64(b[:])>>11) / (1 << 53)
	}
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80 // version 4, and RFC 9562's variant
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
