package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// A toolInput is a tool's arguments as a person reads them. It goes by their
// shapes, which agents share, and not by the tools' names, which they do not.
type toolInput struct {
	file, purpose, command string
	edit                   []diffRow
	omitted                int // lines of the edit
	tasks                  []todo
	rest                   []argument // all that is not above, so that nothing is hidden
}

// An argument is one field of a tool's input. Strings lose their JSON quoting,
// so that a script or a file reads as it would on disk.
type argument struct{ name, value string }

type todo struct{ words, status string }

// inputFields are the arguments that have no place yet, in the model's order.
type inputFields []inputField

type inputField struct {
	name  string
	value gjson.Result
}

func fieldsOf(input gjson.Result) (fields inputFields) {
	if !input.IsObject() {
		return inputFields{{"input", input}}
	}
	for name, value := range input.ForEach {
		fields = append(fields, inputField{name.String(), value})
	}
	return fields
}

// take removes the first field that has one of the names and that read accepts.
func (f *inputFields) take(read func(gjson.Result) bool, names ...string) {
	for i, field := range *f {
		if slices.Contains(names, field.name) && read(field.value) {
			*f = slices.Delete(*f, i, i+1)
			return
		}
	}
}

func (f *inputFields) takeText(names ...string) (text string, found bool) {
	f.take(func(value gjson.Result) bool {
		text, found = value.Str, value.Type == gjson.String
		return found
	}, names...)
	return text, found
}

// takeReplacement removes an old text and its new one, if both are there and differ.
func (f *inputFields) takeReplacement() []diff.Hunk {
	trial := slices.Clone(*f)
	before, hasBefore := trial.takeText("old_string", "oldString", "old_str")
	after, hasAfter := trial.takeText("new_string", "newString", "new_str")
	if !hasBefore || !hasAfter || before == after {
		return nil
	}
	*f = trial
	return diff.Text(before+"\n", after+"\n")
}

func readInput(run trace.Run, use trace.Block) (in toolInput) {
	fields := fieldsOf(gjson.ParseBytes(use.Input))
	in.file, _ = fields.takeText("file_path", "filePath", "absolute_path", "notebook_path", "path")
	in.purpose, _ = fields.takeText("description")
	hunks := fields.takeReplacement()
	fields.take(func(value gjson.Result) bool {
		if in.file == "" || hunks != nil || value.Str == "" {
			return false
		}
		hunks = diff.Text("", strings.TrimSuffix(value.Str, "\n")+"\n")
		return true
	}, "content", "file_text")
	in.edit, in.omitted = diffRows(hunks, maxFileLines)
	fields.take(in.readPatch, "input", "patch", "patchText")
	fields.take(in.readCommand, "command", "cmd")
	fields.take(in.readTasks, "todos", "plan")
	for _, field := range fields {
		if field.name == "input" && in.command == "" {
			in.command = scriptedCommands(field.value.Str)
		}
		in.rest = append(in.rest, argument{field.name, cmp.Or(field.value.Str, field.value.Raw)})
	}
	if run.Workspace != "" {
		in.file = strings.TrimPrefix(in.file, run.Workspace+"/")
	}
	return in
}

// readCommand takes a line, or a list of words such as ["bash", "-lc", LINE].
func (in *toolInput) readCommand(value gjson.Result) bool {
	if in.command = value.Str; value.IsArray() {
		var words []string
		for _, word := range value.Array() {
			words = append(words, word.String())
		}
		in.command = view.Command(words)
		if len(words) == 3 && slices.Contains([]string{"sh", "bash", "zsh"}, words[0]) && (words[1] == "-c" || words[1] == "-lc") {
			in.command = words[2]
		}
	}
	return in.command != ""
}

// scriptedCommands picks the shell commands out of a script, such as Codex writes to
// call its tools. That is a guess, so the script is shown as well.
func scriptedCommands(script string) string {
	var commands []string
	for _, call := range strings.Split(script, "exec_command(")[1:] {
		if name, value, _ := strings.Cut(call, ":"); strings.Trim(name, "{\" \n") == "cmd" {
			if command := gjson.Parse(value).Str; command != "" {
				commands = append(commands, command)
			}
		}
	}
	return strings.Join(commands, "\n")
}

// readPatch takes the format of OpenAI's apply_patch.
func (in *toolInput) readPatch(value gjson.Result) bool {
	patch, isPatch := strings.CutPrefix(value.Str, "*** Begin Patch\n")
	if !isPatch || in.edit != nil {
		return false
	}
	for line := range strings.Lines(strings.TrimSuffix(strings.TrimSpace(patch), "*** End Patch")) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case len(in.edit) >= maxFileLines:
			in.omitted++
		case strings.IndexAny(line, "+- ") == 0:
			in.edit = append(in.edit, diffRow{kind: line[0], text: lineText(line[1:])})
		default:
			if _, file, found := strings.Cut(line, " File: "); found && in.file == "" {
				in.file = file
			}
			in.edit = append(in.edit, diffRow{text: lineText(strings.TrimPrefix(line, "*** "))})
		}
	}
	return true
}

func (in *toolInput) readTasks(value gjson.Result) bool {
	var tasks []todo
	for _, item := range value.Array() {
		words := cmp.Or(item.Get("content").Str, item.Get("step").Str, item.Get("description").Str)
		if words == "" {
			return false
		}
		tasks = append(tasks, todo{words, item.Get("status").Str})
	}
	in.tasks = tasks
	return tasks != nil
}

// subject says in a line what the tool was used on.
func (in *toolInput) subject(use trace.Block) string {
	if in.tasks != nil {
		return view.Count(len(in.tasks), "task")
	}
	main := view.MainArgument(use.Input)
	if in.file != "" && (in.edit != nil || strings.HasSuffix(main, in.file)) {
		main = in.file
	}
	return oneLine(cmp.Or(in.command, main))
}
