// Package config reads the user's config.toml and the project's playhead.toml.
//
// Both have the same keys. Lists add up, and of two plain values the project's
// counts. Any mistake is an error that names its file and line.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/playhead/playhead/internal/price"
)

// ProjectFile is the name of the settings at a project's root.
const ProjectFile = "playhead.toml"

// Config is all settings, checked.
type Config struct {
	Hosts        []Host           // from [[provider]] and [[http]]
	Prices       []price.Override // the project's first
	StallTimeout time.Duration
}

// A Host is an origin whose calls are recorded.
type Host struct {
	Scheme, Pattern, Port string
	Provider              string // the format that it speaks; empty under [[http]]
}

// Load reads the settings that apply to the project at root.
func Load(root string) (Config, error) {
	config := Config{StallTimeout: 30 * time.Minute}
	paths := []string{filepath.Join(root, ProjectFile)}
	if dir := UserDir(); dir != "" {
		paths = []string{filepath.Join(dir, "config.toml"), paths[0]}
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return Config{}, err
		}
		if err := config.add(text); err != nil {
			return Config{}, fmt.Errorf("%s:%w", path, err)
		}
	}
	return config, nil
}

// UserDir returns the folder of the user's own settings, or "" without a home.
func UserDir() string {
	if base := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "playhead")
	}
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Join(home, ".config", "playhead")
	}
	return ""
}
