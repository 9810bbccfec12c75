package agent

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/match"
)

// opencode keeps its sessions in SQLite, and its transcript is made by [opencodeFollower].
// It goes back in through `opencode import`, which outlasts a change of the tables.
func opencodeSessions() *sessions {
	return &sessions{
		clue: func(header http.Header, _ match.Request) string {
			return cmp.Or(header.Get("X-Opencode-Session-Id"), header.Get("X-Session-Id"), header.Get("X-Opencode-Session"))
		},
		follow: followOpencode,
		entry:  opencodeEntry,
		insert: insertOpencode,
		plant:  plantOpencode,
		read:   readOpencodeArgs,
		write:  writeOpencodeArgs,
		// Beside --session, --prompt is ignored.
		open:     func(o Opening) []string { return given(o.Headless, asOperands(o.Text)...) },
		composer: "ctrl+p commands",
		loaded:   "▣", // ends an answer
	}
}

func opencodeEntry(line string) Entry {
	var e Entry
	if at := gjson.Get(line, "time"); at.Exists() {
		e.Time = time.UnixMilli(at.Int())
	}
	switch gjson.Get(line, "info.role").Str {
	case "assistant": // with the results of its tools
		e.Kind = Answer
	case "user":
		e.Kind = Interim
		for _, part := range gjson.Get(line, `parts.#(type=="text")#`).Array() {
			if !part.Get("synthetic").Bool() {
				e.Kind, e.Text = Prompt, e.Text+part.Get("text").Str
			}
		}
		// `opencode run` puts quotes around an argument with a space.
		if inner, quoted := strings.CutPrefix(e.Text, `"`); quoted && strings.HasSuffix(inner, `"`) && strings.Contains(inner, " ") {
			e.Text = strings.ReplaceAll(inner[:len(inner)-1], `\"`, `"`)
		}
	}
	return e
}

// An id is its kind, a time, and a random end.
const (
	opencodeIDTimed = len("msg_") + 12
	opencodeIDSize  = len("msg_") + 26
)

// insertOpencode gives the prompt the time of the message before it, so that it sorts straight after that.
func insertOpencode(before, after []byte, words string) []byte {
	last := lastValue(before, "info")
	if len(last.Get("id").Str) != opencodeIDSize {
		return slices.Concat(before, after)
	}
	id, session := last.Get("id").Str[len("msg_"):opencodeIDTimed]+rand.Text()[:opencodeIDSize-opencodeIDTimed], last.Get("sessionID").Str
	return slices.Concat(before, lineOf(object{
		"time": lastValue(before, "time").Int(),
		"info": object{
			"id": "msg_" + id, "sessionID": session, "role": "user", "time": object{"created": last.Get("time.created").Int()},
			"agent": last.Get("agent").Str, "model": lastValue(before, "info.model").Value(),
		},
		"parts": []object{{"id": "prt_" + id, "messageID": "msg_" + id, "sessionID": session, "type": "text", "text": words}},
	}), after)
}

// plantOpencode gives every id a new end: the import passes over those that exist.
// Their starts, which are times, keep them in order.
func plantOpencode(l *Launch, id string, text []byte) (string, error) {
	var export struct {
		Info     json.RawMessage   `json:"info"`
		Messages []json.RawMessage `json:"messages"`
	}
	const timed, whole = opencodeIDTimed, opencodeIDSize
	ending, renames := rand.Text()[:whole-timed-8], map[string]string{}
	rename := func(id string) {
		if len(id) == whole {
			renames[id] = fmt.Sprintf("%s%s%08d", id[:timed], ending, len(renames))
		}
	}
	for line := range bytes.Lines(text) {
		if session := gjson.GetBytes(line, "session"); session.IsObject() {
			export.Info = []byte(session.Raw)
		} else if removed := gjson.GetBytes(line, "removed").Str; removed != "" {
			export.Messages = slices.DeleteFunc(export.Messages, func(m json.RawMessage) bool { return gjson.GetBytes(m, "info.id").Str == removed })
		} else {
			export.Messages = append(export.Messages, line)
			rename(gjson.GetBytes(line, "info.id").Str)
			for _, id := range gjson.GetBytes(line, "parts.#.id").Array() {
				rename(id.Str)
			}
		}
	}
	old := gjson.GetBytes(export.Info, "id").Str
	if !strings.HasPrefix(old, "ses_") || len(old) != whole {
		return "", errNoSession
	}
	// A session's time counts down, so that the newest comes first.
	renames[old] = fmt.Sprintf("ses_%012x%s", ^(time.Now().UnixMilli()<<12)&(1<<48-1), rand.Text()[:whole-timed])
	program := l.Args[:l.At+1]
	if id != "" {
		renames[old] = old
	}
	if named, _ := ByCommand(program); named.Name == "" { // a script starts it
		program = []string{"opencode"}
	}
	encoded, err := json.Marshal(export)
	if err != nil {
		return "", err
	}
	path := filepath.Join(l.Scratch, "opencode-session.json")
	l.First = append(slices.Clone(program), "import", path)
	return renames[old], os.WriteFile(path, replaceIDs(encoded, renames, whole), 0o600)
}

// replaceIDs replaces, in place, each JSON string that is one of the ids. All have one size.
func replaceIDs(text []byte, renames map[string]string, size int) []byte {
	for rest := text; ; {
		_, after, found := bytes.Cut(rest, []byte(`:"`))
		if rest = after; !found || len(rest) <= size {
			return text
		}
		if renamed, isID := renames[string(rest[:size])]; isID && rest[size] == '"' {
			copy(rest, renamed)
		}
	}
}

const opencodeValued = `--log-level --port --hostname --mdns-domain --cors -m --model -s --session --prompt --agent --replay-limit
	--command --format --title --attach -p --password -u --username --dir --variant`

func readOpencodeArgs(args []string) (i invocation) {
	var operands []string
	for _, a := range split(args, opencodeValued, "-f --file") {
		switch {
		case a.flag == "" && i.headless:
			operands = append(operands, a.value)
		case a.flag == "" && a.value == "run":
			i.headless = true
		case a.is("-c --continue -s --session"):
			i.resumes, i.session = true, a.value
		case a.is("--fork"):
		case a.is("--prompt --command -f --file --title"):
			i.prompt = append(i.prompt, a.words...)
		default:
			i.options = append(i.options, a.words...)
		}
	}
	i.prompt = append(i.prompt, asOperands(operands...)...)
	return i
}

func writeOpencodeArgs(i invocation, session string) []string {
	args := slices.Concat(given(session != "", "--session", session), i.options)
	if !i.headless {
		return append(args, i.prompt...)
	}
	const onlyInteractive = "--hostname --mdns --mdns-domain --cors --mini --no-replay --replay-limit"
	return slices.Concat([]string{"run"}, without(args, onlyInteractive, opencodeValued, ""), i.prompt)
}
