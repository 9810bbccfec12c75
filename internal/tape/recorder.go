// Package tape puts a run's calls on record, and plays them back.
//
// A [Recorder] is the sidecar's source. It takes each answer from the upstream,
// or from a [Playback] of an earlier run, and stores the call as the answer
// ends. What the agent is sent never depends on whether that worked.
//
// It is also the source for the tool protocol, from [Recorder.Begin] on. A tool call
// of any kind that a replay or a fork has no recording of meets the [WriteFence].
package tape

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/price"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Config is what a recorder works with.
type Config struct {
	Run     trace.Run // as it was begun
	Writer  *store.Writer
	Secrets *secret.Set
	Prices  *price.Table
	Files   Files

	Playback *Playback // nil for live answers
	Fence    WriteFence
	Block    bool    // refuse connections that would go unrecorded
	MaxCost  float64 // in dollars; 0 for no budget

	Warn func(message string) // tells the person while the agent runs
	Stop func()               // ends the agent
}

// A Recorder records one run. It is safe for concurrent use.
type Recorder struct {
	// OnMainCall may be set before the first call. It learns of a known agent's before they are answered.
	OnMainCall func(sender agent.Agent, n int, arrived time.Time, header http.Header, request match.Request)
	Pacer      Pacer // likewise, in a replay

	config   Config
	agent    agent.Agent
	splitter *chunk.Splitter
	scribe   *scribe
	output   *outputTape
	film     *film

	injections match.Rules
	lineage    *match.Lineage // the scribe's

	mu      sync.Mutex
	run     trace.Run
	arrived int
	tally   Tally
	running map[int]*exchange // the tool calls that have begun, by their numbers
	putOff  map[int]delivery  // the recorded ones that are to be waited for
}

// NewRecorder starts recording.
func NewRecorder(config Config) *Recorder {
	r := &Recorder{
		config:     config,
		agent:      agent.ByName(config.Run.Agent.Name),
		splitter:   chunk.NewSplitter(config.Secrets.Mask),
		scribe:     newScribe(config.Writer, config.Warn),
		run:        config.Run,
		injections: agent.Injections(),
		running:    map[int]*exchange{},
		putOff:     map[int]delivery{},
	}
	if config.Playback.forks() {
		r.run.ForkedAt = config.Playback.fork.At
	}
	r.lineage = match.NewLineage(r.injections)
	r.film = &film{Files: config.Files, writer: config.Writer, failed: r.filesFailed, applied: map[string]snapshot.Entry{}}
	r.output = newOutputTape(r.scribe, config.Secrets, config.Run.Started)
	return r
}

// Answer implements sidecar.Source.
func (r *Recorder) Answer(request *sidecar.Request) (*http.Response, error) {
	x := r.newExchange(request, time.Now())
	endpoint := provider.Identify(request.Method, request.Path)
	switch {
	case request.Form == sidecar.Handshake:
		return r.passOn(x, r.config.Playback.handshake)
	case endpoint.Format == nil && isLogin(request):
		if r.config.Playback.forks() {
			return r.forward(x, request) // the agent would go live with a placeholder
		}
		return r.passOn(x, answerLogin)
	case endpoint.Format == nil && request.Provider != "" && agent.IsHousekeeping(request, x.sender, r.agent):
		return r.passOn(x, func(*sidecar.Request) *http.Response {
			return sidecar.Refuse(http.StatusNotFound, "an agent's housekeeping is not replayed")
		})
	}
	if refusal := r.admitCall(x, endpoint.Generates); refusal != nil {
		return refusal, nil
	}
	if !x.isSideCall() {
		x.awaitFiles = r.film.shoot(x.call.N)
	}
	if x.sender.Name != "" && x.call.Role == trace.Main && r.OnMainCall != nil {
		r.OnMainCall(x.sender, x.call.N, x.arrived, x.request.Header, x.read)
	}
	response, err := r.fetch(x)
	x.awaitFiles()
	if x.call.Source == trace.Recorded {
		r.keepInStep(x.call)
	}
	if err != nil {
		x.finish(trace.Broken)
		return nil, err
	}
	return x.watch(response), nil
}

// passOn answers a request that is not stored.
func (r *Recorder) passOn(x *exchange, offline func(*sidecar.Request) *http.Response) (*http.Response, error) {
	if r.config.Playback.Offline() {
		return offline(x.request), nil
	}
	return r.forward(x, x.request)
}

func (r *Recorder) fetch(x *exchange) (*http.Response, error) {
	if r.config.Playback == nil {
		x.call.Source = trace.Live
		return r.forward(x, x.request)
	}
	x.call.Source = trace.Recorded
	if x.readRequest(); x.call.Kind == trace.ToolCall {
		return r.fetchTool(x)
	}
	if !r.config.Playback.forks() {
		result, err := r.config.Playback.find(x)
		return r.replayed(x, result, err)()
	}
	if answer := r.route(x); answer != nil {
		return answer()
	}
	if r.Pacer != nil {
		r.Pacer.Live(x.call.N)
	}
	return r.forwardEdited(x)
}

