// Command viewer sits at shells behind WebSockets, playhead's or ttyd's, and
// prints two figures for each: the nanoseconds for each byte of the file "flood"
// to arrive, and those for a key's echo. It is apart from the benchmark so that
// the floor stays bare.
//
// It reads dashboards' links, or ttyd's addresses, on its standard input.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"
)

const keystrokes = 500

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	err := measure(ctx)
	if cancel(); err != nil {
		fmt.Fprintln(os.Stderr, "viewer:", err)
		os.Exit(1)
	}
}

func measure(ctx context.Context) error {
	links, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	var shells []*shell
	for link := range strings.FieldsSeq(string(links)) {
		open := openTTYD
		if strings.Contains(link, "#token=") {
			open = openPlayhead
		}
		s, err := open(ctx, link)
		if err != nil {
			return err
		}
		defer s.socket.Close(websocket.StatusNormalClosure, "")
		s.socket.SetReadLimit(-1)
		s.exchange(ctx, "echo 'rea''dy'\r", "ready")
		took, received := s.exchange(ctx, "cat flood; echo 'fini''shed'\r", "finished")
		s.perByte = float64(took) / float64(received)
		s.exchange(ctx, "stty raw -echo; echo 'ra''w!'; exec cat\r", "raw!")
		shells = append(shells, s)
	}
	// The shells take turns key by key: what a wake-up costs can double from one second to the next.
	for range keystrokes {
		for _, s := range shells {
			time.Sleep(time.Millisecond) // as between a person's keys, everything falls asleep
			took, _ := s.exchange(ctx, "x", "x")
			s.echoes = append(s.echoes, took)
		}
	}
	for _, s := range shells {
		if s.err != nil {
			return s.err
		}
		slices.Sort(s.echoes)
		fmt.Println(s.perByte, int64(s.echoes[keystrokes/2]))
	}
	return nil
}

type shell struct {
	socket *websocket.Conn
	prefix string // of each message of input or output
	buffer bytes.Buffer
	err    error // the first

	perByte float64
	echoes  []time.Duration
}

func openPlayhead(ctx context.Context, link string) (*shell, error) {
	origin, token, _ := strings.Cut(link, "/#token=")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, origin+"/api/terminals", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var started struct{ Terminal string }
	if err := json.NewDecoder(response.Body).Decode(&started); err != nil {
		return nil, err
	}
	options := &websocket.DialOptions{Subprotocols: []string{"playhead", token}}
	socket, _, err := websocket.Dial(ctx, origin+"/api/terminals/"+started.Terminal+"?cols=120&rows=40", options) //nolint:bodyclose // the socket owns it
	return &shell{socket: socket}, err
}

func openTTYD(ctx context.Context, origin string) (*shell, error) {
	socket, _, err := websocket.Dial(ctx, origin+"/ws", &websocket.DialOptions{Subprotocols: []string{"tty"}}) //nolint:bodyclose // the socket owns it
	if err == nil {
		err = socket.Write(ctx, websocket.MessageBinary, []byte(`{"AuthToken": "", "columns": 120, "rows": 40}`))
	}
	return &shell{socket: socket, prefix: "0"}, err
}

// exchange types, and reads until some words have come.
func (s *shell) exchange(ctx context.Context, keys, until string) (took time.Duration, received int) {
	const tailSize = 256 // the words, and a prompt after them
	start := time.Now()
	if s.err == nil {
		s.err = s.socket.Write(ctx, websocket.MessageBinary, []byte(s.prefix+keys))
	}
	for tail := []byte{}; s.err == nil && !bytes.Contains(tail, []byte(until)); {
		var message io.Reader
		if _, message, s.err = s.socket.Reader(ctx); s.err == nil {
			s.buffer.Reset()
			_, s.err = s.buffer.ReadFrom(message)
		}
		if output, isOutput := bytes.CutPrefix(s.buffer.Bytes(), []byte(s.prefix)); isOutput {
			received += len(output)
			tail = append(tail[max(0, len(tail)-tailSize):], output[max(0, len(output)-tailSize):]...)
		}
	}
	return time.Since(start), received
}
