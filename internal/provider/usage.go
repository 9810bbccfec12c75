package provider

import (
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// count returns a reported number of tokens, or nil. An absurd one counts as
// not reported, so that no sum can overflow.
func count(value gjson.Result) *int64 {
	const absurd = 1e12
	if value.Type != gjson.Number || !(value.Num >= 0 && value.Num < absurd) {
		return nil
	}
	return new(int64(value.Num))
}

func orZero(n *int64) int64 {
	if n == nil {
		return 0
	}
	return *n
}

// sum is nil only when neither count was reported.
func sum(a, b *int64) *int64 {
	if a == nil && b == nil {
		return nil
	}
	return new(orZero(a) + orZero(b))
}

// update overwrites a count if it is reported anew.
func update(n *int64, value gjson.Result) {
	if reported := count(value); reported != nil {
		*n = *reported
	}
}

// updatePrompt takes counts from the formats that report the cache apart from
// the rest of the prompt. What is not reported anew stays as it was.
func updatePrompt(u *trace.Usage, uncached, reads, writes gjson.Result) {
	rest := count(uncached)
	if rest == nil && u.Input != nil {
		rest = new(*u.Input - orZero(u.Cached) - u.CacheWrites)
	}
	if rest == nil {
		return
	}
	if reported := count(reads); reported != nil {
		u.Cached = reported
	}
	update(&u.CacheWrites, writes)
	u.Input = new(*rest + orZero(u.Cached) + u.CacheWrites)
}

// openAIUsage reads either of OpenAI's formats, which differ only in what
// they call the two sides.
func openAIUsage(usage gjson.Result, in, out string) trace.Usage {
	u := trace.Usage{
		Input:       count(usage.Get(in)),
		Cached:      count(usage.Get(in + "_details.cached_tokens")),
		CacheWrites: orZero(count(usage.Get(in + "_details.cache_write_tokens"))),
		Output:      count(usage.Get(out)),
		Reasoning:   orZero(count(usage.Get(out + "_details.reasoning_tokens"))),
	}
	// Some imitators count reasoning beside the output, as their total shows.
	if u.Output != nil && usage.Get("total_tokens").Int() == orZero(u.Input)+*u.Output+u.Reasoning {
		*u.Output += u.Reasoning
	}
	return u
}
