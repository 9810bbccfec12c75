// Command browse times a run's page in Chromium: browse ROUNDS. It reads dashboards'
// links on its standard input, and for each prints the milliseconds that its newest
// run took to open and to move to a step. It is apart from the benchmark so that
// the floor stays bare.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

// visit goes from the list of runs to the newest, and then drags the playhead back
// and forth across it. A move is over when all four panes have been painted.
const visit = `(async () => {
	const $ = (selector) => document.querySelector(selector);
	const until = async (holds) => { do await new Promise(requestAnimationFrame); while (!holds()); };
	const arrived = () => {
		const n = $("#steps [aria-current]")?.dataset.call;
		return n && $("#step-title").textContent == "Step " + n && $("#step .call")?.dataset.call == n &&
			$("#files").dataset.shows == "calls/" + n + "/files" && Math.abs($("#playback").dataset.time - $("#scrubber").value) < 0.01;
	};
	const timed = async (act) => {
		const start = performance.now();
		act();
		await until(arrived);
		return performance.now() - start;
	};
	await until(() => $("#runs a"));
	const open = [await timed(() => $("#runs a").click())];
	const move = [];
	for (const share of [0.9, 0.3, 0.7, 0.1, 0.5]) {
		$("#scrubber").value = share * $("#scrubber").max;
		move.push(await timed(() => $("#scrubber").dispatchEvent(new Event("input"))));
	}
	return { open, move };
})()`

type times struct {
	Open []float64 `json:"open"`
	Move []float64 `json:"move"`
}

func main() {
	if err := measure(); err != nil {
		fmt.Fprintln(os.Stderr, "browse:", err)
		os.Exit(1)
	}
}

func measure() error {
	rounds, roundsErr := strconv.Atoi(os.Args[len(os.Args)-1])
	input, inputErr := io.ReadAll(os.Stdin)
	if err := errors.Join(roundsErr, inputErr); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	ctx, release := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"),
		chromedp.WindowSize(1440, 900), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	defer release()
	ctx, quit := chromedp.NewContext(ctx)
	defer quit()

	links := strings.Fields(string(input))
	all := make([]times, len(links))
	for range rounds {
		for i, link := range links {
			if err := chromedp.Do(ctx, chromedp.Navigate(link)); err != nil {
				return err
			}
			one, err := chromedp.Run(ctx, chromedp.Evaluate[times](visit, chromedp.EvalAwaitPromise))
			if err != nil {
				return err
			}
			all[i] = times{append(all[i].Open, one.Open...), append(all[i].Move, one.Move...)}
		}
	}
	return json.NewEncoder(os.Stdout).Encode(all)
}
