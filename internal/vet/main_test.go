package vet

import (
	"os"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }
