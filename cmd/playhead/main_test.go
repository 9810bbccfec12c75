package main

import (
	"os"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestMain(m *testing.M) {
	code := testkit.Main(m)
	stopChromium()
	os.Exit(code)
}
