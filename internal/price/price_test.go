package price

import (
	"crypto/sha256"
	"fmt"
	"math"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/playhead/playhead/internal/trace"
)

const unknown = -1

func tokens(input, cached, output int64) trace.Usage {
	return trace.Usage{Input: &input, Cached: &cached, Output: &output}
}

func moment(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t
}

func published() time.Time { return moment(Date + "T12:00:00Z") }

func checkCost(t *testing.T, got *float64, want float64) {
	t.Helper()
	switch {
	case got == nil && want != unknown:
		t.Errorf("the cost is unknown, want %v", want)
	case got != nil && !(math.Abs(*got-want) < 1e-12):
		t.Errorf("the cost is %v, want %v", *got, want)
	}
}

func TestEachTokenPaysItsOwnRate(t *testing.T) {
	const sonnet = "claude-sonnet-4-5"
	writing := func(u trace.Usage, writes, long int64) trace.Usage {
		u.CacheWrites, u.LongCacheWrites = writes, long
		return u
	}
	for _, c := range []struct {
		name, provider, model string
		usage                 trace.Usage
		want                  float64
	}{
		{"cache reads and writes", "anthropic", sonnet, writing(tokens(53_000, 50_000, 500), 2000, 0), 0.033},
		{"cache reads at OpenAI", "openai", "gpt-5", tokens(10_000, 8000, 1000), 0.0135},
		{"cached tokens count once at OpenAI", "openai", "gpt-5", tokens(1000, 900, 0), (100*1.25 + 900*0.125) / 1e6},
		{"cached tokens count once at Anthropic", "anthropic", sonnet, tokens(1000, 900, 0), (100*3 + 900*0.3) / 1e6},
		{"an hour's cache costs more", "anthropic", sonnet, writing(tokens(3000, 0, 0), 3000, 1000), (2000*3.75 + 1000*6) / 1e6},
		{"an hour's cache where it is not listed", "vertex", sonnet, writing(tokens(1000, 0, 0), 1000, 1000), 0.006},
		{"no cache price means the full one", "openai", "gpt-5-pro", tokens(1000, 900, 0), 0.015},
		{"a prompt at a tier's start pays the base", "anthropic", sonnet, tokens(200_000, 0, 1000), 0.6 + 0.015},
		{"one token more moves all tokens", "anthropic", sonnet, tokens(200_001, 1, 1000), 1.2 + 0.6/1e6 + 0.0225},
		{"web searches", "anthropic", sonnet, trace.Usage{Input: new(int64), Output: new(int64), WebSearches: 3}, 0.03},
		{"reasoning is part of the output", "openai", "gpt-5", trace.Usage{Input: new(int64), Output: new(int64(1000)), Reasoning: 800}, 0.01},
		{"reasoning with its own price", "perplexity", "sonar-deep-research", trace.Usage{Input: new(int64), Output: new(int64(1000)), Reasoning: 800}, (200*8 + 800*3) / 1e6},
		{"more cached than input", "openai", "gpt-5", tokens(293, 387, 0), 387 * 0.125 / 1e6},
		{"an embedding has no output", "azure", "text-embedding-3-small", trace.Usage{Input: new(int64(1e6))}, 0.02},
		{"no usage", "openai", "gpt-5", trace.Usage{}, unknown},
		{"no output count", "openai", "gpt-5", trace.Usage{Input: new(int64(10))}, unknown},
		{"no output price", "azure", "davinci-002", tokens(10, 0, 10), unknown},
	} {
		t.Run(c.name, func(t *testing.T) {
			checkCost(t, NewTable(nil).Cost(c.provider, c.model, published(), c.usage), c.want)
		})
	}
}

func TestModelsAreFoundUnderAnyName(t *testing.T) {
	const arn = "arn:aws:bedrock:us-east-1:123456789012:"
	for _, c := range []struct {
		provider, model string
		want            float64 // per million tokens of input
	}{
		{"anthropic", "Claude-Haiku-4-5-20251001", 1},
		{"openai", "gpt-5.6-sol-2026-07-01", 5},
		{"google", "models/gemini-2.5-flash", 0.3},
		{"vertex", "publishers/google/models/gemini-2.5-flash", 0.3},
		{"vertex", "claude-haiku-4-5@20251001", 1},
		{"azure", "gpt-5-nano-2025-08-07", 0.05},
		{"azure", "claude-haiku-4-5", 1},
		{"azure", "grok-4-1-fast-non-reasoning", 0.2},
		{"bedrock", "global.anthropic.claude-haiku-4-5-20251001-v1:0", 1},
		{"bedrock", "us.anthropic.claude-haiku-4-5-20251001-v1:0", 1.1},
		{"bedrock", "ca.anthropic.claude-haiku-4-5-20251001-v1:0", 1.1},
		{"bedrock", "claude-haiku-4-5-20251001", 1.1},
		{"bedrock", arn + "inference-profile/global.anthropic.claude-haiku-4-5-20251001-v1:0", 1},
		{"bedrock", arn + "foundation-model/anthropic.claude-haiku-4-5-20251001-v1:0", 1.1},
		{"bedrock", "anthropic.claude-haiku-4-5", 1},
		{"bedrock", "openai.gpt-5.1", 1.25},
		{"openai", "claude-haiku-4-5", 1},
		{"anthropic", "gpt-5", 1.25},
		{"", "gemini-2.5-flash", 0.3},
		{"openai", "openai/gpt-5", 1.25},
		{"openai", "my-team/claude-haiku-4-5", 1},
		{"bedrock", arn + "application-inference-profile/a1b2c3", unknown},
		{"azure", "my-deployment", unknown},
		{"openai", "deepseek-r1:8b", unknown},
		{"openai", "deepseek/deepseek-chat:free", unknown},
		{"openai", "", unknown},
	} {
		t.Run(c.provider+" "+c.model, func(t *testing.T) {
			got := NewTable(nil).Cost(c.provider, c.model, published(), tokens(1000, 0, 0))
			if got != nil {
				*got *= 1000
			}
			checkCost(t, got, c.want)
		})
	}
}

