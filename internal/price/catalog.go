package price

import (
	_ "embed"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// catalog is searched as text. A run uses a model or two, and finding those
// takes a small part of the time that decoding all of it would.
//
//go:embed data/data_slim.json
var catalog string

// findPrices returns the catalog's prices for a model's lower-case name: the
// provider's own if it lists the model, else the nearest that there are.
func findPrices(provider, model string) gjson.Result {
	model = withoutResourcePath(model)
	names := []string{model}
	if provider == "bedrock" {
		names = bedrockNames(model)
	}
	seller := findSeller(sellerID(provider))
	for _, name := range names {
		if prices := listedBy(seller, name); prices.Exists() {
			return prices
		}
	}
	name := names[len(names)-1]
	for id := range seller.Get("fallback_model_providers").Values() {
		if prices := listedBy(findSeller(id.Str), name); prices.Exists() {
			return prices
		}
	}
	return behindGateway(name)
}

// sellerID gives the catalog's name for a provider.
func sellerID(provider string) string {
	switch provider {
	case "vertex":
		return "google"
	case "bedrock":
		return "aws"
	default:
		return provider
	}
}

// withoutResourcePath takes the model out of an ARN or a Google resource name.
func withoutResourcePath(model string) string {
	for _, prefix := range [...]string{"arn:", "models/", "publishers/", "projects/"} {
		if strings.HasPrefix(model, prefix) {
			return afterLastSlash(model)
		}
	}
	return model
}

func afterLastSlash(name string) string {
	return name[strings.LastIndexByte(name, '/')+1:]
}

// bedrockNames peels an id such as us.anthropic.claude-x-v1:0 down to
// claude-x, and returns each stage.
func bedrockNames(id string) []string {
	names := []string{id}
	for {
		// Regions and makers have no digits; gpt-5 in gpt-5.4 is neither.
		label, rest, found := strings.Cut(id, ".")
		if !found || strings.ContainsAny(label, "0123456789") {
			break
		}
		id = rest
		names = append(names, id)
	}
	id, _, _ = strings.Cut(id, ":")
	return append(names, strings.TrimSuffix(id, "-v1"))
}

// behindGateway prices a model that is served by someone who does not list it.
func behindGateway(model string) gjson.Result {
	if strings.Contains(model, "/") { // maker/model
		for _, id := range [...]string{"openrouter", "fireworks"} {
			if prices := listedBy(findSeller(id), model); prices.Exists() {
				return prices
			}
		}
		model = afterLastSlash(model)
	}
	// A tag, as in deepseek-r1:8b or :free, marks a copy on the person's own
	// machine or a special offer. The maker's price says nothing about either.
	if strings.Contains(model, ":") {
		return gjson.Result{}
	}
	for maker := range gjson.Parse(catalog).Values() {
		if matches(maker.Get("model_match"), model) {
			if prices := listedBy(maker, model); prices.Exists() {
				return prices
			}
		}
	}
	return gjson.Result{}
}

func findSeller(id string) gjson.Result {
	for seller := range gjson.Parse(catalog).Values() {
		if seller.Get("id").Str == id {
			return seller
		}
	}
	return gjson.Result{}
}

// listedBy returns the prices of the first of a seller's models that matches.
func listedBy(seller gjson.Result, model string) gjson.Result {
	for entry := range seller.Get("models").Values() {
		if matches(entry.Get("match"), model) {
			return entry.Get("prices")
		}
	}
	return gjson.Result{}
}

// matches applies one of the catalog's rules, an object with a single member.
func matches(rule gjson.Result, model string) bool {
	for kind, operand := range rule.All() {
		switch kind.Str {
		case "equals":
			return strings.EqualFold(model, operand.Str)
		case "starts_with":
			return strings.HasPrefix(model, strings.ToLower(operand.Str))
		case "ends_with":
			return strings.HasSuffix(model, strings.ToLower(operand.Str))
		case "contains":
			return strings.Contains(model, strings.ToLower(operand.Str))
		case "regex":
			matched, _ := regexp.MatchString(operand.Str, model) // A test compiles them all.
			return matched
		case "or":
			for alternative := range operand.Values() {
				if matches(alternative, model) {
					return true
				}
			}
		}
	}
	return false
}
