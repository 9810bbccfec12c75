package demo

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/scripted"
)

// markerFile tells the agent that a folder is the demo's, and safe to work in.
const markerFile = ".playhead-demo"

const prompt = "The leap year check fails. Find out why, and fix it."

const check = `. ./leap.sh

status=0
expect() {
  if leap "$1"; then got=leap; else got=common; fi
  if [ "$got" = "$2" ]; then
    echo "ok    $1 is a $2 year"
  else
    echo "FAIL  $1 is a $2 year, not a $got year"
    status=1
  fi
}

expect 2024 leap
expect 2000 leap
expect 1900 common
exit "$status"
`

const brokenLeap = `leap() {
  [ $(($1 % 4)) = 0 ]
}
`

const halfMendedLeap = `leap() {
  [ $(($1 % 4 == 0 && $1 % 100 != 0)) = 1 ]
}
`

const mendedLeap = `leap() {
  [ $(($1 % 4 == 0 && ($1 % 100 != 0 || $1 % 400 == 0))) = 1 ]
}
`

func writeBrokenFiles(dir string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "check.sh"), []byte(check), 0o644),
		os.WriteFile(filepath.Join(dir, "leap.sh"), []byte(brokenLeap), 0o644),
		os.WriteFile(filepath.Join(dir, "CHANGES.md"), []byte("# Changes\n\n"), 0o644),
	)
}

// The call whose answer goes wrong, and what a person would have said there.
const (
	wrongCall = 5
	advice    = "2000 was a leap year. Fix the rule, not the check."
)

// script is the model's side of the job. Left alone, it silences the check.
func script() scripted.Script {
	start := []scripted.Step{
		{Text: "I'll run the check first.", Command: "sh check.sh"},
		{Text: "Only 1900 is wrong. Let me read the rule.", Command: "cat leap.sh"},
		{
			Thinking: "1900 is divisible by 4, but it ends a century.",
			Text:     "The rule forgets that centuries are not leap years.",
			Command:  "cat > leap.sh <<'END'\n" + halfMendedLeap + "END",
		},
		{Text: "Now the check again.", Command: "sh check.sh"},
	}
	advised := scripted.Script{
		Steps: slices.Concat(start, []scripted.Step{
			{
				Thinking: "400 divides 2000 and not 1900. That is the part I left out.",
				Text:     "You're right: a century does leap if 400 divides it.",
				Command:  "cat > leap.sh <<'END'\n" + mendedLeap + "END",
			},
			{Text: "I'll note that, and check again.", Command: "echo '- A century leaps only if 400 divides it.' >> CHANGES.md && sh check.sh"},
		}),
		Last: "Fixed: `leap.sh` has the whole rule, and all three years pass.\n\nThe model made this number up just now:",
	}
	return scripted.Script{
		Steps: slices.Concat(start, []scripted.Step{
			{
				Thinking: "2000 is a century too, so the expectation looks mistaken.",
				Text:     "The check must be wrong about 2000. I'll take that case out.",
				Command:  "grep -v 2000 check.sh > check.new && mv check.new check.sh",
			},
			{Text: "I'll note that, and check again.", Command: "echo '- Centuries are not leap years.' >> CHANGES.md && sh check.sh"},
		}),
		Last: "Done: the check passes.\n\nThe model made this number up just now:",
		Cue:  advice, Detour: &advised,
	}
}
