package outbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/store"
)

func newBox(t *testing.T) *Box {
	t.Helper()
	t.Setenv("PLAYHEAD_CONFIG_DIR", t.TempDir())
	st, err := trust.OpenStore(t.TempDir() + "/store")
	check(t, err)
	t.Cleanup(func() { st.Close() })
	box, err := Open(st)
	check(t, err)
	return box
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func add(t *testing.T, box *Box, destination string, bodies ...string) {
	t.Helper()
	for _, body := range bodies {
		check(t, box.Add(Delivery{Destination: destination, Subject: body, Body: []byte(body)}))
	}
}

func queues(t *testing.T, box *Box) []Queue {
	t.Helper()
	all, err := Queues(box.st)
	check(t, err)
	return all
}

// A receiver is a server that notes each body, and lets answer choose the reply.
type receiver struct {
	mu  sync.Mutex
	got []string
}

func (r *receiver) start(t *testing.T, answer func(w http.ResponseWriter, request *http.Request, body string)) Sender {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.got = append(r.got, string(body))
		answer(w, request, string(body))
	}))
	t.Cleanup(server.Close)
	client := NewClient(time.Minute, nil)
	return func(ctx context.Context, d Delivery) error {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+"/hook/the-secret-of-the-path", strings.NewReader(string(d.Body)))
		request.Header.Set("Authorization", "Bearer the-secret-of-the-header")
		_, err := Do(client, request)
		return err
	}
}

func (r *receiver) want(t *testing.T, bodies ...string) {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.got, bodies) {
		t.Fatalf("the server got %q, want %q", r.got, bodies)
	}
}

