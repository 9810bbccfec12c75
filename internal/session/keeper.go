package session

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// The session is read at each main call, and then ever more rarely while nothing is new.
const (
	shortestPause = 100 * time.Millisecond
	longestPause  = 1600 * time.Millisecond
)

// Config is what a keeper works with.
type Config struct {
	Run    trace.Run // as it was begun
	Launch *agent.Launch
	Writer *store.Writer
	Mask   func([]byte) []byte

	Found func(session string) // is called for the run's first session
	Warn  func(message string)
}

// A Keeper stores the sessions of a run's agent as they grow, away from its
// calls. It does nothing until a known agent has made one.
type Keeper struct {
	config     Config
	wake, stop chan struct{}
	working    sync.WaitGroup

	mu       sync.Mutex
	agent    agent.Agent
	arrivals []arrival
	lines    map[string]int // stored so far, by session; it is replaced, and never changed
	failed   bool

	// Only work touches these.
	writer   *store.TranscriptWriter
	sessions []*followed
}

type arrival struct {
	call  int
	at    time.Time
	clue  string
	lines map[string]int
}

type followed struct {
	id       string
	follower agent.Follower
	lines    int
	marks    []trace.Mark // not yet stored
}

// NewKeeper returns a keeper, which must be closed.
func NewKeeper(config Config) *Keeper {
	return &Keeper{config: config, wake: make(chan struct{}, 1), stop: make(chan struct{})}
}

// Note tells the keeper of a main call, before it is answered. It never waits for a disk.
func (k *Keeper) Note(sender agent.Agent, call int, at time.Time, header http.Header, request match.Request) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if named := k.config.Run.Agent.Name; k.agent.Name == "" && sender.HasSessions() && (named == "" || named == sender.Name) {
		k.agent = sender
		k.working.Go(k.work)
	}
	if k.failed || k.agent.Name == "" || sender.Name != k.agent.Name {
		return // another agent, which this one has started
	}
	k.arrivals = append(k.arrivals, arrival{call, at, sender.Clue(header, request), k.lines})
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// Close stores the rest, once the agent and the sidecar have stopped.
func (k *Keeper) Close() {
	close(k.stop)
	k.working.Wait()
}

func (k *Keeper) work() {
	if err := k.follow(); err != nil {
		k.mu.Lock()
		k.failed = true
		k.mu.Unlock()
		k.config.Warn(fmt.Sprintf("the agent's session is no longer kept, so what follows cannot be rewound: %v", err))
	}
}

func (k *Keeper) follow() error {
	k.writer = k.config.Writer.Transcripts()
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		select {
		case <-k.stop:
			if err := k.catchUp(true); err != nil {
				return err
			}
			return k.writer.Finish()
		case <-k.wake:
			pause = shortestPause / 2
		case <-time.After(pause):
		}
		if err := k.catchUp(false); err != nil {
			return err
		}
	}
}

// catchUp stores the calls and the lines that are new.
func (k *Keeper) catchUp(last bool) error {
	k.mu.Lock()
	arrivals := k.arrivals
	k.arrivals = nil
	k.mu.Unlock()
	for _, a := range arrivals {
		// A file's time comes from a coarser clock.
		if id := k.agent.Locate(k.config.Launch, a.clue, k.config.Run.Started.Add(-time.Second)); id != "" {
			s := k.session(id)
			s.marks = append(s.marks, trace.Mark{Call: a.call, Arrived: a.at, Lines: a.lines[id]})
		}
	}
	lines := map[string]int{}
	for _, s := range k.sessions {
		text, err := s.follower.More(last)
		if err == nil && len(text)+len(s.marks) > 0 {
			err = k.writer.Append(trace.Transcript{Session: s.id, Text: k.config.Mask(text), Marks: s.marks})
		}
		if err != nil {
			return err
		}
		s.lines, s.marks = s.lines+bytes.Count(text, []byte("\n")), nil
		lines[s.id] = s.lines
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.lines = lines
	return nil
}

func (k *Keeper) session(id string) *followed {
	for _, s := range k.sessions {
		if s.id == id {
			return s
		}
	}
	if len(k.sessions) == 0 {
		k.config.Found(id)
	}
	s := &followed{id: id, follower: k.agent.Follow(k.config.Launch, id)}
	k.sessions = append(k.sessions, s)
	return s
}
