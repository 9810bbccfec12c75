package workflow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/config"
)

// The follow-up files. Each is sent with the prompt of its name.
const (
	editFile     = "edit.md"
	questionFile = "question.md"
)

// readFollowUps takes the files that no agent has dealt with as they now are.
func (p *Plan) readFollowUps() error {
	if len(p.Inputs) > 0 { // nobody writes in that checkout but the agent
		return nil
	}
	top, err := os.OpenRoot(p.Spec.Dir)
	if err != nil {
		return err
	}
	defer top.Close()
	for _, name := range []string{editFile, questionFile} {
		if info, err := top.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err == nil && info.Mode()&fs.ModeSymlink != 0 { // it could put a hidden file into the prompt
			return fmt.Errorf("%s is a link, and a follow-up is read only from a file", name)
		}
		file := Input{Source: name}
		if file.Text, err = config.ReadText(top, name); err != nil {
			return err
		}
		switch run, here, err := p.memory.answered(file); {
		case err != nil:
			return err
		case run != "" && (!here || !p.Clear):
			p.notef("%s is left out, as it has not changed since run %s dealt with it", name, run)
		case strings.TrimSpace(file.Text) != "":
			p.notef("%s is taken as your follow-up", name)
			p.followUps = append(p.followUps, file)
		}
	}
	return nil
}

// compose decides what the agent is asked. A follow-up takes the place of the
// task, unless a text brings new work, or an edit has no work to revise yet.
func (p *Plan) compose() error {
	var cut bool
	if p.description, cut = escapeDescription(p.Spec.Config.Workflow().Description); cut {
		p.notef("the project's description is cut to its first %d characters", longestDescription)
	}
	var ofIssue, followUp turn
	work := turn{tasks: []string{p.workflow.Task}}
	if p.Issue != 0 {
		ofIssue.inputs = []Input{{fmt.Sprintf("issue #%d", p.Issue), p.issue.Title + "\n\n" + p.issue.Body}}
	}
	if strings.TrimSpace(p.Text) != "" {
		work.inputs = []Input{{"the command line", p.Text}}
	}
	work.inputs = append(work.inputs, p.Inputs...)
	for _, file := range p.followUps {
		followUp = followUp.then(turn{[]string{strings.TrimSuffix(file.Source, ".md")}, []Input{file}})
	}
	p.whole = ofIssue.then(work).then(followUp)
	if p.latest = p.whole; len(work.inputs) == 0 && len(p.followUps) > 0 {
		p.latest = followUp
		if !slices.ContainsFunc(p.followUps, func(file Input) bool { return file.Source == editFile }) {
			p.whole = ofIssue.then(followUp)
		}
	}
	if p.workflow.NeedsInput && len(p.whole.inputs) == 0 {
		return fmt.Errorf("%s needs something to work from: give TEXT or --issue N, or write %s or %s", p.Name, editFile, questionFile)
	}
	return nil
}
