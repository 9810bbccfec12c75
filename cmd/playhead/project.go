package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/store"
)

var errNoStore = errors.New("nothing has been recorded in this project")

// storeDir returns the folder of the current project's store.
func storeDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("find the current folder: %w", err)
	}
	return project.StoreDir(dir), nil
}

// openStore opens the current project's store. Looking at runs leaves no store
// behind where there was none.
func openStore() (*store.Store, error) {
	dir, err := storeDir()
	if err != nil {
		return nil, err
	}
	if !store.Exists(dir) {
		return nil, withHint(errNoStore, "runs are kept with the project that they were recorded in; start one with `playhead record -- claude`")
	}
	return trust.OpenStore(dir)
}

// findRun resolves a RUN argument.
func findRun(st *store.Store, ref string) (trace.Run, error) {
	run, err := st.Find(ref)
	if errors.Is(err, store.ErrNoRun) {
		return run, withHint(err, "`playhead runs` lists this project's runs")
	}
	if err == nil && ref == "last" {
		say("last is run %s", run.ID)
	}
	return run, err
}
