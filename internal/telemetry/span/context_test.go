package span

import "testing"

func TestOnlyAValidTraceparentIsJoined(t *testing.T) {
	const trace, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	alone, _ := OfRun("run", "", "")
	for traceparent, joins := range map[string]bool{
		"00-" + trace + "-" + parent + "-01":                    true,
		" 00-" + trace + "-" + parent + "-00\n":                 true,
		"01-" + trace + "-" + parent + "-01-more":               true,
		"00-" + trace + "-" + parent + "-01-more":               false,
		"ff-" + trace + "-" + parent + "-01":                    false,
		"00-" + trace + "-0000000000000000-01":                  false,
		"00-00000000000000000000000000000000-" + parent + "-01": false,
		"00-" + trace + "-00F067AA0BA902B7-01":                  false,
		"00-" + trace + "00-" + parent + "-01":                  false,
		"---":                                                   false,
	} {
		own, above := OfRun("run", traceparent, "a=1")
		if (own != alone) != joins || (above != ID{}) != joins || joins && own.Traceparent()[3:35] != trace {
			t.Errorf("%q gave %v below %x", traceparent, own, above)
		}
	}
}
