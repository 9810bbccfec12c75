// Example apologises for late orders. Build it, and run it with: playhead record -- ./example
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"time"

	playhead "github.com/playhead/playhead/sdk/go"
)

type order struct{ ID, DaysLate int }

var lookUpOrder = playhead.Tool("look_up_order", func(_ context.Context, id int) (order, error) {
	time.Sleep(rand.N(50 * time.Millisecond)) // a real one would ask a database
	return order{id, 1 + rand.N(9)}, nil
}, playhead.ReadOnly())

type email struct {
	To   string `json:"to"`
	Text string `json:"text"`
}

var sendEmail = playhead.Tool("send_email", func(_ context.Context, e email) (string, error) {
	fmt.Fprintln(os.Stderr, "really sending to", e.To)
	return "sent", os.WriteFile("outbox.txt", []byte(e.To+": "+e.Text+"\n"), 0o644)
})

const tools = `[{"type": "function", "function": {"name": "send_email", "parameters":
	{"type": "object", "properties": {"to": {"type": "string"}, "text": {"type": "string"}}}}}]`

type message struct {
	Role      string `json:"role"`
	Content   string `json:"content"`
	CallID    string `json:"tool_call_id,omitempty"`
	ToolCalls []struct {
		ID       string            `json:"id"`
		Type     string            `json:"type"`
		Function map[string]string `json:"function"`
	} `json:"tool_calls,omitempty"`
}

func askModel(messages []message) message {
	body := must(json.Marshal(map[string]any{"model": "gpt-5-mini", "messages": messages, "tools": json.RawMessage(tools)}))
	url := cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1") + "/chat/completions"
	request := must(http.NewRequest(http.MethodPost, url, bytes.NewReader(body)))
	request.Header = http.Header{"Authorization": {"Bearer " + os.Getenv("OPENAI_API_KEY")}, "Content-Type": {"application/json"}}
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	var answer struct{ Choices []struct{ Message message } }
	if json.NewDecoder(response.Body).Decode(&answer) != nil || len(answer.Choices) == 0 {
		log.Fatal("the model answered ", response.Status)
	}
	return answer.Choices[0].Message
}

func main() {
	ctx := context.Background()
	orders := make([]order, 3)
	var all sync.WaitGroup
	for i := range orders {
		all.Add(1)
		go func() {
			defer all.Done()
			orders[i] = must(lookUpOrder(ctx, 1182+i))
		}()
	}
	all.Wait()
	playhead.Mark(ctx, "orders read")
	prompt := fmt.Sprintf("It is %v, and this is ticket %s. Apologise to customer@example.com for %+v, and offer %d%% off.",
		playhead.Now(ctx), playhead.UUID(ctx), orders, 5+int(playhead.Random(ctx)*10))

	messages := []message{{Role: "user", Content: prompt}}
	answer := askModel(messages)
	for ; len(answer.ToolCalls) > 0; answer = askModel(messages) {
		messages = append(messages, answer)
		for _, call := range answer.ToolCalls {
			var e email
			if err := json.Unmarshal([]byte(call.Function["arguments"]), &e); err != nil {
				log.Fatal(err)
			}
			content, err := sendEmail(ctx, e)
			if errors.Is(err, playhead.ErrBlocked) {
				content, err = err.Error(), nil
			}
			messages = append(messages, message{Role: "tool", CallID: call.ID, Content: must(content, err)})
		}
	}
	fmt.Printf("%s\n%s\n", prompt, answer.Content)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
