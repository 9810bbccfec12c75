// Command viewer sits at a shell behind a WebSocket, playhead's or ttyd's, and
// prints two figures: the nanoseconds for each byte of the file "flood" to
// arrive, and those for a key's echo. It is apart from the benchmark so that the
// floor stays bare.
//
// It reads a dashboard's link, or ttyd's address, on its standard input.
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
	var link string
	if _, err := fmt.Scan(&link); err != nil {
		return err
	}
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
	s.exchange(ctx, "stty raw -echo; echo 'ra''w!'; exec cat\r", "raw!")
	echoes := make([]time.Duration, keystrokes)
	for i := range echoes {
		echoes[i], _ = s.exchange(ctx, "x", "x")
		time.Sleep(time.Millisecond) // as between a person's keys, everything falls asleep
	}
	if s.err != nil {
		return s.err
	}
	slices.Sort(echoes)
	_, err = fmt.Println(float64(took)/float64(received), int64(echoes[keystrokes/2]))
	return err
}

type shell struct {
	socket *websocket.Conn
	prefix string // of each message of input or output
	buffer bytes.Buffer
	err    error // the first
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
