package demo

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/scripted"
)

// markerFile tells the agent that a folder is the demo's, and safe to overwrite.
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

const mendedLeap = `leap() {
  [ $(($1 % 4 == 0 && ($1 % 100 != 0 || $1 % 400 == 0))) = 1 ]
}
`

func writeBrokenFiles(dir string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "check.sh"), []byte(check), 0o644),
		os.WriteFile(filepath.Join(dir, "leap.sh"), []byte(brokenLeap), 0o644),
	)
}

// script is the model's side of the job.
func script() scripted.Script {
	return scripted.Script{
		Steps: []scripted.Step{
			{Text: "I'll run the check first.", Command: "sh check.sh"},
			{Text: "Only 1900 is wrong. Let me read the rule.", Command: "cat leap.sh"},
			{
				Thinking: "1900 is divisible by 4, and so is 2000, which has to stay a leap year.",
				Text:     "The rule forgets that a century leaps only if 400 divides it.",
				Command:  "cat > leap.sh <<'END'\n" + mendedLeap + "END",
			},
			{Text: "Now the check again.", Command: "sh check.sh"},
		},
		Last: "Fixed: `leap.sh` now knows about centuries, and the check passes.\n\nThe model made this number up just now:",
	}
}
