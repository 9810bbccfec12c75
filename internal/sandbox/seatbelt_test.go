package sandbox

import (
	"slices"
	"strings"
	"testing"
)

// No Mac has run this profile. The test holds its text to the plan.
func TestTheSeatbeltProfileFollowsThePlan(t *testing.T) {
	const work = `/Users/me/a") (allow default) ("`
	plan := &Plan{
		Rules: []Rule{
			{Path: "/Users/me", Access: Private},
			{Path: work, Access: Write},
			{Path: work + "/.git", Access: Pin},
			{Path: work + "/.git/hooks", Access: Cover},
			{Path: work + "/web/.env", Access: Hide},
			{Path: "/etc", Access: Link},
		},
		Connect: []int{50000}, Listen: []int{3000},
		watch: watch{absent: []string{work + "/.mcp.json"}},
	}
	command := Command{Path: "/opt/playhead", Args: []string{"playhead", "supervise"}}
	if err := seatbelt().Launch(plan, &command); err != nil {
		t.Fatal(err)
	}
	text, end := command.Args[2], len(command.Args)-3
	if command.Path != "/usr/bin/sandbox-exec" || !slices.Equal(command.Args[end:], []string{"--", "/opt/playhead", "supervise"}) {
		t.Errorf("the command is %s %q", command.Path, command.Args)
	}
	if !strings.HasPrefix(text, "(version 1)\n(deny default)\n") || strings.Count(text, "(") != strings.Count(text, ")") ||
		strings.Contains(text, "/Users") || strings.Contains(seatbeltBase, "network") {
		t.Errorf("the profile is:\n%s", text)
	}
	rules := strings.TrimPrefix(text, seatbeltBase)
	for definition := range slices.Chunk(command.Args[3:end], 2) {
		name, path, _ := strings.Cut(definition[1], "=")
		rules = strings.ReplaceAll(rules, `(param "`+name+`")`, strings.Replace(path, work, "WORK", 1))
	}
	const want = `(allow file-read* file-map-executable (literal /opt/playhead))
(allow file-read* file-map-executable file-write* (subpath WORK))
(deny file-write-unlink (literal WORK/.git))
(allow file-read* file-map-executable (subpath WORK/.git/hooks))
(deny file-write* (subpath WORK/.git/hooks))
(deny file-read* file-map-executable file-write* (subpath WORK/web/.env))
(deny file-write-unlink (literal WORK/web))
(deny file-write* (subpath WORK/.mcp.json))
(allow network-outbound (remote tcp "localhost:50000"))
(allow network-outbound (remote tcp "localhost:3000"))
(allow network-bind network-inbound (local tcp "localhost:3000"))
`
	if rules != want {
		t.Errorf("the rules are:\n%s", rules)
	}
}
