// Exercise prints what a program can see of the SDK. A replay must print the same, and nothing on stderr.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	playhead "github.com/playhead/playhead/sdk/go"
)

var errDeclined = errors.New("declined")

type receipt struct{ total int }

func call[In, Out any](ctx context.Context, name string, in In, fn func(context.Context, In) (Out, error)) (Out, error) {
	return playhead.Tool(name, func(ctx context.Context, in In) (Out, error) {
		fmt.Fprintln(os.Stderr, "ran")
		return fn(ctx, in)
	}, playhead.Errors(errDeclined))(ctx, in)
}

func main() {
	ctx := context.Background()
	sum, _ := call(ctx, "add", [2]int{1, 2}, func(_ context.Context, n [2]int) (int, error) { return n[0] + n[1], nil })
	fmt.Println("sync:", sum)
	_, err := call(ctx, "charge", 42, func(_ context.Context, card int) (any, error) { return nil, fmt.Errorf("%w %d", errDeclined, card) })
	fmt.Println("error:", err, errors.Is(err, errDeclined))
	_, err = call(ctx, "read", "/absent", func(_ context.Context, path string) ([]byte, error) { return os.ReadFile(path) })
	fmt.Println("missing:", errors.Is(err, fs.ErrNotExist))
	_, err = call(ctx, "bill", 1, func(_ context.Context, n int) ([]receipt, error) { return []receipt{{n}}, nil })
	fmt.Println("result:", err)
	_, err = call(ctx, "listen", make(chan int), func(context.Context, chan int) (int, error) { return 0, nil })
	fmt.Println("arguments:", err)
	id, _ := call(ctx, "outer", 0, func(ctx context.Context, _ int) (string, error) {
		return call(ctx, "inner", 0, func(ctx context.Context, _ int) (string, error) { return playhead.UUID(ctx), nil })
	})
	fmt.Println("nested:", id)

	quick := make(chan string, 1)
	quickIsOver := make(chan struct{})
	go func() {
		time.Sleep(50 * time.Millisecond)
		_, _ = call(ctx, "quick", 0, func(context.Context, int) (any, error) { return nil, nil })
		quick <- playhead.UUID(ctx)
		close(quickIsOver)
	}()
	_, _ = call(ctx, "slow", 0, func(context.Context, int) (any, error) { return <-quickIsOver, nil })
	fmt.Println("ended:", playhead.UUID(ctx), <-quick)
}