func TestPricesChangeWithTime(t *testing.T) {
	table := NewTable(nil)
	for _, c := range []struct {
		model, at string
		want      float64
	}{
		{"claude-sonnet-5", "2026-08-31T23:59:59Z", 2},
		{"claude-sonnet-5", "2026-09-01T00:00:00Z", 3},
		{"claude-sonnet-5", "2026-09-01T01:00:00+02:00", 2},
		{"deepseek-chat", "2026-08-01T00:29:59Z", 0.135},
		{"deepseek-chat", "2026-08-01T00:30:00Z", 0.27},
		{"deepseek-chat", "2026-08-01T16:30:00Z", 0.135},
	} {
		t.Run(c.model+" "+c.at, func(t *testing.T) {
			checkCost(t, table.Cost("anthropic", c.model, moment(c.at), tokens(1e6, 0, 0)), c.want)
		})
	}
}

func TestOverrides(t *testing.T) {
	table := NewTable([]Override{
		{Model: "GPT-*", Input: 1, Output: 2},
		{Model: "gpt-5", Input: 10, Output: 20, CacheRead: new(1.0), CacheWrite: new(30.0)},
		{Model: "arn:*/team-*-a", Input: 100},
		{Model: "llama*"},
		{Model: "negative", Input: -5, Output: 1},
		{Model: "not-a-number", Input: math.NaN()},
	})
	usage := tokens(3e6, 1e6, 1e6)
	usage.CacheWrites, usage.LongCacheWrites = 1e6, 5e5
	for model, want := range map[string]float64{
		"gpt-4o":                     3 + 2,
		"gpt-5":                      10 + 1 + 30 + 20,
		"arn:aws:profile/team-red-a": 300,
		"arn:aws:profile/team-a":     unknown,
		"llama3:8b":                  0,
		"negative":                   1,
		"not-a-number":               unknown,
	} {
		t.Run(model, func(t *testing.T) { checkCost(t, table.Cost("openai", model, published(), usage), want) })
	}
}

func TestCostIsNeverNegative(t *testing.T) {
	table := NewTable(nil)
	rapid.Check(t, func(t *rapid.T) {
		n := func(name string) int64 { return rapid.Int64().Draw(t, name) }
		usage := tokens(n("input"), n("cached"), n("output"))
		usage.CacheWrites, usage.LongCacheWrites = n("writes"), n("long writes")
		usage.Reasoning, usage.WebSearches = n("reasoning"), n("searches")
		if got := table.Cost("anthropic", "claude-sonnet-4-5", published(), usage); got == nil || *got < 0 {
			t.Fatalf("the cost is %v", got)
		}
	})
}

func TestATableCanBeShared(t *testing.T) {
	table := NewTable(nil)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { checkCost(t, table.Cost("openai", "gpt-5", published(), tokens(10_000, 8000, 1000)), 0.0135) })
	}
	calls.Wait()
}

func TestTheCatalogIsAsPublished(t *testing.T) {
	const want = "ac1aba22231146c98fbdf57b8f1fc25098c1c85db544cdeca6a0fcc1fd3293e4"
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(catalog))); got != want {
		t.Errorf("the catalog's SHA-256 is %s, want %s", got, want)
	}
}

// A refreshed catalog must not bring anything that would be misread in silence.
func TestAllOfTheCatalogIsUnderstood(t *testing.T) {
	clock := regexp.MustCompile(`^(\d\d:\d\d:\d\dZ)?$`)
	for seller := range gjson.Parse(catalog).Values() {
		checkRule(t, seller.Get("model_match"))
		for model := range seller.Get("models").Values() {
			checkRule(t, model.Get("match"))
			for _, p := range readSchedule(model.Get("prices")) {
				if !clock.MatchString(p.from) || !clock.MatchString(p.until) {
					t.Errorf("%s has hours that are not in UTC", model.Get("id"))
				}
			}
		}
	}
}

func checkRule(t *testing.T, rule gjson.Result) {
	t.Helper()
	for kind, operand := range rule.All() {
		switch kind.Str {
		case "equals", "starts_with", "ends_with", "contains":
		case "regex":
			if _, err := regexp.Compile(operand.Str); err != nil {
				t.Error(err)
			}
		case "or":
			for alternative := range operand.Values() {
				checkRule(t, alternative)
			}
		default:
			t.Errorf("unknown rule %s", rule.Raw)
		}
	}
}

func BenchmarkCost(b *testing.B) {
	usage, at := tokens(1000, 0, 100), published()
	for _, key := range []modelKey{{"anthropic", "claude-sonnet-4-5"}, {"openai", "gpt-5.4"}, {"openai", "unlisted"}} {
		b.Run("first/"+key.model, func(b *testing.B) {
			for b.Loop() {
				NewTable(nil).Cost(key.provider, key.model, at, usage)
			}
		})
	}
	b.Run("again", func(b *testing.B) {
		table := NewTable(nil)
		for b.Loop() {
			table.Cost("openai", "gpt-5.4", at, usage)
		}
	})
}
