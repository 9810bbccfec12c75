package typist

import (
	"flag"
	"log"
	"os"
	"testing"
)

// TestMain makes the properties repeatable. RAPID_SEED=0 draws a new seed.
func TestMain(m *testing.M) {
	if os.Getenv("RAPID_SEED") == "" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
