package agent

import (
	"encoding/json"
	"path/filepath"
	"slices"
)

// The questions that an agent asks before its first prompt, unless its files have the answers.
const (
	askFolder  = "folder"  // whether it may trust the folder
	askWelcome = "welcome" // the theme and the like, at its very first start
	askKey     = "key"     // whether to use the key in the environment
	askBypass  = "bypass"  // whether it really is to skip permissions
	askLogin   = "login"   // how to log in
)

// The answers. An open question has "".
const yes, no = "yes", "no"

// questions reads and writes an agent's answers. Its files are in the copies of a replay only.
type questions struct {
	files func(*Launch) []string
	read  func(*Launch) map[string]string
	write func(file, text string, a answers) string
}

// answers are a recording's, with where and how its replay runs.
type answers struct {
	given map[string]string
	dirs  []string
	keys  []string
}

// Settled returns the answers that the agent has to its opening questions, or nil if it asks none.
func (a Agent) Settled(l *Launch) map[string]string {
	if a.questions == nil {
		return nil
	}
	return a.questions.read(l)
}

// SettledIn names the files that hold those answers.
func (a Agent) SettledIn(l *Launch) []string {
	if a.questions == nil {
		return nil
	}
	return a.questions.files(l)
}

// Settle returns the text of one of those files as it must be for the agent to ask
// just what a recording's did, when it starts in one of dirs, with one of keys.
// The first key is a placeholder.
func (a Agent) Settle(file, text string, settled map[string]string, dirs, keys []string) string {
	return a.questions.write(filepath.Base(file), text, answers{settled, dirs, keys})
}

func answerIf(given bool) string {
	if given {
		return yes
	}
	return ""
}

// upward returns folders and all that are above them, the nearest first.
func upward(dirs []string) (all []string) {
	for _, dir := range dirs {
		for ; !slices.Contains(all, dir); dir = filepath.Dir(dir) {
			all = append(all, dir)
		}
	}
	return all
}

// editJSON starts afresh where the text is no object.
func editJSON(text string, edit func(map[string]any)) string {
	var object map[string]any
	if json.Unmarshal(plainJSON(text), &object) != nil || object == nil {
		object = map[string]any{}
	}
	edit(object)
	edited, _ := json.Marshal(object) // it has just been decoded
	return string(edited)
}
