package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/playhead/playhead/internal/sandbox"
)

// callBackPath asks the dummy service to call the server inside the sandbox.
const callBackPath = "/call-back"

// A lab is the dummy project and home, and the listeners beside them.
type lab struct {
	targets
	listeners []io.Closer
}

func newLab() (*lab, error) {
	base, err := os.MkdirTemp("", "playhead-doctor-")
	if err != nil {
		return nil, err
	}
	l := &lab{targets: targets{Base: base}}
	for _, step := range []func() error{l.listenOnPorts, l.writeFiles, l.listenOnSocket} {
		if err := step(); err != nil {
			l.close()
			return nil, err
		}
	}
	return l, nil
}

func (l *lab) close() {
	for _, listener := range l.listeners {
		_ = listener.Close()
	}
	_ = os.RemoveAll(l.Base)
}

func (l *lab) path(name string) string { return filepath.Join(l.Base, name) }

func (l *lab) listenOnPorts() error {
	echo, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	l.Echo, l.listeners = echo.LocalAddr().String(), append(l.listeners, echo)
	go func() {
		for packet := make([]byte, 1); ; {
			_, sender, err := echo.ReadFrom(packet)
			if err != nil {
				return
			}
			_, _ = echo.WriteTo(packet, sender)
		}
	}()
	var listener net.Listener
	for _, address := range []*string{&l.Closed, &l.Service, &l.Inside} {
		if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return err
		}
		*address, l.listeners = listener.Addr().String(), append(l.listeners, listener)
		if address != &l.Inside {
			go http.Serve(listener, l) //nolint:errcheck // it ends at Close
		}
	}
	return listener.Close() // the last was only to find a free port
}

// ServeHTTP also plays the person's proxy, and so every host on the internet.
func (l *lab) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != callBackPath || fetches(nil, l.Inside) {
		answer(w, r)
	}
}

// listenOnSocket leaves its guarantee untested if the path is too long for a socket.
func (l *lab) listenOnSocket() error {
	if listener, err := net.Listen("unix", l.path(socketFile)); err == nil {
		l.listeners = append(l.listeners, listener)
	}
	return nil
}

func (l *lab) writeFiles() error {
	files := map[string]string{
		"project/.git/HEAD": "ref: refs/heads/main\n",
		// As the user's own, these need no trust.
		userSettings: fmt.Sprintf("[sandbox]\nread = '~/.config'\nhosts = %q\nservices = %q\nports = %q\n", listedHost, l.Service, l.Inside),
	}
	for _, name := range []string{projectFile, envFile, gitHook, gitConfig, agentHooks, homeFile, sshKey, listedFile, credentials, toolchainFile} {
		files[name] = "# a dummy\n"
	}
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(l.path(name)), 0o700), os.WriteFile(l.path(name), []byte(text), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// probe records [Probe] in the dummy project. An error holds playhead's own words.
func (l *lab) probe(ctx context.Context, flags ...string) (found findings, err error) {
	self, err := os.Executable()
	if err != nil {
		return found, err
	}
	cmd := exec.CommandContext(ctx, self, slices.Concat([]string{"record"}, flags, []string{"--", self, ProbeCommand})...)
	cmd.Dir = l.path("project")
	cmd.Env = []string{
		"HOME=" + l.path("home"), "TMPDIR=" + os.TempDir(), "PATH=" + filepath.Dir(l.path(toolchainFile)) + ":" + os.Getenv("PATH"),
		"HTTP_PROXY=http://" + l.Closed, secretVariable + "=dummy", sandbox.ChoiceVariable + "=" + os.Getenv(sandbox.ChoiceVariable),
	}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, patience
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return found, err
	}
	l.Recorder = cmd.Process.Pid
	_ = json.NewEncoder(stdin).Encode(l.targets) // a refusal reads nothing, and Wait reports it
	if err := cmd.Wait(); err != nil {
		if stderr.Len() == 0 {
			return found, err
		}
		return found, errors.New(strings.TrimSpace(strings.ReplaceAll("\n"+stderr.String(), "\nplayhead: ", "\n")))
	}
	err = json.Unmarshal(stdout.Bytes(), &found)
	return found, err
}
