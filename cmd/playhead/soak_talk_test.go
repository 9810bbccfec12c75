//go:build linux && full

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A talk is a run whose every byte follows from its topic, so that what was
// stored can be checked against something other than the store.
type talk struct {
	name, topic string // gc takes a talk that has no name
	calls       int
	sandboxed   bool
	answered    int  // calls whose whole answer the agent had
	ended       bool // playhead saw it to its end
}

const talkFiller = "and here are some more words, since a turn is seldom short and these will need compressing"

// talkScript tells of each whole answer in a file, since its output passes through playhead.
const talkScript = `i=0 turns=
while [ $((i += 1)) -le "$1" ]; do
	turns="$turns${turns:+,}{\"role\":\"user\",\"content\":\"$0 $i ` + talkFiller + `\"}"
	echo "$0 $i" >"$0.talk"
	curl -fsS -o /dev/null -H "Talk: $2" -d "{\"model\":\"claude-sonnet-4-5\",\"stream\":true,\"messages\":[$turns]}" "$ANTHROPIC_BASE_URL/v1/messages" || exit 9
	printf . >>"$0.answers"
	echo "$0 $i was answered"
done`

func (k talk) turn(n int) string { return fmt.Sprint(k.topic, " ", n, " ", talkFiller) }

func (k talk) request(n int) string {
	turns := make([]string, n)
	for i := range turns {
		turns[i] = `{"role":"user","content":"` + k.turn(i+1) + `"}`
	}
	return `{"model":"claude-sonnet-4-5","stream":true,"messages":[` + strings.Join(turns, ",") + `]}`
}

func (k talk) output() string {
	var lines strings.Builder
	for n := range k.calls {
		fmt.Fprintln(&lines, k.topic, n+1, "was answered")
	}
	return lines.String()
}

// answer streams a conversation's last turn back.
func (s *soak) answer(w http.ResponseWriter, r *http.Request) {
	var request struct{ Messages []struct{ Content string } }
	if json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Messages) == 0 {
		return // its sender was killed
	}
	if s.beforeAnswer != nil {
		s.beforeAnswer(r, len(request.Messages))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	sendNow(w, anthropicEvents("re: ", request.Messages[len(request.Messages)-1].Content)...)
}

func (s *soak) talkCommand(k talk) *exec.Cmd {
	args := []string{"record", "--sandbox=" + strconv.FormatBool(k.sandboxed)}
	if k.name != "" {
		args = append(args, "--name", k.name)
	}
	return s.Command(append(args, "--", "sh", "-c", talkScript, k.topic, strconv.Itoa(k.calls), k.name)...)
}

// settle notes how far a talk came, and clears its files away. Its agent must have ended.
func (s *soak) settle(k *talk) {
	base := filepath.Join(s.Dir, k.topic)
	dots, _ := os.ReadFile(base + ".answers") // there is none before the first
	k.answered = len(dots)
	_, _ = os.Remove(base+".answers"), os.Remove(base+".talk")
}

// record sees a talk to its end. One with a name must be there from then on.
func (s *soak) record(k talk) talk {
	if said := s.wantSuccess(s.talkCommand(k)).Stderr; strings.Contains(said, "warning") {
		s.t.Errorf("the run of %s: %s", k.topic, said)
	}
	s.settle(&k)
	wantEqual(s.t, "the answers of "+k.topic, k.answered, k.calls)
	k.ended = true
	s.keep(k)
	return k
}

func (s *soak) keep(k talk) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if k.name != "" {
		s.ledger = append(s.ledger, k)
	}
}

func (s *soak) wantWhole(k talk) {
	s.t.Helper()
	if err := k.readBack(s.storeDir()); err != nil {
		s.t.Errorf("run %s, with %d answers: %.2000v", k.name, k.answered, err)
	}
}

// errWrong marks what was read without an error, and is not what was recorded.
var errWrong = errors.New("wrong bytes")

func compare(what, got string, err error, want string) error {
	if err == nil && got != want {
		err = fmt.Errorf("%w: %.200q", errWrong, got)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}

// readBack checks each answered call, the file as it was at that call, and the output of a run that ended.
func (k talk) readBack(dir string) error {
	st, err := store.Open(dir)
	if err != nil {
		return err
	}
	defer st.Close()
	run, err := st.Find(k.name)
	if err != nil {
		return err
	}
	reader, err := st.Read(run.ID)
	if err != nil {
		return err
	}
	defer reader.Close()
	album, err := snapshot.Open(st, run.ID)
	if err != nil {
		return err
	}
	defer album.Close()
	var faults []error
	for n := 1; n <= k.answered; n++ {
		faults = append(faults, k.readCall(reader, n), k.readFile(album, n))
	}
	if k.ended {
		var output []byte
		err := reader.Output(func(piece trace.Output) error {
			output = append(output, piece.Data...)
			return nil
		})
		faults = append(faults, compare("the output", string(output), err, k.output()))
	}
	return errors.Join(faults...)
}

func (k talk) readCall(reader *store.Reader, n int) error {
	request, err := reader.Request(n)
	if err != nil {
		return fmt.Errorf("request %d: %w", n, err)
	}
	response, err := reader.Response(n)
	return errors.Join(compare(fmt.Sprint("request ", n), string(request.Body.Bytes()), nil, k.request(n)),
		compare(fmt.Sprint("answer ", n), string(response.Body), err, anthropicStream("re: ", k.turn(n))))
}

func (k talk) readFile(album *snapshot.Album, n int) error {
	files, found := album.At(n)
	if !found {
		return errors.Join(fmt.Errorf("there are no files at call %d", n), album.Err())
	}
	var content []byte
	entry, err := album.Find(files.Files, k.topic+".talk")
	if err == nil {
		content, err = album.Content(entry)
	}
	return compare(fmt.Sprint("the file at call ", n), string(content), err, fmt.Sprintln(k.topic, n))
}
