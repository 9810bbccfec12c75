package mcp

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestAnotherIDAndTokenChangeNothingElseOfARequest(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	anyID := func() string { return pick("0", "-12", "1.50", `""`, `"id"`, `"é\"\u00e9"`) }
	object := func(fields ...string) string {
		random.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		return "{" + pick("", " ") + strings.Join(fields, pick(",", " ,\t")) + "}"
	}
	for range 500 {
		// The arguments have decoys of the same names.
		arguments := object(`"id":`+anyID(), `"_meta":{"progressToken":`+anyID()+`}`, `"name":"\"id\":1"`)
		params := object(`"name":"look"`, `"arguments":`+arguments, `"_meta":`+object(`"progressToken": %[2]s`, `"id":3`))
		shape := object(`"id" : %[1]s`, `"method":"tools/call"`, `"params":`+params)
		id, token := anyID(), anyID()
		first := newMessage(fmt.Appendf(nil, shape, anyID(), anyID()))
		second := first.with("id", id).with(wantedProgress, token)
		if want := fmt.Sprintf(shape, id, token); string(second.raw) != want {
			t.Fatalf("got\n%s\nwant\n%s", second.raw, want)
		}
		writes := func(string) bool { return false }
		if a, b := describe("shop", first, writes), describe("shop", second, writes); !reflect.DeepEqual(a, b) || string(a.Arguments) != arguments {
			t.Fatalf("%s is the call %+v, and with other ids %+v", first.raw, a, b)
		}
	}
}
