//go:build !linux

package testkit

import (
	"errors"
	"os/exec"
)

func startWithoutNetwork(*exec.Cmd) error { return errors.ErrUnsupported }

func finishIsolation() error { return nil }