func TestABusyDestinationIsLeftAloneForAsLongAsItAsks(t *testing.T) {
	box := newBox(t)
	var r receiver
	senders := Senders{"hook": r.start(t, func(w http.ResponseWriter, _ *http.Request, _ string) {
		if len(r.got) == 1 {
			w.Header().Set("Retry-After", "1800")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})}
	add(t, box, "hook", "a", "b")
	check(t, Send(t.Context(), box.st, senders))
	add(t, box, "hook", "c")
	check(t, Send(t.Context(), box.st, senders))
	r.want(t, "a")
	if q := queues(t, box)[0]; q.Waiting != 3 || time.Until(q.Due) < 25*time.Minute || !strings.Contains(q.Problem, "a: it answered 429") {
		t.Errorf("the queue is %+v", q)
	}
	check(t, Flush(t.Context(), box.st, senders))
	r.want(t, "a", "a", "b", "c")
	if left := queues(t, box); left != nil {
		t.Errorf("still waiting: %+v", left)
	}
}

func TestARefusedDeliveryIsKeptWithoutSecretsAndHoldsUpNoOther(t *testing.T) {
	box := newBox(t)
	var r receiver
	senders := Senders{"hook": r.start(t, func(w http.ResponseWriter, request *http.Request, body string) {
		switch body {
		case "bad":
			http.Error(w, request.URL.Path+" "+request.Header.Get("Authorization"), http.StatusBadRequest)
		case "moved":
			http.Redirect(w, request, "/elsewhere", http.StatusTemporaryRedirect)
		}
	})}
	add(t, box, "hook", "moved", "bad", "good")
	for range 2 {
		check(t, Send(t.Context(), box.st, senders))
	}
	r.want(t, "moved", "bad", "good")
	if q := queues(t, box)[0]; q.Waiting != 0 || q.Refused != 2 || !strings.Contains(q.Problem, "400") || strings.Contains(q.Problem, "secret") {
		t.Errorf("the queue is %+v", q)
	}
	if dropped, err := box.Drop("hook"); dropped != 2 || err != nil {
		t.Errorf("Drop = %d, %v", dropped, err)
	}
}

func TestManySendersAtOnceSendEachDeliveryOnceAndInOrder(t *testing.T) {
	box := newBox(t)
	var r receiver
	senders := Senders{"hook": r.start(t, func(http.ResponseWriter, *http.Request, string) {})}
	var bodies []string
	var all sync.WaitGroup
	for i := range 40 {
		bodies = append(bodies, strconv.Itoa(i))
		add(t, box, "hook", bodies[i])
		all.Go(func() {
			if err := Send(t.Context(), box.st, senders); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	r.want(t, bodies...)
}

func TestServeTriesAgainAndASilentDestinationHoldsUpNoOther(t *testing.T) {
	box := newBox(t)
	ctx, stop := context.WithCancel(t.Context())
	attempts := 0
	senders := Senders{
		"silent": func(ctx context.Context, _ Delivery) error { <-ctx.Done(); return ctx.Err() },
		"flaky": func(context.Context, Delivery) error {
			if attempts++; attempts == 1 {
				return errors.New("connection refused")
			}
			stop()
			return nil
		},
	}
	add(t, box, "silent", "a")
	add(t, box, "flaky", "b")
	Serve(ctx, box.st, func() (Senders, error) { return senders, nil }, func(err error) { t.Error(err) })
	if left := queues(t, box); len(left) != 1 || left[0].Destination != "silent" || left[0].Problem != "" {
		t.Errorf("still waiting: %+v", left)
	}
}

func TestNothingIsSentThatHasExpiredOrIsInSomeoneElsesStore(t *testing.T) {
	box := newBox(t)
	senders := Senders{"hook": func(_ context.Context, d Delivery) error { t.Errorf("sent %q", d.Subject); return nil }}
	check(t, box.Add(Delivery{Destination: "hook", Subject: "old", Expires: time.Now().Add(-time.Second)}))
	check(t, Send(t.Context(), box.st, senders))
	add(t, box, "hook", "planted")
	t.Setenv("PLAYHEAD_CONFIG_DIR", t.TempDir())
	if err := Send(t.Context(), box.st, senders); !errors.Is(err, ErrUntrusted) {
		t.Errorf("Send = %v", err)
	}
}

func TestLookingMakesNoOutbox(t *testing.T) {
	st, err := store.Open(t.TempDir() + "/store")
	check(t, err)
	defer st.Close()
	_, err = Queues(st)
	check(t, errors.Join(err, Send(t.Context(), st, Senders{"hook": nil}), Flush(t.Context(), st, Senders{"hook": nil})))
	if st.HasTables(tablesName) {
		t.Error("the store has an outbox")
	}
}

func TestNextAttempt(t *testing.T) {
	down := errors.New("connection refused")
	inAWhile := time.Now().Add(20 * time.Minute).UTC().Format(http.TimeFormat)
	for name, c := range map[string]struct {
		failure     error
		attempts    int
		least, most time.Duration // 0 for never
	}{
		"the first wait is short":        {down, 1, 750 * time.Millisecond, time.Second},
		"waits double":                   {down, 5, 12 * time.Second, 16 * time.Second},
		"a dead host is tried for ever":  {down, 1 << 20, 7 * time.Minute, 10 * time.Minute},
		"Retry-After with a fraction":    {&StatusError{Code: 429, RetryAfter: retryAfter("2.5")}, 1, 2500 * time.Millisecond, 2500 * time.Millisecond},
		"Retry-After as a date":          {&StatusError{Code: 503, RetryAfter: retryAfter(inAWhile)}, 1, 15 * time.Minute, 20 * time.Minute},
		"Retry-After beyond reason":      {&StatusError{Code: 503, RetryAfter: retryAfter("1e300")}, 1, time.Hour, time.Hour},
		"Retry-After that is no time":    {&StatusError{Code: 503, RetryAfter: retryAfter("NaN")}, 1, 750 * time.Millisecond, time.Second},
		"a server's error at first":      {&StatusError{Code: 500}, 1, 750 * time.Millisecond, time.Second},
		"a server's error that persists": {&StatusError{Code: 500}, mostServerErrors, 0, 0},
		"a wrong credential":             {&StatusError{Code: 401}, 1, 0, 0},
		"the sender's own refusal":       {fmt.Errorf("traces: %w", Refuse(down)), 1, 0, 0},
	} {
		wait, again := nextAttempt(c.failure, c.attempts)
		if again != (c.most > 0) || again && (wait < c.least || wait > c.most) {
			t.Errorf("%s: got %v, %v", name, wait, again)
		}
	}
}
