package agent

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/match"
)

// Codex appends to sessions/Y/M/D/rollout-<time>-<id>.jsonl, and adds a new file
// there to its index by itself.
func codexSessions() *sessions {
	return &sessions{
		clue: func(header http.Header, request match.Request) string {
			return cmp.Or(gjson.Get(codexMetadata(header, request), "thread_id").Str, header.Get("Thread-Id"), header.Get("Session-Id"))
		},
		follow: func(l *Launch, id string) Follower {
			return followFile(codexRollouts(l), "*/*/*/rollout-*-"+id+".jsonl", nil)
		},
		entry:   codexEntry,
		without: codexWithout,
		insert:  insertCodex,
		plant:   plantCodex,
		read:    readCodexArgs,
		write:   writeCodexArgs,
		open: func(o Opening) []string {
			return given(o.Send, asOperands(o.Text)...)
		},
		composer: "? for shortcuts",
	}
}

func codexRollouts(l *Launch) string {
	return l.OnDisk(filepath.Join(l.folder("CODEX_HOME", ".codex"), "sessions"))
}

func codexEntry(line string) Entry {
	e := Entry{Time: parseTime(gjson.Get(line, "timestamp").Str)}
	switch gjson.Get(line, "type").Str {
	case "compacted":
		e.Kind = Interim
	case "response_item":
		e.Kind, e.Text = codexItem(gjson.Get(line, "payload"))
	}
	return e
}

func codexItem(item gjson.Result) (EntryKind, string) {
	switch kind, role := item.Get("type").Str, item.Get("role").Str; {
	case strings.HasSuffix(kind, "_output"):
		return Result, ""
	case role == "assistant", kind == "reasoning", strings.HasSuffix(kind, "_call"):
		return Answer, ""
	case role != "user":
		return Note, ""
	}
	text := textOf(item.Get("content"))
	typed := !hasPrefix(text, "<", "# AGENTS.md instructions")
	if kinds := item.Get("internal_chat_message_metadata_passthrough.content_item_kinds"); kinds.Exists() {
		typed = strings.Contains(kinds.Raw, `"user.`)
	}
	if typed {
		return Prompt, text
	}
	return Note, ""
}

// codexWithout goes back to before the prompt's turn, unless it was put into one that was under way.
func codexWithout(before []byte, _ string) []byte {
	for start, line := range Backward(before) {
		if codexEntry(string(line)).Kind != Note {
			break
		}
		if gjson.GetBytes(line, "payload.type").Str == "task_started" {
			return before[:start]
		}
	}
	return before
}

// insertCodex numbers the lines after it anew.
func insertCodex(before, after []byte, words string) []byte {
	item := object{"type": "response_item", "timestamp": lastValue(before, "timestamp").Str, "payload": object{
		"type": "message", "role": "user", "content": []object{{"type": "input_text", "text": words}},
	}}
	if last := lastValue(before, "ordinal"); last.Exists() {
		item["ordinal"] = last.Int() + 1
	}
	text := slices.Concat(before, lineOf(item))
	for line := range bytes.Lines(after) {
		n := gjson.GetBytes(line, "ordinal").Int()
		text = append(text, bytes.Replace(line, fmt.Appendf(nil, `"ordinal":%d,`, n), fmt.Appendf(nil, `"ordinal":%d,`, n+1), 1)...)
	}
	return text
}

func plantCodex(l *Launch, id string, text []byte) (string, error) {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	old := gjson.GetBytes(first, "payload.id")
	if old.Str == "" {
		return "", errNoSession
	}
	id = cmp.Or(id, uuid.Must(uuid.NewV7()).String()) // crypto/rand does not fail
	name := time.Now().Format("2006/01/02/rollout-2006-01-02T15-04-05-") + id + ".jsonl"
	renamed := bytes.ReplaceAll(first, []byte(old.Raw), []byte(`"`+id+`"`))
	return id, l.writeSessionFile(codexRollouts(l), name, renamed, text[len(first):])
}

const (
	codexValued = `-c --config --enable --disable --remote --remote-auth-token-env --env -m --model --local-provider -p --profile -s --sandbox
		-C --cd --add-dir -a --ask-for-approval --thread-source --cyber-access-program --output-schema --color -o --output-last-message`
	codexLists = "-i --image"
)

func readCodexArgs(args []string) (i invocation) {
	var operands []string
	commands, picksLast := len(args), false
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		commands = dashes
	}
	at := 0
	for _, a := range split(args, codexValued, codexLists) {
		isCommand := a.flag == "" && at < commands && len(operands) == 0 && !i.resumes
		switch at += len(a.words); {
		case isCommand && isAmong(a.value, "exec e"):
			i.headless = true
		case isCommand && isAmong(a.value, "resume fork"):
			i.resumes = true
		case a.flag == "":
			operands = append(operands, a.value)
		case a.is("--last"):
			picksLast = true
		case a.is("--all --include-non-interactive"):
		case a.is("-i --image --worktree"):
			i.prompt = append(i.prompt, a.words...)
		default:
			i.options = append(i.options, a.words...)
		}
	}
	if i.resumes && !picksLast && len(operands) > 0 {
		i.session, operands = operands[0], operands[1:]
	}
	i.resumes = picksLast || i.session != ""
	i.prompt = append(i.prompt, asOperands(operands...)...)
	return i
}

func writeCodexArgs(i invocation, session string) []string {
	resume := given(session != "", "resume", session)
	if !i.headless {
		return slices.Concat(resume, i.options, i.prompt)
	}
	options := without(i.options, "-a --ask-for-approval --search --no-alt-screen --no-daemon", codexValued, codexLists)
	return slices.Concat([]string{"exec"}, options, resume, i.prompt)
}