func (r *Recorder) forward(x *exchange, sent *sidecar.Request) (*http.Response, error) {
	response, err := sent.Forward()
	if err == nil && response.ContentLength > sidecar.MaxBody {
		_ = response.Body.Close()
		err = sidecar.ErrTooLarge
	}
	if err == nil || x.request.Context.Err() != nil {
		return response, err
	}
	x.call.Ending = trace.Unreachable
	message := r.config.Secrets.MaskString(fmt.Sprintf("no answer from %s: %v", x.call.Origin, err))
	return sidecar.Refuse(http.StatusBadGateway, message), nil
}

// admitCall numbers a call, or refuses it and stops the run if the budget is spent.
func (r *Recorder) admitCall(x *exchange, costsMoney bool) *http.Response {
	if r.config.MaxCost > 0 {
		<-r.scribe.submit(func(writeFunc) {}) // until every answer so far has been counted
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if reason := r.tally.overBudget(r.config.MaxCost, r.run.Totals.KnownCost); costsMoney && reason != "" {
		r.run.Problem = reason
		r.config.Stop()
		return x.refuse(reason)
	}
	r.arrived++
	x.call.N = r.arrived
	return nil
}

// count adds a call to the run. It returns the run, and whether the call has
// told more about it than its totals.
func (r *Recorder) count(call trace.Call, x *exchange) (trace.Run, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.run
	r.run.Totals.Add(call)
	if warning := r.tally.add(call); warning != "" && r.config.MaxCost > 0 {
		r.config.Warn(warning)
	}
	if r.run.Title == "" && call.Role == trace.Main {
		r.run.Title = r.title(x.read)
	}
	r.run.Agent.Name = cmp.Or(r.run.Agent.Name, x.sender.Name) // a script may have started a known agent
	newlySigned := isSigned(x.request) && !slices.Contains(r.run.Wiring.Signed, call.Provider)
	if newlySigned {
		r.run.Wiring.Signed = append(slices.Clone(r.run.Wiring.Signed), call.Provider)
	}
	r.run = r.masked(r.run)
	return r.run, x.edited || newlySigned || r.run.Title != before.Title || r.run.Agent != before.Agent || !slices.Equal(r.run.Command, before.Command)
}

// masked hides the credentials that have been learnt since the run began.
func (r *Recorder) masked(run trace.Run) trace.Run {
	run.Command = r.config.Secrets.MaskAll(run.Command)
	run.Title = r.config.Secrets.MaskString(run.Title)
	run.Edits = slices.Clone(run.Edits)
	for i, change := range run.Edits {
		run.Edits[i].Say = r.config.Secrets.MaskString(change.Say)
	}
	return run
}

// SetParent links the run to one that it has turned out to continue.
func (r *Recorder) SetParent(id string) {
	r.scribe.submit(func(write writeFunc) {
		r.mu.Lock()
		r.run.Parent = id
		run := r.run
		r.mu.Unlock()
		write(func(w *store.Writer) error { return w.Update(run) })
	})
}

// Output records what the agent wrote.
func (r *Recorder) Output(stream trace.Stream, data []byte) { r.output.add(time.Now(), stream, data) }

// Input records what the agent was given.
func (r *Recorder) Input(at time.Time, stream trace.Stream, data []byte) {
	r.output.add(at, stream, data)
}

// Finish stores the run's end, once the agent and the sidecar have stopped.
func (r *Recorder) Finish(exitCode int, endCommit string) (trace.Run, Tally) {
	r.endRunning()
	r.output.close()
	failure := r.scribe.close()
	if r.film.finish() && r.config.Playback != nil && !r.config.Playback.forks() {
		r.config.Playback.compareFiles(r.film.first, r.film.latest)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	run := r.masked(r.run)
	run.Status, run.Ended, run.ExitCode, run.EndCommit = trace.Finished, time.Now(), &exitCode, endCommit
	if r.config.Playback.forks() {
		r.config.Playback.concludeFork(&run)
	} else if r.config.Playback != nil {
		run.Verdict, run.Findings = r.config.Playback.verdict(run)
	}
	if failure != nil {
		run.Status, run.Problem = trace.Interrupted, stoppedRecording(failure)
	}
	if err := r.config.Writer.Update(run); err != nil && failure == nil {
		run.Status, run.Problem = trace.Interrupted, stoppedRecording(err)
	}
	return run, r.tally
}

func origin(request *sidecar.Request) string {
	scheme := request.URL.Scheme
	if request.Form != sidecar.Plain {
		scheme = "ws" + strings.TrimPrefix(scheme, "http")
	}
	host := strings.TrimSuffix(request.URL.Host, map[string]string{"https": ":443", "http": ":80"}[request.URL.Scheme])
	return scheme + "://" + strings.ToLower(host)
}
