package toolcall

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxMessage = 64 << 20
	maxName    = 256
)

// A Source answers the protocol. Its errors are the caller's fault.
type Source interface {
	Status() Status
	Begin(context.Context, Call) (Reply, error)
	End(End) error
	// Wait returns the reply that Begin has put off.
	Wait(ctx context.Context, id int) (Reply, error)
	// SideCalls returns those of an MCP server's that the recording is to answer.
	SideCalls(server string) ([]Call, error)
	// Value returns [Now], [Random] or [UUID], as JSON.
	Value(ctx context.Context, name string) (json.RawMessage, error)
}

// Handler serves the protocol under any prefix that ends in /v1/.
func Handler(source Source, mark func(name string) error) http.Handler {
	verbs := map[string]verb{
		"status": takes(func(context.Context, struct{}) (any, error) { return source.Status(), nil }),
		"begin":  takes(func(ctx context.Context, call Call) (any, error) { return source.Begin(ctx, call) }),
		"end":    takes(func(_ context.Context, end End) (any, error) { return struct{}{}, source.End(end) }),
		"wait":   takes(func(ctx context.Context, put Reply) (any, error) { return source.Wait(ctx, put.ID) }),
		"side": takes(func(_ context.Context, of Call) (any, error) {
			calls, err := source.SideCalls(of.Server)
			return callList{calls}, err
		}),
		"value": takes(func(ctx context.Context, value Named) (any, error) {
			result, err := source.Value(ctx, value.Name)
			return Outcome{Result: result}, err
		}),
		"mark": takes(func(_ context.Context, m Named) (any, error) {
			if err := checkName("a mark's name", m.Name, true); err != nil {
				return nil, err
			}
			return struct{}{}, mark(m.Name)
		}),
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, name, _ := strings.Cut(r.URL.Path, "/v1/")
		serve := verbs[name]
		if serve == nil || r.Method != http.MethodPost {
			refuse(w, http.StatusNotFound, "this playhead takes a POST to v1/status, begin, end, wait, side, value or mark: is it older than the SDK?")
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
		if _, large := errors.AsType[*http.MaxBytesError](err); large {
			_, _ = io.Copy(io.Discard, r.Body) // or the client would see only a broken pipe
			refuse(w, http.StatusRequestEntityTooLarge, "a call's arguments or result cannot be stored, being over 64 MiB: pass a file's path instead")
		} else if err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
		} else if answer, err := serve(r.Context(), body); err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
		} else {
			respond(w, http.StatusOK, answer)
		}
	})
}

type verb func(ctx context.Context, body []byte) (any, error)

func takes[T any](serve func(context.Context, T) (any, error)) verb {
	return func(ctx context.Context, body []byte) (any, error) {
		var message T
		err := json.Unmarshal(body, &message)
		if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
			return nil, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the request"), wrong.Value)
		} else if err != nil && len(body) > 0 {
			return nil, fmt.Errorf("the request is not the JSON that was expected: %w", err)
		}
		return serve(ctx, message)
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	respond(w, status, map[string]string{"message": "playhead: " + message})
}

func respond(w http.ResponseWriter, status int, answer any) {
	body, _ := Encode(answer) // its raw parts have been parsed
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // the program has gone
}

// Check says what is wrong with a call.
func (c Call) Check() error {
	if c.Effect != "" && c.Effect != Read && c.Effect != Write {
		return fmt.Errorf("effect is %.40q, and must be read or write", c.Effect)
	}
	return cmp.Or(
		checkName("server", c.Server, false), checkName("method", c.Method, c.Server != ""),
		checkName("a tool's name", c.Name, c.Server == ""), checkName("within", c.Within, false))
}

// Check says what is wrong with an outcome.
func (o Outcome) Check() error {
	if o.Error != nil && !gjson.ParseBytes(o.Error).IsObject() {
		return errors.New("error must be an object with a message, or be left out")
	}
	return nil
}

func checkName(what, name string, needed bool) error {
	if needed && name == "" {
		return fmt.Errorf("%s is missing", what)
	}
	if len(name) > maxName {
		return fmt.Errorf("%s is over %d bytes long", what, maxName)
	}
	return nil
}
