package provider

import "github.com/tidwall/gjson"

// ResponseItems returns the id of an answer of OpenAI's Responses, streamed or
// not, and the JSON of its output items as they were sent.
func ResponseItems(body []byte) (id string, items []string) {
	read := func(response gjson.Result) {
		keep(&id, response.Get("id"))
		// ChatGPT's service does not repeat the items at the end.
		if output := response.Get("output").Array(); len(output) > 0 {
			items = nil
			for _, item := range output {
				items = append(items, item.Raw)
			}
		}
	}
	text := string(body)
	switch framing := sniff(text); framing {
	case oneValue:
		read(gjson.Parse(text[valueStart(text):]))
	case plainText:
	default:
		for e := range framing.events(text) {
			switch event := gjson.Parse(e.data); {
			case e.cut:
			case event.Get("type").Str == "response.output_item.done" && event.Get("item").IsObject():
				items = append(items, event.Get("item").Raw)
			default:
				read(event.Get("response"))
			}
		}
	}
	return id, items
}
