package runner

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/stage"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/termout"
)

// setStage gives a replay its files and its agent's state, and sends the launch there.
func (r *run) setStage() (err error) {
	if r.Recording == nil {
		return nil
	}
	if r.Sandbox {
		backends, err := sandbox.Candidates(r.launch.Own[sandbox.ChoiceVariable])
		if err != nil {
			return err
		}
		r.mounts = backends[0].Mounts && !r.InPlace
	}
	fill, err := r.chooseStage()
	if fill == nil {
		return err
	}
	r.control.held = holdInterrupts()
	r.stage, err = stage.New(stage.Options{
		Store: r.Store, Recording: *r.Recording, Dir: r.Dir, Env: r.launch.Own, Current: r.CurrentFiles, Mounts: r.mounts,
		Private: append(r.ownFolders(), r.launch.Own["HOME"]), HoldsSecret: r.newSecrets().In,
		EnvFile: func(path, text string) string { return r.keeper.Disguise(r.envFile(path, text)) },
	})
	if err != nil {
		return err
	}
	progress := termout.StartProgress("copying the files")
	if err = fill(r.stage); err == nil && !r.InPlace {
		err = r.stage.CopyState(r.disguised(r.hooked(r.settled(r.state()))))
	}
	progress.Stop()
	for _, note := range r.stage.Notes {
		sayNow(note)
	}
	if _, refused := errors.AsType[*stage.RefusalError](err); refused {
		return SetupError{err}
	} else if err != nil {
		return err
	}
	return r.enterStage()
}

// chooseStage returns what fills the stage, or nil if the run needs none.
func (r *run) chooseStage() (func(*stage.Stage) error, error) {
	if r.mounts {
		return (*stage.Stage).CopyWorkspace, nil
	}
	root, naming := r.Recording.Files.Root, 0
	atHome := fspath.Same(root, project.Workspace(r.Dir, r.launch.Own))
	if root != "" && (!r.InPlace || !atHome) {
		var err error
		if naming, err = tape.FirstAnswerWith(r.Store, *r.Recording, root); err != nil {
			return nil, fmt.Errorf("run %s: %w", r.Recording.ID, err)
		}
	}
	cause := fmt.Sprintf("the answer to call %d names %s", naming, root)
	switch {
	case naming > 0 && !atHome:
		return nil, SetupError{fmt.Errorf("%s, which is not this checkout: run it there, or without --in-place in a sandbox that has mounts", cause)}
	case r.InPlace && r.CurrentFiles:
		return nil, nil
	case r.InPlace:
		return (*stage.Stage).OverwriteCheckout, nil
	case naming == 0:
		return (*stage.Stage).CopyWorkspace, nil
	}
	cause += ", and no copy can be mounted there. The checkout would be saved, used for this run, and put back"
	if !r.Confirmed && (r.Borrow == nil || !r.Borrow(cause)) {
		return nil, SetupError{fmt.Errorf("%s: --yes agrees to that", cause)}
	}
	r.borrowed = true
	return (*stage.Stage).Borrow, nil
}

// enterStage changes the folder, the variables and the command to those of the stage.
func (r *run) enterStage() error {
	s, l := r.stage, &r.launch
	maps.Copy(l.Env, s.Env)
	if s.Root == "" {
		return nil
	}
	way := r.wayIn()
	r.workDir = filepath.Join(s.Root, way)
	if s.Files != nil && way != "." { // it may be an ignored folder, and gone
		top, err := os.OpenRoot(s.Files.Dir)
		if err != nil {
			return err
		}
		defer top.Close()
		if err := top.MkdirAll(way, 0o777); err != nil {
			return SetupError{fmt.Errorf("the agent cannot start in %s: %w", r.workDir, err)}
		}
	}
	if !r.mounts {
		r.Command = redirect(r.Command, s.Root, r.Recording.Files.Root, s.Checkout)
		l.Args = r.Command
	}
	return nil
}

// wayIn leads from the top of the stage's files to where the agent starts.
func (r *run) wayIn() string {
	if r.runsRecordedCommand() && r.Recording.Files.Root != "" {
		return below(r.Recording.Files.Root, r.Recording.Workspace)
	}
	return below(r.stage.Checkout, r.Dir)
}

func (r *run) runsRecordedCommand() bool { return slices.Equal(r.Command, r.Recording.Command) }

// redirect has a command name the folder to, where it names one of the others.
func redirect(command []string, to string, folders ...string) []string {
	folders = slices.DeleteFunc(folders, func(folder string) bool { return folder == "" || folder == to })
	if len(folders) == 0 {
		return command
	}
	for i, folder := range folders {
		folders[i] = regexp.QuoteMeta(folder)
	}
	const edge = `[^\pL\pN._-]`
	named := regexp.MustCompile(`(^|` + edge + `)(?:` + strings.Join(folders, "|") + `)($|` + edge + `)`)
	command = slices.Clone(command)
	for i, word := range command {
		command[i] = named.ReplaceAllString(word, "${1}"+strings.ReplaceAll(to, "$", "$$")+"${2}")
	}
	return command
}

// onDisk returns where this process finds what the agent has at a path.
func (r *run) onDisk(path string) string {
	if r.stage == nil {
		return path
	}
	return r.stage.OnDisk(path)
}

// commit returns the one that the agent has checked out.
func (r *run) commit() string {
	if r.stage == nil {
		return project.Commit(r.Dir)
	}
	return r.stage.Commit()
}

// strikeStage comes after the sandbox has ended.
func (r *run) strikeStage() {
	defer r.control.held.release()
	if r.stage == nil {
		return
	}
	if err := r.stage.Close(); err != nil {
		sayNow("warning: " + err.Error())
	} else if r.borrowed {
		sayNow("the checkout is put back")
	}
}
