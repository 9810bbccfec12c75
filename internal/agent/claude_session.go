package agent

import (
	"bytes"
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/match"
)

// Claude Code appends to projects/<folder>/<id>.jsonl, also over a compaction. The
// lines with a uuid are the conversation, and each names the one before it.
func claudeSessions() *sessions {
	return &sessions{
		clue: func(header http.Header, _ match.Request) string { return header.Get("X-Claude-Code-Session-Id") },
		follow: func(l *Launch, id string) Follower {
			return followFile(claudeProjects(l), "*/"+id+".jsonl", isClaudeTurn)
		},
		entry:   claudeEntry,
		without: claudeWithout,
		insert:  insertClaude,
		plant:   plantClaude,
		read:    readClaudeArgs,
		write: func(i invocation, session string) []string {
			return slices.Concat(given(session != "", "--resume", session), i.options, given(i.headless, "-p"), i.prompt)
		},
		open: func(o Opening) []string {
			if o.Send {
				return asOperands(o.Text)
			}
			return []string{"--prefill=" + o.Text}
		},
	}
}

func claudeProjects(l *Launch) string {
	return l.OnDisk(filepath.Join(l.folder("CLAUDE_CONFIG_DIR", ".claude"), "projects"))
}

// isClaudeTurn leaves out the other lines, which are written ahead of their time:
// in a cut, one would bring the next tool call back.
func isClaudeTurn(line []byte) bool {
	return gjson.GetBytes(line, "uuid").Str != "" && !gjson.GetBytes(line, "isSidechain").Bool()
}

func claudeEntry(line string) Entry {
	e := Entry{Time: parseTime(gjson.Get(line, "timestamp").Str)}
	switch kind := gjson.Get(line, "type").Str; {
	case kind == "assistant":
		e.Kind = Answer
	case kind == "user":
		e.Kind, e.Text = claudeUserEntry(line)
	case kind == "system" && gjson.Get(line, "subtype").Str == "compact_boundary":
		e.Kind = Interim
	}
	return e
}

func claudeUserEntry(line string) (EntryKind, string) {
	content := gjson.Get(line, "message.content")
	if content.Get(`#(type=="tool_result")`).Exists() {
		return Result, ""
	}
	switch text := textOf(content); {
	case gjson.Get(line, "isMeta").Bool(), hasPrefix(text, "<command-name>", "<local-command-", "<bash-"):
		return Note, "" // or a command that no model answers
	case gjson.Get(line, "isCompactSummary").Bool(), hasPrefix(text, "<task-notification>", "[Request interrupted"):
		return Interim, ""
	case hasPrefix(text, "<command-message>"):
		return Prompt, strings.TrimSpace(inside(text, "command-name") + " " + inside(text, "command-args"))
	default:
		return Prompt, text
	}
}

// claudeWithout goes back to the line that the prompt follows. That is not the
// last one if the person had gone back with Claude Code's own rewind.
func claudeWithout(before []byte, prompt string) []byte {
	parent := gjson.Get(prompt, "parentUuid").Str
	if parent == "" {
		return nil
	}
	for start, line := range Backward(before) {
		if bytes.Contains(line, []byte(parent)) && gjson.GetBytes(line, "uuid").Str == parent {
			return before[:start+len(line)]
		}
	}
	return before
}

func insertClaude(before, after []byte, words string) []byte {
	parent, id := lastValue(before, "uuid").Str, uuid.NewString()
	line := lineOf(object{
		"type": "user", "uuid": id, "parentUuid": parent, "isSidechain": false, "message": object{"role": "user", "content": words},
		"timestamp": lastValue(before, "timestamp").Str, "sessionId": lastValue(before, "sessionId").Str,
	})
	return slices.Concat(before, line, bytes.ReplaceAll(after, []byte(`"parentUuid":"`+parent+`"`), []byte(`"parentUuid":"`+id+`"`)))
}

func plantClaude(l *Launch, id string, text []byte) (string, error) {
	const longest = 200 // it finds a session in any folder, should this not be the project's
	project := strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return r
		}
		return '-'
	}, l.workDirs()[0])
	id = cmp.Or(id, uuid.NewString())
	return id, l.writeSessionFile(claudeProjects(l), filepath.Join(project[:min(len(project), longest)], id+".jsonl"), text)
}

func readClaudeArgs(args []string) (i invocation) {
	const (
		valued = `--agent --agents --append-system-prompt --append-system-prompt-file --autocompact -d --debug --debug-file --effort
			--fallback-model --from-pr --input-format --json-schema --max-budget-usd --max-thinking-tokens --max-turns --model -n --name
			--output-format --permission-mode --permission-prompt-tool --permission-prompts --plugin-dir --plugin-url --prefill
			--prompt-suggestions --remote-control --remote-control-session-name-prefix -r --resume --resume-session-at --session-id
			--setting-sources --settings --system-prompt --system-prompt-file --system-prompt-snapshot --teleport -w --worktree`
		lists = "--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools"
	)
	var operands []string
	for _, a := range split(args, valued, lists) {
		switch {
		case a.flag == "":
			operands = append(operands, a.value)
		case a.is("-p --print"):
			i.headless = true
		case a.is("-r --resume -c --continue --from-pr --teleport"):
			i.resumes, i.session = a.value != "" || a.is("-c --continue"), a.value
		case a.is("--fork-session --session-id --resume-session-at"):
		case a.is("-w --worktree") && a.value != "": // it goes back into one that has a name
			i.options = append(i.options, a.words...)
		case a.is("--prefill --file --input-format --replay-user-messages -n --name -w --worktree --tmux"):
			i.prompt = append(i.prompt, a.words...)
		default:
			i.options = append(i.options, a.words...)
		}
	}
	i.prompt = append(i.prompt, asOperands(operands...)...)
	return i
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// inside returns what an XML-like element holds.
func inside(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	held, _, _ := strings.Cut(rest, "</"+name+">")
	return held
}
