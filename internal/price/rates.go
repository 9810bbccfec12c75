package price

import (
	"cmp"
	"math"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// rates are a model's prices at one time. A nil rate is not listed.
type rates struct {
	input, cacheRead, cacheWrite, longCacheWrite *rate // per million tokens
	output, reasoning                            *rate
	searches, requests                           *rate // per thousand
}

// A rate is a price in dollars that may depend on the size of the prompt.
type rate struct {
	base  float64
	tiers []tier // ascending
}

// A tier is a cliff: with a prompt above its start, every token pays its price.
type tier struct {
	start int64
	price float64
}

func readRates(prices gjson.Result) rates {
	return rates{
		input:          readRate(prices.Get("input_mtok")),
		cacheRead:      readRate(prices.Get("cache_read_mtok")),
		cacheWrite:     readRate(prices.Get("cache_write_mtok")),
		longCacheWrite: readRate(prices.Get("cache_write_1h_mtok")),
		output:         readRate(prices.Get("output_mtok")),
		reasoning:      readRate(prices.Get("output_reasoning_mtok")),
		searches:       readRate(prices.Get("web_searches_kcount")),
		requests:       readRate(prices.Get("requests_kcount")),
	}
}

func readRate(price gjson.Result) *rate {
	if price.Type == gjson.Number {
		return &rate{base: price.Num}
	}
	if !price.IsObject() {
		return nil
	}
	r := &rate{base: price.Get("base").Num}
	for t := range price.Get("tiers").Values() {
		r.tiers = append(r.tiers, tier{t.Get("start").Int(), t.Get("price").Num})
	}
	return r
}

// of returns the price of n pieces in a call with the given prompt. What is
// not listed is free.
func (r *rate) of(n, prompt int64) float64 {
	if r == nil {
		return 0
	}
	price := r.base
	for _, t := range r.tiers {
		if prompt > t.start {
			price = t.price
		}
	}
	return float64(max(n, 0)) * max(price, 0)
}

// cost needs a usage with its input. Counts are as reported, and some
// providers report a part that is larger than its whole.
func (r rates) cost(u trace.Usage) *float64 {
	prompt, cached, output := orZero(u.Input), orZero(u.Cached), orZero(u.Output)
	// An embedding has neither an output nor a price for one.
	if r.input == nil || r.output != nil && u.Output == nil || r.output == nil && output > 0 {
		return nil
	}
	writes := max(u.CacheWrites, 0)
	longWrites, reasoning := min(max(u.LongCacheWrites, 0), writes), min(max(u.Reasoning, 0), output)

	tokens := r.input.of(max(prompt-cached, 0)-writes, prompt) +
		cmp.Or(r.cacheRead, r.input).of(cached, prompt) +
		cmp.Or(r.cacheWrite, r.input).of(writes-longWrites, prompt) +
		r.longWritesOf(longWrites, prompt) +
		r.output.of(output-reasoning, prompt) +
		cmp.Or(r.reasoning, r.output).of(reasoning, prompt)
	pieces := r.searches.of(u.WebSearches, prompt) + r.requests.of(1, prompt)

	dollars := tokens/1e6 + pieces/1e3
	if math.IsNaN(dollars) || math.IsInf(dollars, 0) { // TOML can spell both.
		return nil
	}
	return &dollars
}

// longWritesOf falls back on twice the price of input. Only Claude has a cache
// of an hour, that is its price wherever one is listed, and the catalog lists
// none for most of the clouds' copies.
func (r rates) longWritesOf(n, prompt int64) float64 {
	if r.longCacheWrite == nil {
		return 2 * r.input.of(n, prompt)
	}
	return r.longCacheWrite.of(n, prompt)
}

func orZero(n *int64) int64 {
	if n == nil {
		return 0
	}
	return max(*n, 0)
}
