package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/store"
)

const (
	largestBody = 1 << 20

	requestsAMinute = 300 // from one address
	commandsAMinute = 30  // from one sender
	warningsAMinute = 10
)

// A receiver answers one project's deliveries.
type receiver struct {
	store    *store.Store
	root     string
	registry *integration.Registry
	client   *http.Client
	say      func(string)

	clients, senders, warnings *limiter
}

func newReceiver(st *store.Store, root string, say func(string)) *receiver {
	return &receiver{
		store: st, root: root, registry: integration.At(root), client: outbox.NewClient(10*time.Second, nil), say: say,
		clients: perMinute(requestsAMinute), senders: perMinute(commandsAMinute), warnings: perMinute(warningsAMinute),
	}
}

func (rc *receiver) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { answer{http.StatusOK, "ok"}.write(w) })
	for _, s := range services() {
		mux.HandleFunc("POST /"+string(s.kind), func(w http.ResponseWriter, r *http.Request) { rc.receive(s, w, r) })
	}
	return mux
}

func (rc *receiver) receive(s service, w http.ResponseWriter, r *http.Request) {
	arrived := time.Now()
	setup, body, refusal := rc.admit(s, w, r)
	if refusal != nil {
		refusal.write(w)
		return
	}
	d, err := s.read(setup, r.Header, body)
	switch {
	case err != nil:
		answer{http.StatusBadRequest, "The delivery cannot be read: " + err.Error()}.write(w)
	case d.order == nil:
		d.answer.write(w)
	case d.id == "" || d.sender == "":
		answer{http.StatusBadRequest, "The delivery lacks its id or its sender."}.write(w)
	default:
		rc.dispatch(w, errand{d, setup, body, arrived})
	}
}

// admit returns a body that the service has signed, or else the answer. That may go
// to anybody, so what is wrong on this side is told only to the person here.
func (rc *receiver) admit(s service, w http.ResponseWriter, r *http.Request) (setup integration.Integration, body []byte, refusal *answer) {
	if !rc.clients.take(clientOf(r), time.Now()) {
		return setup, nil, &answer{http.StatusTooManyRequests, "Too many requests."}
	}
	setup, key, err := rc.keyOf(s.kind)
	if err != nil {
		rc.warn(s.kind, err)
	}
	if key == "" {
		return setup, nil, &answer{http.StatusServiceUnavailable, s.kind.Title() + " is not set up here."}
	}
	body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, largestBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return setup, nil, &answer{http.StatusRequestEntityTooLarge, "The body is larger than 1 MiB."}
	} else if err != nil {
		return setup, nil, &answer{http.StatusBadRequest, "The body did not arrive whole."}
	}
	if err := s.verify(key, r.Header, body, time.Now()); err != nil {
		rc.warn(s.kind, fmt.Errorf("refused a delivery: %w", err))
		return setup, nil, &answer{http.StatusUnauthorized, "Refused: " + err.Error() + "."}
	}
	return setup, body, nil
}

// keyOf reads the settings anew, so that a change holds from the next delivery.
// The key is empty unless the service may give commands.
func (rc *receiver) keyOf(kind integration.Kind) (setup integration.Integration, key string, err error) {
	setup, found, err := rc.registry.Receiver(kind)
	if !found {
		return setup, "", err
	}
	if !trust.HasStore(rc.store) {
		return setup, "", errors.New("this store counts as imported, so it takes no commands until `playhead trust`")
	}
	secret, err := rc.registry.Secret(setup, integration.Key)
	if err != nil {
		return setup, "", err
	}
	return setup, secret.Reveal(), nil
}

// warn is bounded for each service, since a stranger can cause a warning.
func (rc *receiver) warn(kind integration.Kind, err error) {
	if rc.warnings.take(string(kind), time.Now()) {
		rc.say(fmt.Sprintf("warning: %s: %v", kind.Title(), err))
	}
}

// write sends the whole answer now, though the handler may go on.
func (a answer) write(w http.ResponseWriter) {
	text, isText := a.body.(string)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if !isText {
		encoded, _ := json.Marshal(a.body) // our own types, which always encode
		text = string(encoded)
		w.Header().Set("Content-Type", "application/json")
	}
	if a.status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "2")
	}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.WriteHeader(a.status)
	w.Write([]byte(text))
	_ = http.NewResponseController(w).Flush() // a client that has left needs no answer
}
