package agent

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/match"
)

// Gemini CLI appends to tmp/<project>/chats/session-<time>-<start of the id>.jsonl.
// A later line may amend an earlier one, so each start of the file is a session too.
func geminiSessions() *sessions {
	return &sessions{
		clue:   geminiClue,
		locate: locateGemini,
		follow: func(l *Launch, id string) Follower {
			return followFile(geminiProjects(l), "*/chats/session-*-"+id[:8]+".jsonl", nil)
		},
		entry: geminiEntry,
		insert: func(before, after []byte, words string) []byte {
			prompt := object{"id": rand.Text(), "type": "user", "timestamp": lastValue(before, "timestamp").Str, "content": []object{{"text": words}}}
			return slices.Concat(before, lineOf(prompt), after)
		},
		plant: plantGemini,
		read:  readGeminiArgs,
		write: func(i invocation, session string) []string {
			return slices.Concat(i.options, given(session != "", "--session-file", session), i.prompt)
		},
		// With -i it would show the history, and send the prompt without it.
		open:     func(o Opening) []string { return given(o.Headless, "--prompt="+o.Text) },
		composer: "Type your message",
		loaded:   "Imported session", // a prompt that comes sooner is lost, or goes without the history too
	}
}

func geminiProjects(l *Launch) string {
	return l.OnDisk(filepath.Join(l.folder("GEMINI_CLI_HOME"), ".gemini", "tmp"))
}

// geminiChats returns the project's folder of sessions, below [geminiProjects], or "" if it has never run there.
func geminiChats(l *Launch) string {
	folder, dirs := geminiProjects(l), l.workDirs()
	for _, marker := range newestFiles(folder, "*/.project_root", time.Time{}) {
		if root, _ := readSessionFile(folder, marker, 0); slices.Contains(dirs, string(root)) {
			return filepath.Join(filepath.Dir(marker), "chats")
		}
	}
	return ""
}

// geminiClue returns some JSON that the session must have, since no request names it.
func geminiClue(_ http.Header, request match.Request) string {
	history := request.History()
	if len(history) == 0 {
		return ""
	}
	part := gjson.Get(history[len(history)-1].Text(), "parts|@reverse|0")
	return strings.Clone(strings.Trim(cmp.Or(part.Get("functionResponse.id").Raw, part.Get("text").Raw), `"`))
}

// locateGemini prefers a session that has the clue, and then the newest.
func locateGemini(l *Launch, clue string, since time.Time) string {
	folder, chats := geminiProjects(l), geminiChats(l)
	if chats == "" {
		return ""
	}
	id := ""
	for _, name := range newestFiles(folder, chats+"/session-*.jsonl", since) {
		text, _ := readSessionFile(folder, name, 0) // then it names no session
		first, _, _ := bytes.Cut(text, []byte("\n"))
		named := gjson.GetBytes(first, "sessionId").Str
		if id = cmp.Or(id, named); bytes.Contains(text, []byte(clue)) {
			return named
		}
	}
	return id
}

func geminiEntry(line string) Entry {
	e := Entry{Time: parseTime(cmp.Or(gjson.Get(line, "timestamp").Str, gjson.Get(line, "$set.lastUpdated").Str))}
	switch kind, content := gjson.Get(line, "type").Str, gjson.Get(line, "content"); {
	case kind == "gemini":
		e.Kind = Answer
	case kind != "user":
	case content.Get("#.functionResponse|0").Exists():
		e.Kind = Result
	case strings.Contains(textOf(content), "</state_snapshot>"), hasPrefix(textOf(content), "System: Please continue"):
		e.Kind = Interim
	case !hasPrefix(textOf(content), "<session_context>"):
		e.Kind, e.Text = Prompt, cmp.Or(textOf(gjson.Get(line, "displayContent")), textOf(content))
	}
	return e
}

func plantGemini(l *Launch, id string, text []byte) (string, error) {
	if id == "" {
		path := filepath.Join(l.Scratch, "gemini-session.jsonl") // it makes a new session of this
		return path, os.WriteFile(path, text, 0o600)
	}
	chats := geminiChats(l)
	if chats == "" {
		return "", errors.New("it has no folder for this project: start it here once")
	}
	return id, l.writeSessionFile(geminiProjects(l), filepath.Join(chats, time.Now().Format("session-2006-01-02T15-04-")+id[:8]+".jsonl"), text)
}

func readGeminiArgs(args []string) (i invocation) {
	const valued = `-m --model -p --prompt -i --prompt-interactive -w --worktree --approval-mode --policy --admin-policy --allowed-tools
		--allowed-mcp-server-names -e --extensions -r --resume --session-file --session-id --include-directories -o --output-format`
	for _, a := range split(args, valued, "") {
		switch {
		case a.flag == "", a.is("-p --prompt -i --prompt-interactive -w --worktree"):
			i.prompt, i.headless = append(i.prompt, a.words...), i.headless || a.is("-p --prompt")
		case a.is("-r --resume --session-file"):
			i.resumes, i.session = true, a.value
		case !a.is("--session-id"):
			i.options = append(i.options, a.words...)
		}
	}
	return i
}
